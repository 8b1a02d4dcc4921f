package llvm

// #include "shim.h"
import "C"

import "unsafe"

// Value is an instruction, a parameter, a constant, a function or a variable.
type Value struct{ c C.LLVMValueRef }

// IsNil reports whether v is the zero handle.
func (v Value) IsNil() bool { return v.c == nil }

// Pointer returns the LLVMValueRef, for other packages that use cgo.
func (v Value) Pointer() unsafe.Pointer { return unsafe.Pointer(v.c) }

// Type returns the value's type.
func (v Value) Type() Type { return Type{C.LLVMTypeOf(v.c)} }

// Name returns the value's name, which may be empty.
func (v Value) Name() string {
	var size C.size_t
	text := C.LLVMGetValueName2(v.c, &size)
	return C.GoStringN(text, C.int(size))
}

// SetName renames the value.
func (v Value) SetName(name string) {
	text, size := cText(name)
	C.LLVMSetValueName2(v.c, text, size)
}

// String returns the value as IR text.
func (v Value) String() string { return takeMessage(C.LLVMPrintValueToString(v.c)) }

// IsInstruction reports whether v is an instruction.
func (v Value) IsInstruction() bool { return C.LLVMIsAInstruction(v.c) != nil }

// IsParam reports whether v is a function's parameter.
func (v Value) IsParam() bool { return C.LLVMIsAArgument(v.c) != nil }

// IsFunction reports whether v is a function.
func (v Value) IsFunction() bool { return C.LLVMIsAFunction(v.c) != nil }

// IsVariable reports whether v is a global variable.
func (v Value) IsVariable() bool { return C.LLVMIsAGlobalVariable(v.c) != nil }

// NumOperands returns how many operands v has.
func (v Value) NumOperands() int { return int(C.LLVMGetNumOperands(v.c)) }

// Operand returns one operand.
func (v Value) Operand(i int) Value { return Value{C.LLVMGetOperand(v.c, C.unsigned(i))} }

// Operands lists the operands. The last of a call is the callee, and a branch's include blocks.
func (v Value) Operands() []Value {
	all := make([]Value, v.NumOperands())
	for i := range all {
		all[i] = v.Operand(i)
	}
	return all
}

// SetOperand replaces one operand.
func (v Value) SetOperand(i int, operand Value) { C.LLVMSetOperand(v.c, C.unsigned(i), operand.c) }

// Users lists what has v as an operand, once for each use.
func (v Value) Users() []Value {
	var all []Value
	for use := C.LLVMGetFirstUse(v.c); use != nil; use = C.LLVMGetNextUse(use) {
		all = append(all, Value{C.LLVMGetUser(use)})
	}
	return all
}

// IsUsed reports whether anything has v as an operand.
func (v Value) IsUsed() bool { return C.LLVMGetFirstUse(v.c) != nil }

// ReplaceUses makes every user of v use another value.
func (v Value) ReplaceUses(with Value) { C.LLVMReplaceAllUsesWith(v.c, with.c) }

// Alignment returns the alignment of a memory access, an alloca or a variable.
func (v Value) Alignment() uint64 { return uint64(C.LLVMGetAlignment(v.c)) }

// SetAlignment sets the alignment of a memory access, an alloca or a variable.
func (v Value) SetAlignment(bytes uint64) { C.LLVMSetAlignment(v.c, C.unsigned(bytes)) }
