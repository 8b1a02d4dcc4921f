package transform

import (
	"maps"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	acquiredIsOwn legal.Condition = "barriers/acquire: what is read after an acquire, as under a lock, is not uniform in the group"
	racyIsOwn     legal.Condition = "barriers/race: nor is what another work-item may store meanwhile"
)

// unstableLoads returns the loads that may find different values at one address, as the vectors of a group run
// a region one after another.
func unstableLoads(s analysis.Sharing, cuts boundaries) map[llvm.Value]bool {
	var observers []*analysis.Node
	writers := map[llvm.Value][]*analysis.Node{}
	for n, inst := range s.Instructions() {
		if s.Roots.Observes(inst) || inst.CalleeName() == analysis.SubGroupBarrier {
			observers = append(observers, n)
		}
		if address := analysis.Address(inst); !address.IsNil() && isWrite(inst) && s.Roots.SpaceOf(address) != analysis.PrivateSpace {
			writers[s.Roots.Of(address)] = append(writers[s.Roots.Of(address)], n)
		}
	}
	acquired, nearWrite := cuts.around(observers, false), map[llvm.Value]map[*analysis.Node]bool{}
	isRacy := func(n *analysis.Node, address llvm.Value) bool {
		root := s.Roots.Of(address)
		if root.IsNil() || writers[root] == nil || s.Roots.SpaceOf(address) != analysis.LocalSpace {
			return !root.IsNil() && writers[root] != nil // other groups pass no barrier of this one
		}
		if nearWrite[root] == nil {
			nearWrite[root] = cuts.around(writers[root], true)
		}
		return nearWrite[root][n]
	}
	unstable := map[llvm.Value]bool{}
	for n, inst := range s.Instructions() {
		if inst.Opcode() == llvm.Load && !s.IsImmutable(s.Roots.Of(inst.Operand(0))) {
			unstable[inst] = acquiredIsOwn.Fails(acquired[n]) || racyIsOwn.Fails(isRacy(n, inst.Operand(0)))
		}
	}
	return unstable
}

// around returns some blocks with those that follow them before a barrier, and if asked those that precede them.
func (cuts boundaries) around(nodes []*analysis.Node, backwardToo bool) map[*analysis.Node]bool {
	isBarrier := func(n *analysis.Node) bool { return cuts[n.Block] == groupBoundary }
	found := reachable(nodes, func(n *analysis.Node) []*analysis.Node {
		return slices.DeleteFunc(slices.Clone(n.Succs), isBarrier)
	})
	if backwardToo {
		maps.Copy(found, reachable(nodes, func(n *analysis.Node) []*analysis.Node {
			if isBarrier(n) {
				return nil
			}
			return n.Preds
		}))
	}
	for _, n := range nodes {
		found[n] = true
	}
	return found
}
