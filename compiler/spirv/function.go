package spirv

import (
	"maps"
	"slices"

	"trefoil/internal/program/il"
)

// An operation translates an instruction, and returns its result.
type operation func(*reader) value

var operations = map[string]operation{}

func init() {
	for _, table := range []map[string]operation{
		flowOperations, arithmeticOperations, comparisonOperations(), conversionOperations, compositeOperations,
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
