package shape

import (
	"math/bits"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	selectIsUniform     legal.Condition = "shapes/select: only a uniform select keeps a stride"
	highHalfLeaves      legal.Condition = "shapes/product: only a multiple of 2^32 makes a product affine"
	noCarry             legal.Condition = "shapes/carry: only aligned lanes never carry out of their low bits"
	belowSignBit        legal.Condition = "shapes/sign: the bits that change across lanes lie below the sign"
	orIsDisjoint        legal.Condition = "shapes/or: an or is a sum only if its operands are disjoint"
	maskKeepsBits       legal.Condition = "shapes/mask: a mask keeps a stride only with all changing bits"
	flipsAllBits        legal.Condition = "shapes/xor: an xor negates only a stride that is a power of two"
	shiftDividesStride  legal.Condition = "shapes/shift: a right shift must drop no bit of a stride"
	shiftLeavesWord     legal.Condition = "shapes/shift-word: a stride modulo 2^32 needs 32 bits to remain"
	extensionCannotWrap legal.Condition = "shapes/extension: an extension is affine only if it cannot wrap"
	narrowMayWrap       legal.Condition = "shapes/narrow: a stride modulo 2^32 needs a 32-bit operand"
)

// rule derives one axis of an instruction's result from that axis of its operands.
type rule struct {
	*Shapes
	which    Axes
	inst     llvm.Value
	operands []llvm.Value
}

func (s *Shapes) rule(which Axes, inst llvm.Value) rule { return rule{s, which, inst, inst.Operands()} }

func (r rule) operand(i int) Axis { return r.Of(r.operands[i]).axis(r.which) }

// opaque is the rule for an arbitrary function of the operands: it is uniform if they are.
func (r rule) opaque() (result Axis) {
	for i := range r.operands {
		if a := r.operand(i); a.Kind == Varying || a.Stride != 0 {
			return NoStride
		} else if a.Kind != Affine {
			result.Kind = Speculated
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
		return r.floatingPoint()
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
	case llvm.GEP:
		return r.address()
	}
	if op := r.inst.Opcode(); op == llvm.FPToSI || op == llvm.FPToUI || analysis.IsSaturatingCast(r.inst) {
		return r.operand(0).weakened(Speculated)
	}
	return r.selection()
}

// floatingPoint follows an id through the floating-point coordinates of an image, with a speculated stride.
func (r rule) floatingPoint() Axis {
	switch op := r.inst.Opcode(); {
	case op == llvm.SIToFP, op == llvm.UIToFP, r.inst.Intrinsic() == floor:
		return r.operand(0).weakened(Speculated)
	case op == llvm.FAdd:
		return r.operand(0).plus(r.operand(1)).weakened(Speculated)
	case op == llvm.FSub:
		return r.operand(0).plus(r.operand(1).times(-1)).weakened(Speculated)
	}
	return r.selection()
}

var (
	floor         = llvm.IntrinsicNamed("llvm.floor")
	abs           = llvm.IntrinsicNamed("llvm.abs")
	saturatingSub = llvm.IntrinsicNamed("llvm.usub.sat")
)

func (r rule) selection() Axis {
	id := r.inst.Intrinsic()
	switch _, isMinMax := analysis.MinMax[id]; {
	case r.inst.Opcode() == llvm.Select && selectIsUniform.Holds(r.operand(0).Uniform()):
		return r.operand(1).either(r.operand(2))
	case r.inst.Opcode() == llvm.Select:
		return r.operand(1).mixed(r.operand(2))
	case isMinMax, id == abs, id == saturatingSub && r.operand(1).Uniform():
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
	if x.Kind == AffineMod32 && highHalfLeaves.Holds(uint32(factor) == 0) {
		x.Kind = Affine // the high half is shifted out
	}
	return x.times(factor)
}

// changingBits returns how many low bits of the first operand change across the lanes. It reports whether the lanes
// count up from an aligned number, and so never carry out of those bits.
func (r rule) changingBits() (int, bool) {
	shape := r.Of(r.operands[0])
	if r.which != AcrossLanes || shape.Lanes.Kind != Affine || shape.Lanes.Stride <= 0 || shape.Lanes.Stride > 1<<32 {
		return 0, false
	}
	n := bits.Len64(uint64(shape.Lanes.Stride) * uint64(r.VF-1))
	return n, noCarry.Holds(n <= shape.Align) && belowSignBit.Holds(n < r.operands[0].Type().Bits())
}

func (r rule) bitwise(op llvm.Opcode) Axis {
	x, y := r.operand(0), r.operand(1)
	if op == llvm.Or && orIsDisjoint.Holds(r.inst.IsDisjoint()) {
		// The operands of an inactive first lane need not be disjoint, so the vectorizer emits an addition too.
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
	return NoStride
}

func (r rule) masked(op llvm.Opcode, mask int64) Axis {
	x := r.operand(0)
	passed := mask // the bits that the operation leaves as they are
	if op != llvm.And {
		passed = ^mask
	}
	if op == llvm.And && uint32(mask) == 1<<32-1 && x.Kind <= AffineMod32 {
		return x.weakened(AffineMod32)
	}
	n, confined := r.changingBits()
	kind := Affine
	if !confined {
		n, kind = bits.Len64(uint64(x.distance())*uint64(r.VF-1)), Speculated
	}
	switch low := (int64(1)<<n - 1) &^ (x.Stride&-x.Stride - 1); {
	case maskKeepsBits.Holds(passed&low == low):
		r.UsesAlignment = true
		return x.weakened(kind)
	case passed&low == 0 && op == llvm.Xor && flipsAllBits.Holds(x.Stride&(x.Stride-1) == 0):
		r.UsesAlignment = true
		return x.times(-1).weakened(kind) // a subtraction from a number of all ones
	case passed&low == 0 && op != llvm.Xor:
		r.UsesAlignment = true
		return Axis{}.weakened(max(kind, x.Kind))
	}
	return NoStride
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
	case constant && amount/int64(r.VF) < x.Stride:
		return NoStride
	case op == llvm.URem || op == llvm.SRem:
		return x.weakened(Speculated)
	}
	return Axis{Kind: Speculated}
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
		return Axis{Affine, x.Stride >> amount}, true
	case x.Kind == Affine && r.inst.Type().Bits() == 64 && shiftLeavesWord.Holds(amount <= 32):
		return Axis{AffineMod32, x.Stride >> amount}, true
	}
	return Axis{Speculated, x.Stride >> amount}, true
}

func (r rule) extension() Axis {
	x, from := r.operand(0), r.operands[0]
	switch _, confined := r.changingBits(); {
	case x.Uniform(), confined, extensionCannotWrap.Holds(from.IsParam()): // the ids leave room for a tile
		return x
	case narrowMayWrap.Holds(from.Type().Bits() >= 32):
		return x.weakened(AffineMod32)
	}
	return x.weakened(Speculated)
}

func (r rule) address() Axis {
	result := r.operand(0)
	for index, bytes := range r.module.Terms(r.inst) {
		axis := r.Of(index).axis(r.which)
		if !axis.Uniform() && index.Type().Bits() < 64 {
			axis = axis.weakened(Speculated)
		}
		result = result.plus(axis.times(bytes))
	}
	return result
}
