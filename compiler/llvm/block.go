package llvm

// #include "shim.h"
import "C"

// Block is a basic block.
type Block struct{ c C.LLVMBasicBlockRef }

// IsNil reports whether b is the zero handle.
func (b Block) IsNil() bool { return b.c == nil }

// Value returns the block as an operand.
func (b Block) Value() Value { return Value{C.LLVMBasicBlockAsValue(b.c)} }

// Function returns the block's owner.
func (b Block) Function() Value { return Value{C.LLVMGetBasicBlockParent(b.c)} }

// First returns the first instruction, or nil.
func (b Block) First() Value { return Value{C.LLVMGetFirstInstruction(b.c)} }

// Terminator returns the instruction that ends the block, or nil.
func (b Block) Terminator() Value { return Value{C.LLVMGetBasicBlockTerminator(b.c)} }

// Instructions lists the block's instructions.
func (b Block) Instructions() []Value { return b.appendInstructions(nil) }

func (b Block) appendInstructions(all []Value) []Value {
	for inst := b.First(); !inst.IsNil(); inst = inst.Next() {
		all = append(all, inst)
	}
	return all
}

// Phis lists the phis with which the block begins.
func (b Block) Phis() []Value {
	var all []Value
	for inst := b.First(); !inst.IsNil() && inst.Opcode() == Phi; inst = inst.Next() {
		all = append(all, inst)
	}
	return all
}

// AfterPhis returns the first instruction that is not a phi.
func (b Block) AfterPhis() Value {
	inst := b.First()
	for inst.Opcode() == Phi {
		inst = inst.Next()
	}
	return inst
}

// Successors lists the targets of the terminator. A conditional branch's true target comes first.
func (b Block) Successors() []Block {
	end := b.Terminator()
	all := make([]Block, C.LLVMGetNumSuccessors(end.c))
	for i := range all {
		all[i] = Block{C.LLVMGetSuccessor(end.c, C.unsigned(i))}
	}
	return all
}

// SetSuccessor changes one target of the terminator. It does not update phis.
func (b Block) SetSuccessor(i int, to Block) {
	C.LLVMSetSuccessor(b.Terminator().c, C.unsigned(i), to.c)
}

// Condition returns the condition of the block's branch, or nil if it does not end in a conditional one.
func (b Block) Condition() Value {
	if end := b.Terminator(); end.Opcode() == Br && end.NumOperands() == 3 {
		return end.Operand(0)
	}
	return Value{}
}
