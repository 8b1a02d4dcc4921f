package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	castsSaturate     legal.Condition = "unspecified/casts: a float that an integer cannot hold is no poison"
	shiftsWrap        legal.Condition = "unspecified/shifts: a shift by the width or more is no poison"
	indicesWrap       legal.Condition = "unspecified/elements: an element past the end of a vector is no poison"
	countsAreTotal    legal.Condition = "unspecified/counts: the leading and trailing zeros of zero are no poison"
	infinitiesAllowed legal.Condition = "unspecified/fast-math: a NaN or an infinity is no poison"
	noPoisonOperands  legal.Condition = "unspecified/constants: what Clang has folded to poison, or left undefined, is zero"
)

// DefineUnspecified gives a value to each operation whose result OpenCL leaves open, and that LLVM would
// make poison. Once a variant has made its operands constant, LLVM would delete the code that uses it.
func DefineUnspecified(m llvm.Module) {
	b := m.Context().NewBuilder()
	defer b.Dispose()
	for _, f := range m.Functions() {
		for _, inst := range f.Instructions() {
			if noPoisonOperands.Applies() {
				defineOperands(inst)
			}
			defineResult(b.Before(inst), inst)
		}
	}
}

func defineOperands(inst llvm.Value) {
	for i, operand := range inst.Operands() {
		if defined := withoutUndef(operand); defined != operand {
			inst.SetOperand(i, defined)
		}
	}
}

func withoutUndef(v llvm.Value) llvm.Value {
	if v.IsUndef() {
		return v.Type().Zero()
	}
	if !v.IsConstant() || !v.Type().IsVector() {
		return v
	}
	elements := make([]llvm.Value, v.Type().Len())
	for i := range elements {
		if elements[i] = v.Element(i); elements[i].IsNil() {
			return v
		}
		elements[i] = withoutUndef(elements[i])
	}
	return llvm.ConstVector(elements)
}

// The second argument of each of these says whether some first argument gives poison.
var partialIntrinsics = []llvm.Intrinsic{
	llvm.IntrinsicNamed("llvm.ctlz"), llvm.IntrinsicNamed("llvm.cttz"), llvm.IntrinsicNamed("llvm.abs"),
}

func defineResult(b llvm.Builder, inst llvm.Value) {
	if infinitiesAllowed.Applies() {
		inst.AllowNonFinite()
	}
	switch op := inst.Opcode(); {
	case op == llvm.FPToSI && castsSaturate.Applies():
		inst.Replace(b.CallIntrinsic(analysis.SignedCast, inst.Type(), inst.Operand(0)))
	case op == llvm.FPToUI && castsSaturate.Applies():
		inst.Replace(b.CallIntrinsic(analysis.UnsignedCast, inst.Type(), inst.Operand(0)))
	case (op == llvm.Shl || op == llvm.LShr || op == llvm.AShr) && shiftsWrap.Applies():
		wrapOperand(b, inst, 1, inst.Type().Elem().Bits())
	case (op == llvm.ExtractElement || op == llvm.InsertElement) && indicesWrap.Applies():
		wrapOperand(b, inst, inst.NumOperands()-1, inst.Operand(0).Type().Len())
	case op == llvm.ShuffleVector && noPoisonOperands.Applies():
		fillShuffle(b, inst)
	case slices.Contains(partialIntrinsics, inst.Intrinsic()) && countsAreTotal.Applies():
		inst.SetOperand(1, b.Int(1).Zero())
	}
}

// wrapOperand takes an operand modulo a limit, unless it is known to be less.
func wrapOperand(b llvm.Builder, inst llvm.Value, i, limit int) {
	v := inst.Operand(i)
	zeros, _ := b.Block().Function().Module().KnownBits(v)
	if largest := ^zeros & (1<<v.Type().Elem().Bits() - 1); largest >= uint64(limit) {
		inst.SetOperand(i, b.Binary(llvm.URem, v, v.Type().Const(int64(limit))))
	}
}

// fillShuffle defines the elements that a shuffle leaves open, such as the fourth of a vector of three.
func fillShuffle(b llvm.Builder, shuffle llvm.Value) {
	n, open := shuffle.Operand(0).Type().Len(), false
	indices := make([]int, shuffle.Type().Len())
	for i := range indices {
		if indices[i] = shuffle.ShuffleIndex(i); indices[i] < 0 {
			indices[i], open = n, true // the second operand is zero unless it is used
		}
	}
	if open {
		shuffle.Replace(b.Shuffle(shuffle.Operand(0), shuffle.Operand(1), indices))
	}
}
