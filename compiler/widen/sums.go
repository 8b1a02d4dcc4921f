package widen

import (
	"math/bits"

	"trefoil/compiler/llvm"
)

var vectorSum = llvm.IntrinsicNamed("llvm.vector.reduce.add")

// isSumOfEachPart reports whether, at width 1, each part of a tile sums a source vector of its own.
func (w *widener) isSumOfEachPart(inst llvm.Value) bool {
	return inst.Intrinsic() == vectorSum && w.Shapes.Lanes == 1 && w.partsOf(w.Shapes.Of(inst)) > 1 &&
		bits.OnesCount(uint(inst.Operand(0).Type().Len())) == 1
}

// sumTogether adds neighbouring elements of two vectors at a time, so that no addition has idle lanes.
func (w *widener) sumTogether(sum llvm.Value) {
	n := sum.Operand(0).Type().Len()
	vectors := sequence(w.Shapes.Parts, func(part int) llvm.Value { return w.first(sum.Operand(0), part) })
	for each := n; each > 1; each /= 2 {
		vectors = sequence((len(vectors)+1)/2, func(i int) llvm.Value {
			halves := w.deinterleave([]llvm.Value{vectors[2*i], vectors[min(2*i+1, len(vectors)-1)]})
			return w.Add(halves[0], halves[1])
		})
	}
	for part := range w.Shapes.Parts {
		w.firsts[form{sum, part}] = w.Member(vectors[part/n], part%n)
	}
}
