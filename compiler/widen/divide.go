package widen

import "trefoil/compiler/llvm"

// divide emits an integer quotient or remainder. The CPU has no vector form of these, but a double holds
// a 32-bit quotient exactly. LLVM multiplies where the divisor is constant, but 64 bits lane by lane.
func (w *widener) divide(inst llvm.Value, part int, active llvm.Value) llvm.Value {
	op, divisor, size := inst.Opcode(), inst.Operand(1), inst.Type().Bits()
	signed, remainder := op == llvm.SDiv || op == llvm.SRem, op == llvm.URem || op == llvm.SRem
	constant, _ := divisor.Int()
	switch {
	case size == 64 && constant > 2 && constant&(constant-1) != 0:
		return w.divideByConstant(w.vector(inst.Operand(0), part), constant, signed, remainder)
	case divisor.IsConstant():
		return w.elementwise(inst, part)
	case size > 64:
		return w.repeat(inst, part, active)
	}
	x, d := w.vector(inst.Operand(0), part), w.narrowest(divisor, part)
	if size <= 32 {
		return w.divideInDouble(x, d, signed, remainder)
	}
	t, i32, i64 := x.Type(), w.Int(32), w.Int(64)
	x, d = w.Resize(x, like(x, i64), signed), w.Resize(d, like(d, i64), signed)
	large := w.Compare(llvm.UGT, w.Or(x, w.spread(d)), x.Type().Const(1<<31-1))
	return w.choose(w.Not(w.any(w.Freeze(w.among(active, large)))), func() llvm.Value {
		narrow := w.divideInDouble(w.Resize(x, like(x, i32), false), w.Resize(d, like(d, i32), false), true, remainder)
		return w.Resize(narrow, t, false)
	}, func() llvm.Value { return w.Resize(w.divideLongs(x, d, signed, remainder), t, false) })
}

// spread makes a vector of a value that may be one already.
func (w *widener) spread(v llvm.Value) llvm.Value {
	if v.Type().IsVector() {
		return v
	}
	return w.broadcast(v)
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
