package x86

import (
	"math"
	"slices"

	"trefoil/compiler/cpu/target"
	"trefoil/compiler/llvm"
)

// lowerHalves computes with halves through floats and integers. Without F16C, LLVM would make a call for each lane.
//
// It is legal for the operations in halfOpcodes, whose results do not change if they are first rounded to a float.
func lowerHalves(e *target.Entry) {
	if e.Machine.Has("f16c") {
		return
	}
	for b, inst := range e.IR().Rewrite() {
		if computesWithHalves(inst) {
			inst.Replace(halfEmitter{b, inst.Operand(0).Type()}.throughFloat(inst))
		}
	}
}

var halfOpcodes = []llvm.Opcode{
	llvm.FAdd, llvm.FSub, llvm.FMul, llvm.FDiv, llvm.FCmp,
	llvm.FPExt, llvm.FPTrunc, llvm.FPToSI, llvm.FPToUI, llvm.SIToFP, llvm.UIToFP,
}

func holdsHalves(t llvm.Type) bool { return t.Elem() == t.Context().Half() }

// computesWithHalves leaves out a conversion from double, which would be rounded twice if it went through a float.
func computesWithHalves(inst llvm.Value) bool {
	if !slices.Contains(halfOpcodes, inst.Opcode()) {
		return false
	}
	from := inst.Operand(0).Type()
	return holdsHalves(from) || holdsHalves(inst.Type()) && from.Elem() != from.Context().Double()
}

// A halfEmitter works on scalars, or on vectors of the same length as like.
type halfEmitter struct {
	llvm.Builder
	like llvm.Type
}

func (e halfEmitter) throughFloat(inst llvm.Value) llvm.Value {
	op, floats, operands := inst.Opcode(), e.like.WithElem(e.Float()), inst.Operands()
	for i, operand := range operands {
		if holdsHalves(operand.Type()) {
			operands[i] = e.extend(operand)
		}
	}
	switch {
	case op == llvm.FCmp:
		return e.Compare(inst.Predicate(), operands[0], operands[1])
	case op.IsBinary():
		return e.truncate(e.Binary(op, operands[0], operands[1]))
	case holdsHalves(inst.Type()):
		return e.truncate(e.Cast(op, operands[0], floats))
	}
	return e.Cast(op, operands[0], inst.Type())
}

const (
	halfSign, halfInfinity, halfNaN = 0x8000, 0x7c00, 0x7e00
	halfShift                       = 23 - 10          // between the fractions of a float and a half
	halfRebias                      = (127 - 15) << 23 // between their exponents
	smallestNormalHalf              = 0x1p-14
)

func (e halfEmitter) word(n int64) llvm.Value { return e.like.WithElem(e.Int(32)).Const(n) }

func (e halfEmitter) wordOf(x float32) llvm.Value { return e.word(int64(math.Float32bits(x))) }

func (e halfEmitter) asFloat(bits llvm.Value) llvm.Value {
	return e.Cast(llvm.BitCast, bits, e.like.WithElem(e.Float()))
}

// floatOperation applies an operation to the floats that two words hold.
func (e halfEmitter) floatOperation(op llvm.Opcode, x, y llvm.Value) llvm.Value {
	return e.Cast(llvm.BitCast, e.Binary(op, e.asFloat(x), e.asFloat(y)), x.Type())
}

func (e halfEmitter) extend(half llvm.Value) llvm.Value {
	bits := e.Cast(llvm.ZExt, e.Cast(llvm.BitCast, half, e.like.WithElem(e.Int(16))), e.like.WithElem(e.Int(32)))
	moved := e.Binary(llvm.Shl, e.And(bits, e.word(halfSign-1)), e.word(halfShift))
	special := e.Compare(llvm.SGE, moved, e.word(halfInfinity<<halfShift))
	normal := e.Add(moved, e.Select(special, e.word(2*halfRebias), e.word(halfRebias)))
	smallest := e.wordOf(smallestNormalHalf)
	denormal := e.floatOperation(llvm.FSub, e.Or(moved, smallest), smallest)
	magnitude := e.Select(e.Compare(llvm.SLT, normal, smallest), denormal, normal)
	return e.asFloat(e.Or(magnitude, e.Binary(llvm.Shl, e.And(bits, e.word(halfSign)), e.word(16))))
}

func (e halfEmitter) truncate(float llvm.Value) llvm.Value {
	bits := e.Cast(llvm.BitCast, float, e.like.WithElem(e.Int(32)))
	magnitude := e.And(bits, e.word(math.MaxInt32))
	odd := e.And(e.Binary(llvm.LShr, magnitude, e.word(halfShift)), e.word(1))
	rounded := e.Add(e.Add(magnitude, odd), e.word(1<<(halfShift-1)-1-halfRebias))
	normal := e.Binary(llvm.LShr, rounded, e.word(halfShift))
	normal = e.Intrinsic("llvm.umin", bits.Type(), normal, e.word(halfInfinity))
	// A float near 1/2 has the same last place as a denormal half, so the addition does the rounding.
	denormal := e.Sub(e.floatOperation(llvm.FAdd, magnitude, e.wordOf(0.5)), e.wordOf(0.5))
	result := e.Select(e.Compare(llvm.SLT, magnitude, e.wordOf(smallestNormalHalf)), denormal, normal)
	result = e.Select(e.Compare(llvm.SGT, magnitude, e.wordOf(float32(math.Inf(1)))), e.word(halfNaN), result)
	result = e.Or(result, e.And(e.Binary(llvm.LShr, bits, e.word(16)), e.word(halfSign)))
	return e.Cast(llvm.BitCast, e.Cast(llvm.Trunc, result, e.like.WithElem(e.Int(16))), e.like.WithElem(e.Half()))
}
