package spirv

import (
	"fmt"
	"slices"

	"trefoil/internal/program/il"
)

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
