package llvm

// #include "shim.h"
import "C"

// Value is an instruction, a parameter, a constant, a function or a variable.
type Value struct{ c C.LLVMValueRef }

// IsNil reports whether v is the zero handle.
func (v Value) IsNil() bool { return v.c == nil }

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
func (v Value) Operands() []Value { return Tabulate(v.NumOperands(), v.Operand) }

// SetOperand replaces one operand.
func (v Value) SetOperand(i int, operand Value) { C.LLVMSetOperand(v.c, C.unsigned(i), operand.c) }

// Users lists what has v as an operand, once for each use.
func (v Value) Users() (all []Value) {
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

// ReplaceOperand replaces each use of old by this one user.
func (v Value) ReplaceOperand(old, replacement Value) {
	for i, operand := range v.Operands() {
		if operand == old {
			v.SetOperand(i, replacement)
		}
	}
}

// Const returns an integer of type t, truncated to fit. For a vector type it is in every element.
func (t Type) Const(n int64) Value {
	elem := t.Elem()
	bits := uint64(n)
	if width := elem.Bits(); width < 64 {
		bits &= 1<<width - 1
	}
	return t.filledWith(Value{C.LLVMConstInt(elem.c, C.ulonglong(bits), cBool(elem.Bits() > 64))})
}

// ConstFloat returns a floating-point number of type t. For a vector type it is in every element.
func (t Type) ConstFloat(x float64) Value {
	return t.filledWith(Value{C.LLVMConstReal(t.Elem().c, C.double(x))})
}

func (t Type) filledWith(element Value) Value {
	if !t.IsVector() {
		return element
	}
	return ConstVector(Tabulate(t.Len(), func(int) Value { return element }))
}

// Zero returns the value of type t whose bits are all zero.
func (t Type) Zero() Value { return Value{C.LLVMConstNull(t.c)} }

// Poison returns the poison value of type t.
func (t Type) Poison() Value { return Value{C.LLVMGetPoison(t.c)} }

// Undef returns the undefined value of type t.
func (t Type) Undef() Value { return Value{C.LLVMGetUndef(t.c)} }

// ConstVector returns the vector of the constants.
func ConstVector(elements []Value) Value { return Value{C.LLVMConstVector(cValues(elements))} }

// IsConstant reports whether v is a constant, which includes the address of a function or variable.
func (v Value) IsConstant() bool { return C.LLVMIsConstant(v.c) != 0 }

// IsUndef reports whether v is undefined or poison.
func (v Value) IsUndef() bool { return C.LLVMIsUndef(v.c) != 0 }

// IsZero reports whether v is a constant whose bits are all zero.
func (v Value) IsZero() bool { return C.LLVMIsNull(v.c) != 0 }

// Int returns the sign-extended value of a constant scalar integer of at most 64 bits.
func (v Value) Int() (int64, bool) {
	if C.LLVMIsAConstantInt(v.c) == nil || !v.Type().IsInt() || v.Type().Bits() > 64 {
		return 0, false
	}
	return int64(C.LLVMConstIntGetSExtValue(v.c)), true
}

// SplatInt is like Int, and also takes a constant vector whose elements are all the same.
func (v Value) SplatInt() (int64, bool) {
	if t := v.Type(); t.IsVector() && v.IsConstant() {
		if first := v.Element(0); !first.IsNil() && v == t.filledWith(first) {
			return first.Int()
		}
	}
	return v.Int()
}

// Float returns the value of a constant floating-point scalar.
func (v Value) Float() (float64, bool) {
	if C.LLVMIsAConstantFP(v.c) == nil {
		return 0, false
	}
	var rounded C.LLVMBool
	return float64(C.LLVMConstRealGetDouble(v.c, &rounded)), true
}

// Element returns an element of a constant vector or aggregate, or nil if it is an expression.
func (v Value) Element(i int) Value { return Value{C.LLVMGetAggregateElement(v.c, C.unsigned(i))} }

// ExpandUsers turns the constant expressions that use v into instructions.
func (v Value) ExpandUsers() { C.ShimExpandConstants(v.c) }
