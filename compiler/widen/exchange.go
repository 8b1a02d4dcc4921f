package widen

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const partnersAreAligned legal.Condition = "loops/partners: the partners id ^ k fill one vector only if the ids are aligned"

// isExchange reports whether an access is to element id ^ k of an array, as in a sorting network. If the
// ids start at a multiple of the width, their partners fill one vector too, in another order.
func (x transfer) isExchange() bool {
	if x.size != 4 || x.permutation(x.wideType(x.module.Context().Int(32))) == "" {
		return false
	}
	index := x.onlyIndex()
	return !index.IsNil() && x.isPartner(index)
}

func (w *widener) isPartner(index llvm.Value) bool {
	if op := index.Opcode(); op != llvm.ZExt && op != llvm.SExt || index.Type().Bits() != 64 {
		return false
	}
	xor := index.Operand(0)
	pairs := func(id, k llvm.Value) bool {
		shape := w.Shapes.Of(id)
		return shape.Lanes == analysis.Axis{Stride: 1} && partnersAreAligned.Holds(1<<min(shape.Align, 8) >= w.Shapes.Lanes) &&
			w.Shapes.Of(k).Lanes.Uniform()
	}
	return xor.Opcode() == llvm.Xor && xor.Type().Bits() == 32 &&
		(pairs(xor.Operand(0), xor.Operand(1)) || pairs(xor.Operand(1), xor.Operand(0)))
}

// exchange moves the partners' vector whole. The order of the lanes in it is its own inverse.
func (x transfer) exchange() llvm.Value {
	a := x.addressesOf(x.address, x.part)
	x.order = x.Freeze(a.index)
	if x.Audit != nil {
		x.auditPartners(x.order)
	}
	if words := x.order.Type(); !x.lanes.IsNil() {
		x.lanes = x.Compare(llvm.SLT, x.reordered(x.Resize(x.lanes, words, true)), words.Zero())
	}
	first := x.at(a, x.And(x.Member(x.order, 0), x.i32(-x.Shapes.Lanes)))
	return x.dense(first, a.scale)
}

// reordered takes a vector from the order of the lanes to that of memory, or back.
func (x transfer) reordered(v llvm.Value) llvm.Value {
	if x.order.IsNil() {
		return v
	}
	return x.Cast(llvm.BitCast, x.permute(x.Cast(llvm.BitCast, v, x.order.Type()), x.order), v.Type())
}
