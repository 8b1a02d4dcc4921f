package spirv

import (
	"fmt"
	"maps"
	"slices"

	"trefoil/internal/program/il"
)

// An operation translates an instruction, and returns its result.
type operation func(*reader) value

var operations = map[string]operation{}

func init() {
	for _, table := range []map[string]operation{
		flowOperations, arithmeticOperations, comparisonOperations, conversionOperations, compositeOperations,
		addressOperations, memoryOperations, atomicOperations, groupOperations, imageOperations,
		pipeOperations, enqueueOperations,
	} {
		maps.Copy(operations, table)
	}
}

type parameter struct {
	value
	id uint32
}

type function struct {
	symbol
	origin       *il.Instruction
	result       *typ
	parameters   []parameter
	instructions []il.Instruction
}

// A onceInFunction makes a value that SPIR-V declares outside functions, but that takes code.
type onceInFunction func() value

// body is the state of the function that is being translated.
type body struct {
	prologue, code  []line
	writingPrologue bool
	created         map[uint32]value // by a onceInFunction
	blocks          map[uint32]*block
	reached         []*block
	current         *block
	phis            []phi
}

func (r *reader) declareFunction(instructions []il.Instruction) *function {
	f := &function{symbol: r.resultSymbol(), origin: r.instruction, result: r.resultType}
	r.define(r.resultID, f)
	for ; len(instructions) > 0 && nameOf(&instructions[0]) == "OpFunctionParameter"; instructions = instructions[1:] {
		r.enter(&instructions[0])
		f.parameters = append(f.parameters, parameter{r.fresh(r.resultType), r.resultID})
		r.defineValue(f.parameters[len(f.parameters)-1].value)
	}
	f.instructions = instructions
	return f
}

// isByValue reports whether a parameter points to a copy that the call makes.
func (r *reader) isByValue(p parameter) bool {
	return p.t.kind == pointerKind && p.t.element != nil && r.decorations[p.id].has("ByVal")
}

func (r *reader) parameterText(p parameter) string {
	if r.isByValue(p) {
		return r.format("%s byval(%s) %s", p.t, p.t.element, p.text).text
	}
	return p.String()
}

func (r *reader) writeFunctions(functions []*function) {
	for _, f := range functions {
		r.symbols[f.name] = r.symbols[f.name] || len(f.instructions) > 0
	}
	for _, f := range functions {
		r.cursor = cursor{instruction: f.origin}
		if len(f.instructions) == 0 {
			r.require(f.imported, "the function has no body, and is not imported")
			r.declare(f.name, f.result, list(f.parameters, r.parameterText))
			continue
		}
		header := r.format("define %s spir_func %s %s(%s) convergent nounwind {", f.linkage, f.result, f.symbol,
			list(f.parameters, r.parameterText))
		r.writeBody(header, func() { r.translateBlocks(f.instructions) })
	}
}

func (r *reader) declare(name string, result *typ, parameters string) {
	if !r.symbols[name] && !r.entryPoints.named[name] {
		r.symbols[name] = true
		r.global("declare spir_func %s @%s(%s) convergent nounwind", result, quote(name), parameters)
	}
}

func (r *reader) writeBody(header line, fill func()) {
	r.body = &body{created: map[uint32]value{}, blocks: map[uint32]*block{}}
	fill()
	r.lines = append(r.lines, slices.Concat([]line{header}, r.prologue, r.code, []line{{"}", header.origin}})...)
	r.body = nil
}

// inPrologue makes a value at the start of the function.
func (r *reader) inPrologue(create func() value) value {
	if r.writingPrologue {
		return create()
	}
	r.code, r.prologue, r.writingPrologue = r.prologue, r.code, true
	v := create()
	r.code, r.prologue, r.writingPrologue = r.prologue, r.code, false
	return v
}

func (r *reader) callFunction() value {
	f, args := lookUp[*function](r, r.word(), "a function"), r.values()
	r.require(slices.EqualFunc(args, f.parameters, func(v value, p parameter) bool { return v.t.text == p.t.text }),
		"its arguments do not match the function's parameters")
	return r.invoke(f, args)
}

func (r *reader) invoke(f *function, args []value) value {
	passed := slices.Clone(f.parameters)
	for i := range passed {
		passed[i].text = args[i].text
	}
	return r.emit(f.result, "call spir_func %s %s(%s)", f.result, f.symbol, list(passed, r.parameterText))
}

type block struct {
	label        uint32
	instructions []il.Instruction
	predecessors []*block // one for each edge
}

