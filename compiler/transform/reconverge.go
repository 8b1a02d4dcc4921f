package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	lanesReconverge legal.Condition = "barriers/reconverge: lanes that yields have parted meet before a sub-group function"
	iterationsMeet  legal.Condition = "barriers/iterations: and none starts the next iteration of a loop around one alone"
	holdersGoOn     legal.Condition = "barriers/holder: a lane that holds a lock waits only where all lanes must take part"
	wholeIsAwaited  legal.Condition = "barriers/whole: but there it does wait"
)

// addReconvergence starts a region before the sub-group functions that a work-item may reach after a yield, and at
// the end of each loop around them.
func addReconvergence(g *analysis.Graph, cuts boundaries) {
	yields := slices.DeleteFunc(slices.Clone(g.Nodes), func(n *analysis.Node) bool { return cuts[n.Block] != yieldBoundary })
	parted, locked := cuts.around(yields, false), map[llvm.Value]bool{}
	for _, n := range yields {
		markCriticalSection(g, n.Loop, locked)
	}
	waitsForLanes := func(inst llvm.Value) bool {
		mustWait := wholeIsAwaited.Fails(inst.CalleeName() == analysis.SubGroupConverge)
		return analysis.IsSubGroupPrimitive(inst) && (mustWait || !holdersGoOn.Fails(locked[inst]))
	}
	var points []llvm.Value
	for _, n := range g.Nodes {
		first := slices.IndexFunc(n.Instructions, waitsForLanes)
		if !parted[n] || first < 0 || !lanesReconverge.Applies() {
			continue
		}
		points = append(points, n.Instructions[first])
		for l := n.Loop; l != g.Top && iterationsMeet.Applies(); l = l.Parent {
			if end := l.Latch().Block.Terminator(); parted[l.Latch()] && !slices.Contains(points, end) {
				points = append(points, end)
			}
		}
	}
	for _, point := range points {
		cuts[point.SplitBefore()] = subGroupBoundary
	}
}

// markCriticalSection marks the instructions between a loop that takes a lock and the writes that release it. The
// lanes that are still in the loop cannot get there first.
func markCriticalSection(g *analysis.Graph, l *analysis.Loop, locked map[llvm.Value]bool) {
	lock := lockOf(l)
	if lock.IsNil() {
		return
	}
	releases := func(inst llvm.Value) bool { return analysis.Address(inst) == lock && isWrite(inst) && !inst.IsUsed() }
	isOutside := func(n *analysis.Node) bool { return l.Contains(n) || !l.Header.Dominates(n) }
	var section []llvm.Value
	released := false
	reachable([]*analysis.Node{l.Header}, func(n *analysis.Node) []*analysis.Node {
		if l.Contains(n) {
			return n.Succs
		}
		if isOutside(n) {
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
	for _, step := range l.Steps {
		for _, inst := range step.Node.Instructions {
			if analysis.Address(inst).IsNil() || analysis.IsPlain(inst) || !inst.IsUsed() {
				continue
			}
			if isWrite(inst) || slices.ContainsFunc(inst.Users(), func(test llvm.Value) bool {
				return slices.ContainsFunc(test.Operands(), isTicket)
			}) {
				return analysis.Address(inst)
			}
		}
	}
	return llvm.Value{}
}
