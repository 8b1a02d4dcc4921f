package widen

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// What the core's guesses cost where a work-item's data decides its way.
const (
	mispredictCycles = 14.0
	missCycles       = 20.0 // a chain of loads seldom stays in the first cache
	coinFlipCycles   = 12.0 // half of the time, a load and a misprediction
)

// mispredictions returns the cycles that one work-item alone would lose at a divergent branch of a loop.
func (w *widener) mispredictions(l *analysis.Loop, step *analysis.Step, share float64) float64 {
	switch {
	case step.Inner == nil && w.isCoinFlip(l, step.Node.Block.Condition()):
		return coinFlipCycles
	case l.IsLeftAt(step):
		return 0 // it is counted once for the loop
	}
	return mispredictCycles / 8 * share
}

// isCoinFlip reports whether a test orders a work-item's own data. In a divergent loop, where most such tests
// pick out rare cases, the loop must also have chosen the datum, as in a merge or a heap.
func (w *widener) isCoinFlip(l *analysis.Loop, test llvm.Value) bool {
	if test.IsNil() || test.Opcode() != llvm.FCmp && test.Opcode() != llvm.ICmp || test.Predicate() == llvm.EQ || test.Predicate() == llvm.NE {
		return false
	}
	return slices.ContainsFunc(test.Operands(), func(v llvm.Value) bool {
		if v.Opcode().IsCast() {
			v = v.Operand(0)
		}
		return v.Opcode() == llvm.Load && w.isIn(l, v) && !w.Shapes.Of(v).Uniform() && (!w.Shapes.IsDivergent(l) || w.wanders(l, v.Operand(0)))
	})
}

// wanders reports whether a loop computes an address, but not by equal steps.
func (w *widener) wanders(l *analysis.Loop, address llvm.Value) bool {
	for term := range analysis.Decompose(w.module, address, true).Terms {
		if term.Opcode() == llvm.Load && w.isIn(l, term) {
			return false
		}
	}
	_, _, steady := w.Shapes.Advance(l, address)
	return !steady
}

// isChased reports whether a load follows a link that the work-item has read from the same buffer.
func (x transfer) isChased() bool {
	const mostSteps = 24
	root := x.Shapes.Roots.Of(x.address)
	if x.isStore() || x.memory.Unshared || root.IsNil() || !root.IsParam() {
		return false
	}
	for steps, open := 0, []llvm.Value{x.address}; len(open) > 0 && steps < mostSteps; open = open[1:] {
		switch v := open[0]; {
		case !v.IsInstruction() || x.Shapes.Of(v).Uniform():
		case v.Opcode() != llvm.Load:
			steps, open = steps+1, append(open, v.Operands()...)
		case x.Shapes.Roots.Of(v.Operand(0)) == root:
			return true
		}
	}
	return false
}

// storeStall returns what one work-item alone loses on a store to a place that differs from its neighbour's at will.
func (x transfer) storeStall() float64 {
	switch {
	case x.Shapes.Lanes > 1 || !x.isStore() || x.Shapes.Of(x.address).Parts.Kind != analysis.Varying || x.memory.Unshared:
		return 0
	case x.Shapes.IsOnStack(x.address):
		return 2 // the loads that follow wait to learn whether they read it
	}
	return 0.5 // it takes a line of the cache for itself
}
