package analysis

import (
	"math/bits"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	choiceIsUniform     legal.Condition = "shapes/select: a choice keeps a stride only if its condition is uniform"
	highHalfLeaves      legal.Condition = "shapes/product: a loose stride becomes exact only if the high half is shifted out"
	noCarry             legal.Condition = "shapes/carry: lanes differ in their low bits alone only if the first is aligned"
	belowSignBit        legal.Condition = "shapes/sign: and only if those bits are below the sign"
	orIsDisjoint        legal.Condition = "shapes/or: an or is a sum only if its operands have no bit in common"
	maskKeepsBits       legal.Condition = "shapes/mask: a mask keeps a stride only if it keeps each bit that changes"
	flipsOneRun         legal.Condition = "shapes/xor: flipping those bits negates only a stride that is a power of two"
	shiftDividesStride  legal.Condition = "shapes/shift: a right shift keeps a stride only if it drops none of its bits"
	shiftLeavesWord     legal.Condition = "shapes/shift-word: and a loose one only if 32 bits of the operand remain"
	extensionCannotWrap legal.Condition = "shapes/extension: an extension keeps an exact stride only if its operand cannot wrap"
	narrowMayWrap       legal.Condition = "shapes/narrow: and a loose one only if that has 32 bits"
)

// A rule derives one axis of an instruction's result from that axis of its operands.
type rule struct {
	*Shapes
	which    Axes
	inst     llvm.Value
	operands []llvm.Value
}

func (s *Shapes) rule(which Axes, inst llvm.Value) rule { return rule{s, which, inst, inst.Operands()} }

func (r rule) operand(i int) Axis { return r.Of(r.operands[i]).axis(r.which) }

func (r rule) allUniform() bool { return r.opaque().Uniform() }

// opaque is the rule for any function of the operands.
func (r rule) opaque() (result Axis) {
	for i := range r.operands {
		if a := r.operand(i); a.Kind == Varying || a.Stride != 0 {
			return Irregular
		} else if a.Kind != Exact {
			result.Kind = Likely
		}
	}
	return result
}

func (r rule) apply() Axis {
	t := r.inst.Type()
	if result := r.opaque(); result.Uniform() || t.Bits() < 8 {
		return result
	}
	if t.IsFloat() {
		return r.real()
	}
	return r.integer().wrapped(t.Bits())
}

func (r rule) integer() Axis {
	switch op := r.inst.Opcode(); op {
	case llvm.Add:
		return r.operand(0).plus(r.operand(1))
	case llvm.Sub:
		return r.operand(0).plus(r.operand(1).times(-1))
	case llvm.Mul, llvm.Shl:
		return r.product(op)
	case llvm.And, llvm.Or, llvm.Xor:
		return r.bitwise(op)
	case llvm.LShr, llvm.AShr, llvm.UDiv, llvm.SDiv, llvm.URem, llvm.SRem:
		return r.quotient(op)
	case llvm.ZExt, llvm.SExt:
		return r.extension()
	case llvm.Trunc, llvm.PtrToInt, llvm.AddrSpaceCast, llvm.Freeze:
		return r.operand(0)
	case llvm.FPToSI, llvm.FPToUI:
		return r.operand(0).weakened(Likely)
	case llvm.GEP:
		return r.address()
	}
	if IsSaturatingCast(r.inst) {
		return r.operand(0).weakened(Likely)
	}
	return r.choice()
}

// real follows an id through the floating-point coordinates of an image, as a guess.
func (r rule) real() Axis {
	switch op := r.inst.Opcode(); {
	case op == llvm.SIToFP, op == llvm.UIToFP, r.inst.Intrinsic() == floor:
		return r.operand(0).weakened(Likely)
	case op == llvm.FAdd:
		return r.operand(0).plus(r.operand(1)).weakened(Likely)
	case op == llvm.FSub:
		return r.operand(0).plus(r.operand(1).times(-1)).weakened(Likely)
	}
	return r.choice()
}

var (
	floor  = llvm.IntrinsicNamed("llvm.floor")
	abs    = llvm.IntrinsicNamed("llvm.abs")
	bounds = map[llvm.Intrinsic]llvm.Predicate{ // each gives its first operand when the predicate holds
		llvm.IntrinsicNamed("llvm.smin"): llvm.SLE, llvm.IntrinsicNamed("llvm.smax"): llvm.SGE,
		llvm.IntrinsicNamed("llvm.umin"): llvm.ULE, llvm.IntrinsicNamed("llvm.umax"): llvm.UGE,
	}
	saturatingSub = llvm.IntrinsicNamed("llvm.usub.sat")
)

func (r rule) choice() Axis {
	id := r.inst.Intrinsic()
	switch _, isBound := bounds[id]; {
	case r.inst.Opcode() == llvm.Select && choiceIsUniform.Holds(r.operand(0).Uniform()):
		return r.operand(1).either(r.operand(2))
	case r.inst.Opcode() == llvm.Select:
		return r.operand(1).mixed(r.operand(2))
	case isBound, id == abs, id == saturatingSub && r.operand(1).Uniform():
		return r.operand(0).mixed(r.operand(1))
	}
	return r.opaque()
}

