package analysis

import (
	"slices"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	exitTestsProved    legal.Condition = "waits/exit-test: no test that ends the loop depends on what others write"
	exitPathsProved    legal.Condition = "waits/exit-path: nor does a branch on the way to such a test"
	joinsProved        legal.Condition = "waits/joins: nor a branch that decides a value in such a test"
	innerTripsProved   legal.Condition = "waits/inner-loop: nor the trip count of an inner loop that computes one"
	memoryProved       legal.Condition = "waits/memory: nor anything that the test reads from memory that can change"
	votesProved        legal.Condition = "waits/ballot: nor the set of lanes that take part in a vote"
	fencesSynchronize  legal.Condition = "waits/fence: a loop with a fence may poll with plain loads"
	callsSynchronize   legal.Condition = "waits/call: a built-in that stays a call, as for pipes, may see what others write"
	barrierInEveryTrip legal.Condition = "waits/barrier: only a barrier in every iteration lets the others run"
)

// Sharing knows through which instructions the work-items of a function can see each other's progress.
type Sharing struct {
	*Graph
	Roots Roots
	// IsImmutable reports whether nothing writes to an object during the launch.
	IsImmutable func(root llvm.Value) bool
}

// Observes reports whether an instruction may tell a work-item what another has done since the last barrier.
// A plain load can do so only in a race, unless such an instruction, or a fence, precedes it.
func (r Roots) Observes(inst llvm.Value) bool {
	if address := Address(inst); !address.IsNil() {
		return !IsPlain(inst) && inst.IsUsed() && r.SpaceOf(address) != PrivateSpace
	}
	return inst.Opcode() == llvm.Call && inst.IsUsed() && callsSynchronize.Fails(HasAtomics(inst.Callee()))
}

// Synchronizes reports whether an instruction observes, or is a fence.
func (r Roots) Synchronizes(inst llvm.Value) bool {
	return r.Observes(inst) || fencesSynchronize.Fails(inst.Opcode() == llvm.Fence)
}

// HasAtomics reports whether a function, or one that it calls, has an atomic or volatile access.
func HasAtomics(f llvm.Value) bool {
	return f.IsFunction() && slices.ContainsFunc(f.Instructions(), func(inst llvm.Value) bool {
		return !Address(inst).IsNil() && !IsPlain(inst) || inst.Opcode() == llvm.Call && HasAtomics(inst.Callee())
	})
}

// Waits sorts the loops that are not proved to end whatever other work-items do. Outer loops come first.
type Waits struct {
	Retrying  []*Loop // repeat a compare-exchange, and go on only because another has succeeded
	AtBarrier []*Loop // may wait, but let their own group run in each iteration
	Spinning  []*Loop // may wait for any work-item
	// AcrossGroups says that one of the last two kinds synchronizes through more than local memory.
	AcrossGroups bool
}

// FindWaits studies a function whose loops have one latch.
func (s Sharing) FindWaits() (w Waits) {
	synchronizing, beyondGroup := map[*Loop]bool{}, map[*Loop]bool{}
	for n, inst := range s.Instructions() {
		if !s.Roots.Synchronizes(inst) {
			continue
		}
		isLocal := !Address(inst).IsNil() && s.Roots.SpaceOf(Address(inst)) == LocalSpace
		for l := n.Loop; l != nil; l = l.Parent {
			synchronizing[l], beyondGroup[l] = true, beyondGroup[l] || !isLocal
		}
	}
	for _, l := range s.Loops {
		switch {
		case !synchronizing[l], (independence{s, l, map[llvm.Value]bool{}}).ofExits(l):
		case s.isRetryLoop(l):
			w.Retrying = append(w.Retrying, l)
		case s.passesBarrier(l):
			w.AtBarrier = append(w.AtBarrier, l)
		default:
			w.Spinning = append(w.Spinning, l)
		}
	}
	w.AcrossGroups = slices.ContainsFunc(slices.Concat(w.AtBarrier, w.Spinning), func(l *Loop) bool { return beyondGroup[l] })
	return w
}

func (s Sharing) passesBarrier(l *Loop) bool {
	isBarrier := func(inst llvm.Value) bool { return inst.CalleeName() == Barrier }
	return slices.ContainsFunc(s.Nodes, func(n *Node) bool {
		return l.Contains(n) && barrierInEveryTrip.Holds(n.Dominates(l.Latch())) && slices.ContainsFunc(n.Instructions, isBarrier)
	})
}

// An independence proves that values in a loop that synchronizes do not depend on what others do meanwhile.
type independence struct {
	Sharing
	loop *Loop
	seen map[llvm.Value]bool
}

// ofExits proves it of the iteration in which a loop, or one inside it, ends.
func (p independence) ofExits(l *Loop) bool {
	runsInEveryTrip := func(n *Node) bool { return n.Dominates(l.Latch()) }
	for _, n := range p.Nodes {
		if !l.Contains(n) || !slices.ContainsFunc(n.Succs, func(succ *Node) bool { return !l.Contains(succ) }) {
			continue
		}
		if !exitTestsProved.Holds(p.of(n.Block.Condition())) ||
			!runsInEveryTrip(n) && !exitPathsProved.Holds(p.ofAll(conditionsBefore(n, runsInEveryTrip))) {
			return false
		}
	}
	return true
}

func (p independence) ofAll(values []llvm.Value) bool {
	return !slices.ContainsFunc(values, func(v llvm.Value) bool { return !p.of(v) })
}

func (p independence) of(v llvm.Value) bool {
	if p.seen[v] || !v.IsInstruction() || !p.loop.Contains(p.Node(v.Block())) {
		return true
	}
	p.seen[v] = true
	switch n := p.Node(v.Block()); {
	case p.Roots.Observes(v), votesProved.Fails(v.CalleeName() == SubGroupBallot), memoryProved.Fails(p.readsMutable(v)):
		return false
	case v.Opcode() != llvm.Phi, n == p.loop.Header:
	case n == n.Loop.Header:
		if !innerTripsProved.Holds(p.ofExits(n.Loop)) {
			return false
		}
	case len(n.Preds) > 1:
		if !joinsProved.Holds(p.ofAll(conditionsBefore(n, func(other *Node) bool { return other == n.Idom }))) {
			return false
		}
	}
	return p.ofAll(v.Operands())
}

func (p independence) readsMutable(inst llvm.Value) bool {
	if inst.Opcode() == llvm.Load {
		return !p.IsImmutable(p.Roots.Of(inst.Operand(0)))
	}
	return inst.TouchesMemory() && inst.CalleeName() != SubGroupShuffle
}

// conditionsBefore returns the conditions of the branches that lead to a block, from the nearest of some others on.
func conditionsBefore(end *Node, isStart func(*Node) bool) (conditions []llvm.Value) {
	seen := map[*Node]bool{}
	for work := slices.Clone(end.Preds); len(work) > 0; work = work[1:] {
		n := work[0]
		if seen[n] {
			continue
		}
		seen[n] = true
		if condition := n.Block.Condition(); !condition.IsNil() {
			conditions = append(conditions, condition)
		}
		if !isStart(n) {
			work = append(work, n.Preds...)
		}
	}
	return conditions
}
