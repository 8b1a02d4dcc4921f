package transform

import (
	"math"
	"slices"

	"trefoil/compiler/llvm"
)

// LowerHalves computes with halves through floats and integers, on a CPU that cannot convert them. LLVM
// would call a function for each lane.
//
// It is legal for the operations whose result is the same if it is rounded to a float first: those of halfOpcodes.
func LowerHalves(m llvm.Module, machine llvm.Machine) {
	if machine.Has("f16c") {
		return
	}
	b := m.Context().NewBuilder()
	defer b.Dispose()
	for _, f := range m.Functions() {
		for _, inst := range f.Instructions() {
			if computesWithHalves(inst) {
				inst.Replace(halfEmitter{b.Before(inst), inst.Operand(0).Type()}.throughFloat(inst))
			}
		}
	}
}

var halfOpcodes = []llvm.Opcode{
	llvm.FAdd, llvm.FSub, llvm.FMul, llvm.FDiv, llvm.FCmp,
	llvm.FPExt, llvm.FPTrunc, llvm.FPToSI, llvm.FPToUI, llvm.SIToFP, llvm.UIToFP,
}

func holdsHalves(t llvm.Type) bool { return t.Elem() == t.Context().Half() }

// A double is left to LLVM: through a float, it would be rounded twice.
func computesWithHalves(inst llvm.Value) bool {
	if !slices.Contains(halfOpcodes, inst.Opcode()) {
		return false
	}
	from := inst.Operand(0).Type()
	return holdsHalves(from) || holdsHalves(inst.Type()) && from.Elem() != from.Context().Double()
}

// A halfEmitter works on scalars, or on vectors as long as shape.
type halfEmitter struct {
	llvm.Builder
	shape llvm.Type
}

func (e halfEmitter) of(element llvm.Type) llvm.Type {
	if e.shape.IsVector() {
		return element.Vector(e.shape.Len())
	}
	return element
}

func (e halfEmitter) throughFloat(inst llvm.Value) llvm.Value {
	op, floats, operands := inst.Opcode(), e.of(e.Float()), inst.Operands()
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

func (e halfEmitter) word(n int64) llvm.Value { return e.of(e.Int(32)).Const(n) }

func (e halfEmitter) wordOf(x float32) llvm.Value { return e.word(int64(math.Float32bits(x))) }

func (e halfEmitter) asFloat(bits llvm.Value) llvm.Value {
	return e.Cast(llvm.BitCast, bits, e.of(e.Float()))
}

// floatOperation applies an operation to the floats that two words hold.
func (e halfEmitter) floatOperation(op llvm.Opcode, x, y llvm.Value) llvm.Value {
	return e.Cast(llvm.BitCast, e.Binary(op, e.asFloat(x), e.asFloat(y)), x.Type())
}

func (e halfEmitter) extend(half llvm.Value) llvm.Value {
	bits := e.Cast(llvm.ZExt, e.Cast(llvm.BitCast, half, e.of(e.Int(16))), e.of(e.Int(32)))
	moved := e.Binary(llvm.Shl, e.And(bits, e.word(halfSign-1)), e.word(halfShift))
	special := e.Compare(llvm.SGE, moved, e.word(halfInfinity<<halfShift))
	normal := e.Add(moved, e.Select(special, e.word(2*halfRebias), e.word(halfRebias)))
	smallest := e.wordOf(smallestNormalHalf)
	denormal := e.floatOperation(llvm.FSub, e.Or(moved, smallest), smallest)
	magnitude := e.Select(e.Compare(llvm.SLT, normal, smallest), denormal, normal)
	return e.asFloat(e.Or(magnitude, e.Binary(llvm.Shl, e.And(bits, e.word(halfSign)), e.word(16))))
}

func (e halfEmitter) truncate(float llvm.Value) llvm.Value {
	bits := e.Cast(llvm.BitCast, float, e.of(e.Int(32)))
	magnitude := e.And(bits, e.word(math.MaxInt32))
	odd := e.And(e.Binary(llvm.LShr, magnitude, e.word(halfShift)), e.word(1))
	rounded := e.Add(e.Add(magnitude, odd), e.word(1<<(halfShift-1)-1-halfRebias))
	normal := e.Intrinsic("llvm.umin", bits.Type(), e.Binary(llvm.LShr, rounded, e.word(halfShift)), e.word(halfInfinity))
	// The last place of a float near 1/2 is that of a denormal half.
	denormal := e.Sub(e.floatOperation(llvm.FAdd, magnitude, e.wordOf(0.5)), e.wordOf(0.5))
	result := e.Select(e.Compare(llvm.SLT, magnitude, e.wordOf(smallestNormalHalf)), denormal, normal)
	result = e.Select(e.Compare(llvm.SGT, magnitude, e.wordOf(float32(math.Inf(1)))), e.word(halfNaN), result)
	result = e.Or(result, e.And(e.Binary(llvm.LShr, bits, e.word(16)), e.word(halfSign)))
	return e.Cast(llvm.BitCast, e.Cast(llvm.Trunc, result, e.of(e.Int(16))), e.of(e.Half()))
}