func (r rule) product(op llvm.Opcode) Axis {
	factor, constant := r.operands[1].Int()
	if !constant || op == llvm.Shl && uint64(factor) >= 64 {
		return r.opaque()
	}
	if op == llvm.Shl {
		factor = 1 << factor
	}
	x := r.operand(0)
	if x.Kind == Loose && highHalfLeaves.Holds(uint32(factor) == 0) {
		x.Kind = Exact // the high half is shifted out
	}
	return x.times(factor)
}

// changingBits returns how many low bits hold all that changes in the first operand: its lanes count up
// from a round number, and never carry out of those bits.
func (r rule) changingBits() (int, bool) {
	shape := r.Of(r.operands[0])
	if r.which != AcrossLanes || shape.Lanes.Kind != Exact || shape.Lanes.Stride <= 0 || shape.Lanes.Stride > 1<<32 {
		return 0, false
	}
	n := bits.Len64(uint64(shape.Lanes.Stride) * uint64(r.Lanes-1))
	return n, noCarry.Holds(n <= shape.Align) && belowSignBit.Holds(n < r.operands[0].Type().Bits())
}

func (r rule) bitwise(op llvm.Opcode) Axis {
	x, y := r.operand(0), r.operand(1)
	if op == llvm.Or && orIsDisjoint.Holds(r.inst.IsDisjoint()) {
		// An inactive first lane need not be disjoint, so the widener makes this an addition too.
		return x.plus(y)
	}
	mask, constant := r.operands[1].Int()
	switch {
	case constant && op == llvm.Xor && mask == -1:
		return x.times(-1)
	case constant:
		return r.masked(op, mask)
	case x.Stride == 0 || y.Stride == 0:
		return x.mixed(y)
	}
	return Irregular
}

func (r rule) masked(op llvm.Opcode, mask int64) Axis {
	x := r.operand(0)
	kept := mask
	if op != llvm.And {
		kept = ^mask
	}
	if op == llvm.And && uint32(mask) == 1<<32-1 && x.Kind <= Loose {
		return x.weakened(Loose)
	}
	n, confined := r.changingBits()
	if !confined {
		n = bits.Len64(uint64(max(x.Stride, -x.Stride)) * uint64(r.Lanes-1))
	}
	kind := Likely
	if confined {
		kind = Exact
	}
	switch low := (int64(1)<<n - 1) &^ (x.Stride&-x.Stride - 1); {
	case maskKeepsBits.Holds(kept&low == low):
		r.UsesAlignment = true
		return x.weakened(kind)
	case kept&low == 0 && op == llvm.Xor && flipsOneRun.Holds(x.Stride&(x.Stride-1) == 0):
		r.UsesAlignment = true
		return x.times(-1).weakened(kind) // a subtraction from a number of all ones
	case kept&low == 0 && op != llvm.Xor:
		r.UsesAlignment = true
		return Axis{}.weakened(max(kind, x.Kind))
	}
	return Irregular
}

// quotient covers right shifts, divisions and remainders by a uniform amount.
func (r rule) quotient(op llvm.Opcode) Axis {
	x := r.operand(0)
	if x.Kind == Varying || x.Stride <= 0 || !r.operand(1).Uniform() {
		return r.opaque()
	}
	r.UsesAlignment = true
	amount, constant := r.operands[1].Int()
	if shift := op == llvm.LShr || op == llvm.AShr; shift && constant {
		if result, ok := r.shifted(uint64(amount)); ok {
			return result
		}
		amount = 1 << min(uint64(amount), 62)
	}
	switch {
	case constant && amount/int64(r.Lanes) < x.Stride:
		return Irregular
	case op == llvm.URem || op == llvm.SRem:
		return x.weakened(Likely)
	}
	return Axis{Kind: Likely}
}

func (r rule) shifted(amount uint64) (Axis, bool) {
	x := r.operand(0)
	n, confined := r.changingBits()
	switch {
	case confined && amount >= uint64(n):
		return Axis{}, true
	case amount >= 64 || shiftDividesStride.Fails(x.Stride&(1<<amount-1) != 0):
		return Axis{}, false
	case confined:
		return Axis{Exact, x.Stride >> amount}, true
	case x.Kind == Exact && r.inst.Type().Bits() == 64 && shiftLeavesWord.Holds(amount <= 32):
		return Axis{Loose, x.Stride >> amount}, true
	}
	return Axis{Likely, x.Stride >> amount}, true
}

func (r rule) extension() Axis {
	x, from := r.operand(0), r.operands[0]
	switch _, confined := r.changingBits(); {
	case x.Uniform(), confined, extensionCannotWrap.Holds(from.IsParam()): // ids leave room for a block of work-items
		return x
	case narrowMayWrap.Holds(from.Type().Bits() >= 32):
		return x.weakened(Loose)
	}
	return x.weakened(Likely)
}

func (r rule) address() Axis {
	result := r.operand(0)
	for index, bytes := range r.module.Terms(r.inst) {
		axis := r.Of(index).axis(r.which)
		if !axis.Uniform() && index.Type().Bits() < 64 {
			axis = axis.weakened(Likely)
		}
		result = result.plus(axis.times(bytes))
	}
	return result
}
