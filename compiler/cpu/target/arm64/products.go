package arm64

import (
	"math"
	"math/bits"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/target"
	"trefoil/compiler/llvm"
)

// lowerLongProducts multiplies vectors of longs with shifts, or in words. Advanced SIMD has no such product, and LLVM
// would move each lane to the integer unit and back.
//
// It is always legal: the operands are frozen, and the result wraps.
func lowerLongProducts(e *target.Entry) {
	isWord := func(v llvm.Value) bool {
		zeros, _ := e.IR().KnownBits(v)
		return zeros>>32 == math.MaxUint32
	}
	isSignedWord := func(v llvm.Value) bool {
		n, isConstant := v.SplatInt()
		return v.Opcode() == llvm.SExt || isConstant && n == int64(int32(n))
	}
	for b, inst := range e.IR().Rewrite() {
		if t := inst.Type(); inst.Opcode() != llvm.Mul || !t.IsVector() || t.Elem().Bits() != 64 {
			continue
		}
		switch operands := inst.Operands(); {
		case analysis.All(operands, isWord), analysis.All(operands, isSignedWord): // one widening instruction
		case hasTwoTerms(operands[1]):
			n, _ := operands[1].SplatInt()
			inst.Replace(multiplyByShifts(b, b.Freeze(operands[0]), n))
		case !e.Machine.Has("sve"):
			inst.Replace(multiplyInWords(b, b.Freeze(operands[0]), b.Freeze(operands[1])))
		}
	}
}

func multiplyByShifts(b llvm.Builder, x llvm.Value, n int64) llvm.Value {
	times := func(power int64) llvm.Value {
		return b.Binary(llvm.Shl, x, x.Type().Const(int64(bits.TrailingZeros64(uint64(power)))))
	}
	switch low := n & -n; bits.OnesCount64(uint64(n)) {
	case 1:
		return times(n)
	case 2:
		return b.Add(times(n-low), times(low))
	default:
		return b.Sub(times(n+low), times(low))
	}
}

func multiplyInWords(b llvm.Builder, x, y llvm.Value) llvm.Value {
	t := x.Type()
	low := func(v llvm.Value) llvm.Value { return b.Resize(v, t.WithElem(b.Int(32)), false) }
	high := func(v llvm.Value) llvm.Value { return low(b.Binary(llvm.LShr, v, t.Const(32))) }
	long := func(v llvm.Value) llvm.Value { return b.Resize(v, t, false) }
	x0, y0 := low(x), low(y)
	middle := b.Add(b.Mul(x0, high(y)), b.Mul(high(x), y0))
	return b.Add(b.Binary(llvm.Shl, long(middle), t.Const(32)), b.Mul(long(x0), long(y0)))
}

// hasTwoTerms accepts a constant that is a sum or a difference of two powers of two, or just one.
func hasTwoTerms(factor llvm.Value) bool {
	if factor.IsNil() {
		return false
	}
	n, isConstant := factor.SplatInt()
	return isConstant && n > 0 && (bits.OnesCount64(uint64(n)) <= 2 || bits.OnesCount64(uint64(n+n&-n)) == 1)
}
