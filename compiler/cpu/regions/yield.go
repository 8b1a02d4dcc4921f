package regions

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const spinsYield legal.Condition = "barriers/yield: a spinning work-item lets the others of its group run"

// YieldFlag is the offset, in the uniform slots, of a word that says whether a work-item of the group has yielded.
const YieldFlag = 4

// spinLimits holds how many iterations a work-item spins before the group's first yield, and before each later one.
type spinLimits struct{ first, later int64 }

// addYields lets each loop that spins end its region after some iterations, and resume when the other work-items
// have had a turn. So a work-item can wait for any other of its group, also for one in its own vector.
func addYields(fn *workitem.Function, spinning []*analysis.Loop, lanes int, cuts boundaries) {
	b := fn.Index.Context().NewBuilder()
	limits := spinLimits{fn.Target.FirstSpins, fn.Target.LaterSpins}
	if lanes > 1 {
		limits = spinLimits{1, 1} // a lane that has taken a lock cannot go on before its neighbours have yielded
	}
	for _, l := range slices.Backward(spinning) { // an outer loop's header may be an inner one's preheader
		if spinsYield.Applies() {
			cuts[addYield(fn, b, l, limits)] = yieldBoundary
		}
	}
}

// addYield returns the block at which the loop resumes.
func addYield(fn *workitem.Function, b llvm.Builder, l *analysis.Loop, limits spinLimits) llvm.Block {
	header, preheader, backEdge := l.Header.Block, l.Header.Preds[0].Block, l.Latch().Block.Terminator()
	i32 := b.Int(32)
	flag := func() llvm.Value { return b.Offset(fn.Param(workitem.UniformIn), b.Int(64).Const(YieldFlag)) }
	b.Before(preheader.Terminator())
	isFirst := b.Compare(llvm.EQ, b.Load(i32, flag()), i32.Zero())
	start := b.Select(isFirst, i32.Const(limits.first), i32.Const(limits.later))

	body, yield, resume := header.AfterPhis().SplitBefore(), fn.Func.AddBlock(""), fn.Func.AddBlock("")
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

const (
	lanesReconverge   legal.Condition = "barriers/reconverge: after a yield, lanes meet before a sub-group call"
	iterationsMeet    legal.Condition = "barriers/iterations: lanes also meet at the end of a loop around the call"
	holdersDoNotWait  legal.Condition = "barriers/holder: a lane that holds a lock does not wait for others"
	fullSubGroupWaits legal.Condition = "barriers/whole: any lane waits at a call that needs all lanes"
)

// addReconvergence starts a region before the sub-group functions that a work-item may reach after a yield, and at
// the end of each loop around them.
func addReconvergence(g *analysis.Graph, cuts boundaries) {
	yields := analysis.Filter(g.Nodes, func(n *analysis.Node) bool { return cuts[n.Block] == yieldBoundary })
	diverged, locked := cuts.after(yields), map[llvm.Value]bool{}
	for _, n := range yields {
		markCriticalSection(n.Loop, locked)
	}
	waitsForLanes := func(inst llvm.Value) bool {
		mustWait := fullSubGroupWaits.Fails(inst.CalleeName() == analysis.SubGroupConverge)
		return analysis.IsSubGroupPrimitive(inst) && (mustWait || !holdersDoNotWait.Fails(locked[inst]))
	}
	var points []llvm.Value
	for _, n := range g.Nodes {
		first := slices.IndexFunc(n.Instructions, waitsForLanes)
		if !diverged[n] || first < 0 || !lanesReconverge.Applies() {
			continue
		}
		points = append(points, n.Instructions[first])
		for l := n.Loop; l != g.Top && iterationsMeet.Applies(); l = l.Parent {
			if end := l.Latch().Block.Terminator(); diverged[l.Latch()] && !slices.Contains(points, end) {
				points = append(points, end)
			}
		}
	}
	for _, point := range points {
		cuts[point.SplitBefore()] = subGroupBoundary
	}
}

// markCriticalSection marks the instructions between a loop that takes a lock and the writes that release it. A
// lane must not wait there for the lanes that are still in the loop, since they wait for the lock.
func markCriticalSection(l *analysis.Loop, locked map[llvm.Value]bool) {
	lock := lockOf(l)
	if lock.IsNil() {
		return
	}
	releases := func(inst llvm.Value) bool {
		return analysis.Address(inst) == lock && analysis.IsWrite(inst) && !inst.IsUsed()
	}
	var section []llvm.Value
	released := false
	analysis.ClosureSet(l.Exits, func(n *analysis.Node) []*analysis.Node {
		if l.Contains(n) || !l.Header.Dominates(n) {
			return nil
		}
		if end := slices.IndexFunc(n.Instructions, releases); end >= 0 {
			section, released = append(section, n.Instructions[:end]...), true
			return nil
		}
		section = append(section, n.Instructions...)
		return n.Succs
	})
	for _, inst := range section {
		locked[inst] = locked[inst] || released
	}
}

// lockOf returns the address at which a loop tests and sets, or waits for its ticket, or nil.
func lockOf(l *analysis.Loop) llvm.Value {
	isTicket := func(v llvm.Value) bool { return v.Opcode() == llvm.AtomicRMW }
	testsTicket := func(test llvm.Value) bool { return slices.ContainsFunc(test.Operands(), isTicket) }
	for _, inst := range l.Instructions() {
		polls := !analysis.Address(inst).IsNil() && !analysis.IsPlain(inst) && inst.IsUsed()
		if polls && (analysis.IsWrite(inst) || slices.ContainsFunc(inst.Users(), testsTicket)) {
			return analysis.Address(inst)
		}
	}
	return llvm.Value{}
}
