package widen

import "trefoil/compiler/llvm"

// divide emits an integer quotient or remainder. The CPU has no vector form of these, but a double holds
// a 32-bit quotient exactly. LLVM multiplies where the divisor is constant.
func (w *widener) divide(inst llvm.Value, part int, active llvm.Value) llvm.Value {
	op, divisor := inst.Opcode(), inst.Operand(1)
	if divisor.IsConstant() {
		return w.elementwise(inst, part)
	}
	x, d := w.vector(inst.Operand(0), part), w.narrowest(divisor, part)
	signed, remainder := op == llvm.SDiv || op == llvm.SRem, op == llvm.URem || op == llvm.SRem
	if inst.Type().Bits() <= 32 {
		return w.divideInDouble(x, d, signed, remainder)
	}
	wideDivisor, t := w.vector(divisor, part), x.Type()
	large := w.Compare(llvm.UGT, w.Or(x, wideDivisor), t.Const(1<<31-1))
	return w.choose(w.Not(w.any(w.Freeze(w.among(active, large)))), func() llvm.Value {
		i32 := w.Int(32)
		narrow := w.divideInDouble(w.Resize(x, w.wideType(i32), false), w.Resize(d, like(d, i32), false), true, remainder)
		return w.Resize(narrow, t, false)
	}, func() llvm.Value {
		xs, ds := w.vectorReader(inst.Type(), x), w.vectorReader(inst.Type(), wideDivisor)
		return w.forEachLane(inst.Type(), active, false, func(lane llvm.Value) llvm.Value { return w.Binary(op, xs(lane), ds(lane)) })
	})
}

// like returns the type that has v's number of elements, of another type.
func like(v llvm.Value, element llvm.Type) llvm.Type {
	if t := v.Type(); t.IsVector() {
		return element.Vector(t.Len())
	}
	return element
}

// Rounding a reciprocal up by this much lifts exact quotients over their integer, and no other.
const reciprocalBias = 1 + 0x1p-40

func (w *widener) divideInDouble(x, d llvm.Value, signed, remainder bool) llvm.Value {
	toReal, toInteger := llvm.UIToFP, llvm.FPToUI
	if signed {
		toReal, toInteger = llvm.SIToFP, llvm.FPToSI
	}
	top, bottom := w.Cast(toReal, x, like(x, w.Double())), w.Cast(toReal, d, like(d, w.Double()))
	var ratio llvm.Value
	if d.Type().IsVector() {
		ratio = w.Binary(llvm.FDiv, top, bottom)
	} else {
		ratio = w.Binary(llvm.FMul, top, w.broadcast(w.Binary(llvm.FDiv, w.Double().ConstFloat(reciprocalBias), bottom)))
		d = w.broadcast(d)
	}
	quotient := w.Cast(toInteger, ratio, x.Type())
	if remainder {
		return w.Sub(x, w.Mul(quotient, d))
	}
	return quotient
}