func (b *block) String() string { return fmt.Sprintf("%%b%d", b.label) }

// A phi is written once all of its operands are known.
type phi struct {
	cursor
	result value
	block  *block
	line   int
}

// translateBlocks visits blocks as branches reach them, which puts each after its dominators.
func (r *reader) translateBlocks(instructions []il.Instruction) {
	r.do("br %s", r.edgeTo(r.cutBlocks(instructions)))
	for i := 0; i < len(r.reached); i++ {
		r.current = r.reached[i]
		r.do("b%d:", r.current.label)
		for k := range r.current.instructions {
			r.translate(&r.current.instructions[k], k == len(r.current.instructions)-1)
		}
	}
	for _, p := range r.phis {
		r.finishPhi(p)
	}
}

// cutBlocks fills r.blocks, and returns the first label.
func (r *reader) cutBlocks(instructions []il.Instruction) (first uint32) {
	end := len(instructions)
	for i := end - 1; i >= 0; i-- {
		if nameOf(&instructions[i]) == "OpLabel" {
			r.enter(&instructions[i])
			r.require(i+1 < end, "the block is empty")
			r.blocks[r.resultID] = &block{label: r.resultID, instructions: instructions[i+1 : end]}
			r.define(r.resultID, r.blocks[r.resultID])
			first, end = r.resultID, i
		}
	}
	r.enter(&instructions[0])
	r.require(end == 0, "it is outside a block")
	return first
}

var terminators = []string{"OpBranch", "OpBranchConditional", "OpSwitch", "OpReturn", "OpReturnValue", "OpUnreachable"}

func (r *reader) translate(instruction *il.Instruction, last bool) {
	r.enter(instruction)
	name := nameOf(instruction)
	r.require(operations[name] != nil, "this instruction is not supported in a function")
	r.require(last == slices.Contains(terminators, name), "a block must end at its first branch or return")
	if result := operations[name](r); opcodes[uint32(instruction.Opcode)].hasType {
		r.defineValue(result)
	}
}

// edgeTo notes a branch from the current block, and returns its operand.
func (r *reader) edgeTo(label uint32) string {
	b := r.blocks[label]
	r.require(b != nil, "%%%d is not a block of this function", label)
	if b.predecessors = append(b.predecessors, r.current); len(b.predecessors) == 1 {
		r.reached = append(r.reached, b)
	}
	return "label " + b.String()
}

var flowOperations = map[string]operation{
	"OpBranch": func(r *reader) value { return r.do("br %s", r.edgeTo(r.word())) },
	"OpBranchConditional": func(r *reader) value {
		return r.do("br %s, %s, %s", r.value(), r.edgeTo(r.word()), r.edgeTo(r.word()))
	},
	"OpReturn":       func(r *reader) value { return r.do("ret void") },
	"OpReturnValue":  func(r *reader) value { return r.do("ret %s", r.value()) },
	"OpUnreachable":  func(r *reader) value { return r.do("unreachable") },
	"OpExpectKHR":    (*reader).value,
	"OpSwitch":       (*reader).multiwayBranch,
	"OpPhi":          (*reader).startPhi,
	"OpFunctionCall": (*reader).callFunction,
	"OpExtInst":      (*reader).extendedInstruction,
}

func (r *reader) multiwayBranch() value {
	selector := r.value()
	r.require(selector.t.kind == intKind, "its selector is not an integer")
	r.do("switch %s, %s [", selector, r.edgeTo(r.word()))
	for r.more() {
		r.do("%s, %s", numberOf(selector.t, r.literal(selector.t)), r.edgeTo(r.word()))
	}
	return r.do("]")
}

func (r *reader) startPhi() value {
	p := phi{r.cursor, r.fresh(r.resultType), r.current, len(r.code)}
	r.phis = append(r.phis, p)
	r.do("")
	return p.result
}

func (r *reader) finishPhi(p phi) {
	incoming := map[uint32]uint32{}
	for r.cursor = p.cursor; r.more(); {
		id := r.word()
		incoming[r.word()] = id
	}
	operands := list(p.block.predecessors, func(from *block) string {
		r.require(from != nil && incoming[from.label] != 0, "it lacks a value for one of its block's predecessors")
		v := r.valueOf(incoming[from.label])
		r.require(v.t.text == p.result.t.text, "an operand has the wrong type")
		return fmt.Sprintf("[%s, %s]", v.text, from)
	})
	r.code[p.line] = r.format("%s = phi %s %s", p.result.text, p.result.t, operands)
}
