package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const placesAreFree legal.Condition = "barriers/places: values that cross the same barrier have different places"

// places finds room in the frame for the values that cross barriers. Those that phis connect are one variable
// of the source. They share a place unless they cross the same barrier, and so need no copying between regions.
type places struct {
	frame   *Frame
	crosses map[llvm.Value][]*analysis.Node
	joined  map[llvm.Value]llvm.Value // a step toward the value that stands for a variable
	known   map[llvm.Value][]place    // of each variable
}

type place struct {
	offset int64
	size   uint64
	taken  map[*analysis.Node]bool // at these barriers
}

func findPlaces(g *analysis.Graph, frame *Frame, live map[*analysis.Node][]llvm.Value) *places {
	p := &places{frame, map[llvm.Value][]*analysis.Node{}, map[llvm.Value]llvm.Value{}, map[llvm.Value][]place{}}
	for start, values := range live {
		for _, v := range values {
			p.crosses[v] = append(p.crosses[v], start)
		}
	}
	for _, n := range g.Nodes {
		for _, phi := range n.Block.Phis() {
			for _, operand := range phi.Operands() {
				if one, other := p.variable(phi), p.variable(operand); operand.IsInstruction() && one != other {
					p.joined[one] = other
				}
			}
		}
	}
	return p
}

func (p *places) variable(v llvm.Value) llvm.Value {
	next, ok := p.joined[v]
	if !ok {
		return v
	}
	p.joined[v] = p.variable(next)
	return p.joined[v]
}

// reserve returns the offset of a value in the frame.
func (p *places) reserve(v llvm.Value, size uint64) int64 {
	variable := p.variable(v)
	i := slices.IndexFunc(p.known[variable], func(at place) bool {
		isTaken := func(start *analysis.Node) bool { return at.taken[start] }
		return at.size == size && !placesAreFree.Fails(slices.ContainsFunc(p.crosses[v], isTaken))
	})
	if i < 0 {
		i = len(p.known[variable])
		p.known[variable] = append(p.known[variable], place{p.frame.reserve(Extent{size, 1}), size, map[*analysis.Node]bool{}})
	}
	for _, start := range p.crosses[v] {
		p.known[variable][i].taken[start] = true
	}
	return p.known[variable][i].offset
}
