package transform

import (
	"math"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// LowerSaturatingCasts spells out the saturating conversions from floating point to integers, which LLVM would
// make lane by lane.
//
// It is always legal: each cast that it makes has an operand in range, or a result that is not chosen.
func LowerSaturatingCasts(m llvm.Module) {
	b := m.Context().NewBuilder()
	defer b.Dispose()
	for _, f := range m.Functions() {
		for _, call := range callsOf(f) {
			if !analysis.IsSaturatingCast(call) {
				break
			}
			call.Replace(saturate(b.Before(call), call.Operand(0), call.Type(), call.Intrinsic() == analysis.SignedCast))
		}
	}
}

// saturate uses choices that are one minimum or maximum instruction each. A NaN becomes the lower limit.
func saturate(b llvm.Builder, x llvm.Value, to llvm.Type, signed bool) llvm.Value {
	if holdsHalves(x.Type()) {
		x = b.Cast(llvm.FPExt, x, withElement(to, b.Float()))
	}
	t, digits, op, least := x.Type(), to.Elem().Bits(), llvm.FPToUI, 0.0
	if signed {
		digits--
		op, least = llvm.FPToSI, -math.Ldexp(1, digits)
	}
	low, past := t.ConstFloat(least), math.Ldexp(1, digits)
	within := b.Select(b.Compare(llvm.OGT, x, low), x, low)
	var result llvm.Value
	if mantissa := map[int]int{32: 24, 64: 53}[t.Elem().Bits()]; digits <= mantissa {
		high := t.ConstFloat(past - 1)
		result = b.Cast(op, b.Select(b.Compare(llvm.OLT, within, high), within, high), to)
	} else {
		greatest := to.Const(-1)
		if signed {
			greatest = b.Binary(llvm.LShr, greatest, to.Const(1))
		}
		result = b.Select(b.Compare(llvm.OGE, x, t.ConstFloat(past)), greatest, b.Cast(op, within, to))
	}
	if signed {
		return b.Select(b.Compare(llvm.Ordered, x, x), result, to.Zero())
	}
	return result
}

// withElement returns a type of the same length as another.
func withElement(t, element llvm.Type) llvm.Type {
	if t.IsVector() {
		return element.Vector(t.Len())
	}
	return element
}
