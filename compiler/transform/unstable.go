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
	aliasesRace   legal.Condition = "barriers/race-alias: also through another pointer"
)

// unstableLoads returns the loads that may find different values at one address, as the vectors of a group run
// a region one after another.
func (it *Item) unstableLoads(s analysis.Sharing, cuts boundaries) map[llvm.Value]bool {
	var observers []*analysis.Node
	writers := map[object][]*analysis.Node{}
	objectOf := func(p llvm.Value) object { return object{s.Roots.Of(p), s.Roots.SpaceOf(p)} }
	for n, inst := range s.Instructions() {
		if s.Roots.Observes(inst) || inst.CalleeName() == analysis.SubGroupBarrier {
			observers = append(observers, n)
		}
		if address := analysis.Address(inst); !address.IsNil() && isWrite(inst) {
			writers[objectOf(address)] = append(writers[objectOf(address)], n)
		}
	}
	acquired, isRacy := cuts.around(observers, false), map[object]func(*analysis.Node) bool{}
	unstable := map[llvm.Value]bool{}
	for n, inst := range s.Instructions() {
		if inst.Opcode() != llvm.Load || s.IsImmutable(s.Roots.Of(inst.Operand(0))) {
			continue
		}
		read := objectOf(inst.Operand(0))
		if isRacy[read] == nil {
			isRacy[read] = it.races(read, writers, cuts)
		}
		unstable[inst] = acquiredIsOwn.Fails(acquired[n]) || racyIsOwn.Fails(isRacy[read](n))
	}
	return unstable
}

// An object is what is known of where a pointer leads. Its root may be nil.
type object struct {
	root  llvm.Value
	space int
}

// races returns a test of whether a store of another work-item may come between the reads of an object in a block.
func (it *Item) races(read object, writers map[object][]*analysis.Node, cuts boundaries) func(*analysis.Node) bool {
	var nodes []*analysis.Node
	for written, blocks := range writers {
		if it.mayShare(read, written) {
			nodes = append(nodes, blocks...)
		}
	}
	if read.space != analysis.LocalSpace { // other groups pass no barrier of this one
		return func(*analysis.Node) bool { return len(nodes) > 0 }
	}
	near := cuts.around(nodes, true)
	return func(n *analysis.Node) bool { return near[n] }
}

// mayShare reports whether what is read as x may be written as y, by another work-item. That takes a race, which is
// not looked for behind an argument that is declared const.
func (it *Item) mayShare(x, y object) bool {
	arg := it.argumentOf(x.root)
	switch {
	case x.space == analysis.PrivateSpace || y.space == analysis.PrivateSpace:
		return false
	case x == y:
		return true
	case !aliasesRace.Applies(), arg != nil && arg.Const:
		return false
	case x.space != y.space && x.space != analysis.GenericSpace && y.space != analysis.GenericSpace:
		return false
	}
	return x.root.IsNil() || y.root.IsNil() || x.space != analysis.LocalSpace && x.root.IsParam() && y.root.IsParam() && !it.Variant.NoAlias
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
