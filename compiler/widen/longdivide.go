package widen

import (
	"math/bits"

	"trefoil/compiler/llvm"
)

// divideLongs divides vectors of 64 bits. The divisor may be a scalar.
func (w *widener) divideLongs(x, d llvm.Value, signed, remainder bool) llvm.Value {
	if !signed {
		return w.divideInDigits(x, d, remainder)
	}
	sign := x
	if !remainder {
		sign = w.Binary(llvm.Xor, x, w.spread(d))
	}
	return w.withSign(w.divideInDigits(w.withSign(x, x), w.withSign(d, d), remainder), sign)
}

// withSign negates x where another number is negative.
func (w *widener) withSign(x, other llvm.Value) llvm.Value {
	return w.Select(w.Compare(llvm.SLT, other, other.Type().Zero()), w.Sub(x.Type().Zero(), x), x)
}

// Four roundings cannot make up for so small a reciprocal, so no digit is too large.
const reciprocalShortfall = 1 - 0x1p-50

// divideInDigits estimates the high half of an unsigned quotient in doubles, and then the rest, which is
// below 2^33. That one is exact, or too small by one.
func (w *widener) divideInDigits(x, d llvm.Value, remainder bool) llvm.Value {
	t, reals := x.Type(), like(x, w.Double())
	bottom := w.Cast(llvm.UIToFP, d, like(d, w.Double()))
	inverse := w.Binary(llvm.FDiv, bottom.Type().ConstFloat(reciprocalShortfall), bottom)
	digit := func(x llvm.Value, scale float64, mask int64) llvm.Value {
		factor := w.spread(w.Binary(llvm.FMul, inverse, inverse.Type().ConstFloat(scale)))
		whole := w.Intrinsic("llvm.floor", reals, w.Binary(llvm.FMul, w.Cast(llvm.UIToFP, x, reals), factor))
		return w.And(w.Cast(llvm.BitCast, w.Binary(llvm.FAdd, whole, reals.ConstFloat(0x1p52)), t), t.Const(mask))
	}
	d = w.spread(d)
	high := digit(x, 0x1p-32, 1<<32-1)
	x = w.Sub(x, w.Binary(llvm.Shl, w.Mul(high, w.lowHalf(d)), t.Const(32)))
	low := digit(x, 1, 1<<52-1)
	x = w.Sub(x, w.Mul(low, d))
	if remainder {
		return w.Intrinsic("llvm.umin", t, x, w.Sub(x, d))
	}
	short := w.Resize(w.Compare(llvm.UGE, x, d), t, false)
	return w.Add(w.Add(w.Binary(llvm.Shl, high, t.Const(32)), low), short)
}

// divideByConstant multiplies by a reciprocal, by the method of Granlund and Montgomery. The divisor is
// positive, and no power of two.
func (w *widener) divideByConstant(x llvm.Value, d int64, signed, remainder bool) llvm.Value {
	t, top, shift := x.Type(), x, bits.Len64(uint64(d))-1
	if signed {
		top = w.withSign(x, x)
	}
	factor, rest := bits.Div64(1<<shift, 0, uint64(d))
	var quotient llvm.Value
	if signed || uint64(d)-rest < 1<<shift { // rounding the factor up errs too little to matter
		quotient = w.highProduct(top, factor+1, 0)
	} else { // then rounding it down does, for the next number
		quotient = w.highProduct(top, factor, factor)
	}
	if quotient = w.Binary(llvm.LShr, quotient, t.Const(int64(shift))); signed {
		quotient = w.withSign(quotient, x)
	}
	if remainder {
		return w.Sub(x, w.Mul(quotient, t.Const(d)))
	}
	return quotient
}

// highProduct returns the high 64 bits of x * factor + addend.
func (w *widener) highProduct(x llvm.Value, factor, addend uint64) llvm.Value {
	halves := func(n uint64) (low, high llvm.Value) {
		return x.Type().Const(int64(uint32(n))), x.Type().Const(int64(n >> 32))
	}
	x0, x1 := w.lowHalf(x), w.highHalf(x)
	f0, f1 := halves(factor)
	a0, a1 := halves(addend)
	middle := w.Add(w.Add(w.Mul(x1, f0), a1), w.highHalf(w.Add(w.Mul(x0, f0), a0)))
	return w.Add(w.Add(w.Mul(x1, f1), w.highHalf(middle)), w.highHalf(w.Add(w.Mul(x0, f1), w.lowHalf(middle))))
}

func (w *widener) lowHalf(x llvm.Value) llvm.Value { return w.And(x, x.Type().Const(1<<32-1)) }
func (w *widener) highHalf(x llvm.Value) llvm.Value {
	return w.Binary(llvm.LShr, x, x.Type().Const(32))
}
