package llvm

// #include "shim.h"
import "C"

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
	elements := make([]Value, t.Len())
	for i := range elements {
		elements[i] = element
	}
	return ConstVector(elements)
}

// Zero returns the value of type t whose bits are all zero.
func (t Type) Zero() Value { return Value{C.LLVMConstNull(t.c)} }

// Poison returns the poison value of type t.
func (t Type) Poison() Value { return Value{C.LLVMGetPoison(t.c)} }

// Undef returns the undefined value of type t.
func (t Type) Undef() Value { return Value{C.LLVMGetUndef(t.c)} }

// ConstVector returns the vector of the constants.
func ConstVector(elements []Value) Value {
	return Value{C.LLVMConstVector(cValues(elements))}
}

// IsConstant reports whether v is a constant, which includes the address of a function or variable.
func (v Value) IsConstant() bool { return C.LLVMIsConstant(v.c) != 0 }

// IsUndef reports whether v is undefined or poison.
func (v Value) IsUndef() bool { return C.LLVMIsUndef(v.c) != 0 }

// IsZero reports whether v is a constant whose bits are all zero.
func (v Value) IsZero() bool { return C.LLVMIsNull(v.c) != 0 }

// Int returns the sign-extended value of a constant scalar integer of at most 64 bits.
func (v Value) Int() (int64, bool) {
	if C.LLVMIsAConstantInt(v.c) == nil {
		return 0, false
	}
	if t := v.Type(); !t.IsInt() || t.Bits() > 64 {
		return 0, false
	}
	return int64(C.LLVMConstIntGetSExtValue(v.c)), true
}

// Element returns an element of a constant vector or aggregate, or nil if it is an expression.
func (v Value) Element(i int) Value { return Value{C.LLVMGetAggregateElement(v.c, C.unsigned(i))} }

// ExpandUsers turns the constant expressions that use v into instructions.
func (v Value) ExpandUsers() { C.ShimExpandConstants(v.c) }
