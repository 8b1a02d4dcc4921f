package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	spinsYield       legal.Condition = "barriers/yield: a work-item that spins lets the others of its group run"
	collectivesOrder legal.Condition = "waits/collective: work-items that yields have reordered enter a collective in order"
)

// YieldFlag is the offset, from the input Kept, of a word that says whether a work-item of the group has yielded.
const YieldFlag = 4

// A patience is how many iterations a work-item spins before the group's first yield, and before each later one.
type patience struct{ first, later int64 }

var (
	// Most waits are for another thread, and soon over. To yield then would only lose one's place in a queue.
	scalarPatience = patience{1 << 14, 64}
	// A lane that has taken a lock cannot go on before its neighbours have yielded.
	vectorPatience = patience{1, 1}
)

// OrderCollectives removes the marks at the starts of the collectives, unless work-items yield. That of a work-group
// collective then becomes a barrier: it counts on their arriving in order.
func (it *Item) OrderCollectives() {
	m := it.Func.Module()
	b := m.Context().NewBuilder()
	defer b.Dispose()
	for _, mark := range callsOf(m.Function(analysis.Collective)) {
		if it.Yields && collectivesOrder.Applies() {
			b.Before(mark).Call(m.Function(analysis.Barrier))
		}
		mark.Erase()
	}
	for _, mark := range callsOf(m.Function(analysis.SubGroupConverge)) {
		if !it.Yields {
			mark.Erase()
		}
	}
}

// addYields lets each loop that spins end its region after some iterations, and resume when the other work-items
// have had a turn. So a work-item can wait for any other of its group, also for one in its own vector.
func (it *Item) addYields(spinning []*analysis.Loop, lanes int, cuts boundaries) {
	b := it.Index.Context().NewBuilder()
	defer b.Dispose()
	limits := scalarPatience
	if lanes > 1 {
		limits = vectorPatience
	}
	for _, l := range slices.Backward(spinning) { // an outer loop's header may be an inner one's preheader
		if spinsYield.Applies() {
			cuts[it.addYield(b, l, limits)] = yieldBoundary
		}
	}
}

// addYield returns the block at which the loop resumes.
func (it *Item) addYield(b llvm.Builder, l *analysis.Loop, limits patience) llvm.Block {
	i32, header, preheader, backEdge := b.Int(32), l.Header.Block, l.Header.Preds[0].Block, l.Latch().Block.Terminator()
	flag := func() llvm.Value { return b.Offset(it.Param(Kept), b.Int(64).Const(YieldFlag)) }
	b.Before(preheader.Terminator())
	start := b.Select(b.Compare(llvm.EQ, b.Load(i32, flag()), i32.Zero()), i32.Const(limits.first), i32.Const(limits.later))

	body, yield, resume := header.AfterPhis().SplitBefore(), it.Func.AddBlock(""), it.Func.AddBlock("")
	header.Terminator().Erase()
	left := b.AtEnd(header).Phi(i32)
	fewer := b.Sub(left, i32.Const(1))
	b.CondBr(b.Compare(llvm.EQ, left, i32.Zero()), yield, body).Annotate("prof", b.BranchWeights(1, 100))
	b.AtEnd(yield).Store(i32.Const(1), flag())
	b.Fence() // or LLVM may take a masked load, which cannot be volatile, out of the loop over the regions
	b.Br(resume)
	b.AtEnd(resume).Br(body)

	next := b.Before(body.First()).Phi(i32)
	next.AddIncoming(fewer, header)
	next.AddIncoming(i32.Const(limits.later-1), resume)
	left.AddIncoming(start, preheader)
	left.AddIncoming(next, backEdge.Block())
	return resume
}
