package transform

import (
	"maps"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

const (
	longestDissolvedArray = 64   // scalars
	largestDissolvingCode = 2500 // instructions in the unrolled loops of one array
)

// MarkArrayLoops asks LLVM to unroll in full the loops that keep a short private array out of registers,
// if their counters alone make its indices. It reports whether there are any.
//
// It only gives hints, which LLVM follows where unrolling is legal and within the UnrollBudget.
func MarkArrayLoops(f llvm.Value) bool {
	g := analysis.NewGraphIfReducible(f)
	if len(g.Loops) == 0 {
		return false
	}
	roots, marked := analysis.FindRoots(g), counters{}
	for _, array := range f.Entry().Instructions() {
		if array.Opcode() != llvm.Alloca {
			continue
		}
		search := indexSearch{g, roots, counters{}, map[llvm.Value]bool{array: true}}
		if search.dissolves(array) && search.loops.size(g) <= largestDissolvingCode {
			// The loops of several arrays may nest.
			if maps.Copy(search.loops, marked); search.loops.size(g) <= 2*largestDissolvingCode {
				marked = search.loops
			}
		}
	}
	for l := range marked {
		markForFullUnrolling(l)
	}
	return len(marked) > 0
}

// counters holds the loops whose counters make indices.
type counters map[*analysis.Loop]bool

// size returns about how many instructions the loops become.
func (c counters) size(g *analysis.Graph) (total float64) {
	for _, n := range g.Nodes {
		copies := 1.0
		for l := n.Loop; l != nil; l = l.Parent {
			if c[l] {
				copies *= g.Trips(l)
			}
		}
		if copies > 1 {
			total += copies * float64(len(n.Instructions))
		}
	}
	return total
}

type indexSearch struct {
	*analysis.Graph
	roots analysis.Roots
	loops counters
	seen  map[llvm.Value]bool
}

func (s indexSearch) dissolves(array llvm.Value) bool {
	accesses, complete := s.roots.Accesses(array)
	m := s.Func.Module()
	for _, access := range accesses {
		scalar := analysis.AccessedType(access).Elem()
		if !analysis.IsPlain(access) || m.SizeOf(array.AllocatedType()) > longestDissolvedArray*m.SizeOf(scalar) ||
			!s.becomesConstant(analysis.Address(access)) {
			return false
		}
	}
	return complete
}

func (s indexSearch) becomesConstant(v llvm.Value) bool {
	if s.seen[v] || !v.IsInstruction() {
		return !v.IsParam()
	}
	s.seen[v] = true
	inputs := v.Operands()
	switch n := s.Node(v.Block()); {
	case v.Opcode() == llvm.Phi && n != nil && n == n.Loop.Header:
		test := n.Loop.Latch().Block.Condition()
		if test.IsNil() || hasBarrier(s.Graph, n.Loop) {
			return false
		}
		s.loops[n.Loop], inputs = true, append(inputs, test)
	case v.Opcode() == llvm.Load:
		if table := s.roots.Of(inputs[0]); table.IsNil() || !table.IsVariable() || !table.IsReadOnly() {
			return false
		}
	case v.Opcode() == llvm.Phi, v.Opcode() == llvm.Alloca, v.TouchesMemory():
		return false
	}
	for _, input := range inputs {
		if !s.becomesConstant(input) {
			return false
		}
	}
	return true
}

func hasBarrier(g *analysis.Graph, l *analysis.Loop) bool {
	for _, call := range callsOf(g.Func.Module().Function(analysis.Barrier)) {
		if n := g.Node(call.Block()); n != nil && l.Contains(n) {
			return true
		}
	}
	return false
}
