package analysis

import (
	"strings"

	"trefoil/compiler/llvm"
)

// The functions whose calls the backend gives a meaning. See builtins/primitives.h.
const (
	Barrier          = "__barrier"
	Collective       = "__collective"
	SubGroupBarrier  = "__sub_group_barrier"
	SubGroupConverge = "__sub_group_converge"
	SubGroupShuffle  = "__sub_group_shuffle"
	SubGroupBallot   = "__sub_group_ballot"

	// Always returns true, which LLVM does not know.
	Always = "__always"
	// ShapedPrefix begins the names of the functions that return their first argument and vouch for its
	// shape. The others are the kind, the stride and the alignment of its lanes.
	ShapedPrefix = "__shaped."
)

// The address spaces that the passes tell apart.
const (
	PrivateSpace  = 0
	ConstantSpace = 2
	LocalSpace    = 3
	GenericSpace  = 4
)

// The conversions from floating point to integers that saturate, and give zero for a NaN.
var (
	SignedCast   = llvm.IntrinsicNamed("llvm.fptosi.sat")
	UnsignedCast = llvm.IntrinsicNamed("llvm.fptoui.sat")
)

// IsSaturatingCast reports whether v is a call of SignedCast or UnsignedCast.
func IsSaturatingCast(v llvm.Value) bool {
	id := v.Intrinsic()
	return id == SignedCast || id == UnsignedCast
}

// IsSubGroupPrimitive reports whether v is a call that the lanes of a sub-group make together.
func IsSubGroupPrimitive(v llvm.Value) bool { return strings.HasPrefix(v.CalleeName(), "__sub_group_") }

// IsShaped reports whether v is a call that vouches for a shape.
func IsShaped(v llvm.Value) bool { return strings.HasPrefix(v.CalleeName(), ShapedPrefix) }

// IsElementwiseName reports whether a function is pure and exists at every vector length, under its
// name with any suffix after a dot: one of SLEEF's, or one instruction of the CPU.
func IsElementwiseName(name string) bool {
	return strings.HasPrefix(name, "__sleef_") || strings.HasPrefix(name, "__cpu_")
}

// Address returns the pointer through which an instruction reads or writes memory, or nil.
func Address(inst llvm.Value) llvm.Value {
	switch inst.Opcode() {
	case llvm.Load, llvm.AtomicRMW, llvm.CmpXchg:
		return inst.Operand(0)
	case llvm.Store:
		return inst.Operand(1)
	}
	return llvm.Value{}
}

// AccessedType returns the type of what a memory access reads or writes.
func AccessedType(inst llvm.Value) llvm.Type {
	switch inst.Opcode() {
	case llvm.Store:
		return inst.Operand(0).Type()
	case llvm.CmpXchg:
		return inst.Operand(1).Type()
	}
	return inst.Type()
}

// IsPlain reports whether an instruction is a load or a store that is neither atomic nor volatile.
func IsPlain(inst llvm.Value) bool {
	op := inst.Opcode()
	return (op == llvm.Load || op == llvm.Store) && !inst.IsAtomic() && !inst.IsVolatile()
}
