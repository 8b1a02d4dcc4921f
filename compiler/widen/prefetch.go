package widen

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

const (
	prefetchedIterations = 8
	longestFollowedStep  = 1024 // bytes; the CPU's own prefetcher gives up on steps that cross pages too often
)

// prefetch asks for the memory that a dense load will want some iterations later, in a loop where each
// work-item's own counter takes long steps, as in a grid-stride loop.
func (x transfer) prefetch(first llvm.Value, stride int64) {
	step, found := x.longStep()
	if !found || stride < 0 {
		return
	}
	bytes := x.i64(step.Constant)
	for term, factor := range step.Terms {
		bytes = x.Add(bytes, x.Binary(llvm.Mul, x.Resize(x.first(term, 0), x.Int(64), true), x.i64(factor)))
	}
	x.prefetchLines(x.Offset(first, x.Binary(llvm.Mul, bytes, x.i64(prefetchedIterations))), stride*int64(x.Shapes.Lanes), firstCache)
}

// LLVM's numbers for the cache that a prefetch fills.
const firstCache, secondCache = 3, 2

func (x transfer) prefetchLines(first llvm.Value, bytes int64, cache int) {
	first = x.Freeze(first)
	for at := int64(0); at < bytes; at += cacheLine {
		const read, data = 0, 1
		x.Intrinsic("llvm.prefetch", x.Void(), x.Offset(first, x.i64(at)), x.i32(read), x.i32(cache), x.i32(data))
	}
}

// waitAfterJump returns the cycles that so many bytes take to arrive after a long step. A few lines take as long as one.
func waitAfterJump(bytes float64) float64 {
	const fewLines = 8
	if bytes == 0 {
		return 0
	}
	return lineCycles * max(bytes/cacheLine, fewLines)
}

// jumps reports whether neighbouring work-items read side by side, and take long steps together.
func (x transfer) jumps() bool {
	if x.pattern(false) != dense || x.Shapes.Of(x.address).Lanes.Stride <= 0 {
		return false
	}
	_, found := x.longStep()
	return found
}

// longStep returns the step of a load from a buffer, if the CPU's own prefetcher would not follow it.
func (x transfer) longStep() (analysis.Linear, bool) {
	if x.isStore() || x.memory.Unshared {
		return analysis.Linear{}, false
	}
	step, found := x.ownStep()
	return step, found && (len(step.Terms) > 0 || max(step.Constant, -step.Constant) > longestFollowedStep)
}

// ownStep returns the bytes by which the address moves in each iteration, if it follows one counter that
// starts elsewhere in each work-item and moves alike in all. The step has at most one term.
func (x transfer) ownStep() (analysis.Linear, bool) {
	step, counters, steady := x.Shapes.Advance(x.Shapes.Node(x.inst.Block()).Loop, x.address)
	found := steady && len(counters) == 1 && len(step.Terms) <= 1 &&
		counters[0].Type().IsInt() && !x.Shapes.Of(counters[0]).Lanes.Uniform()
	for term := range step.Terms {
		found = found && x.Shapes.Of(term).Uniform()
	}
	return step, found
}
