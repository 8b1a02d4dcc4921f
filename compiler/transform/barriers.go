package transform

import (
	"math"
	"slices"
	"sync"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// Done is the number of the region that follows the end of the kernel.
const Done = math.MaxInt32

// Region is what a work-item does from one barrier, or from its start, to the next. Its function has the
// parameters of the item's. It leaves the number of the region that follows in the first Slot.
type Region struct {
	Func   llvm.Value
	Next   []int  // the regions that may follow
	Writes []Slot // of Keeping
}

// Regions is a kernel, cut at its barriers.
type Regions struct {
	List     []Region
	KeptSize uint64
	// Staggered says that work-items may wait at different barriers, or end while others go on. Each
	// then remembers its next region, and the group takes the lowest of them.
	Staggered bool
}

type splitting struct {
	Regions
	*analysis.Graph
	places *places
	shapes *analysis.Shapes

	starts    []*analysis.Node // of each region
	numbers   map[*analysis.Node]int
	live      map[*analysis.Node][]llvm.Value
	survivors map[llvm.Value]*survivor
	costs     map[llvm.Value]int
	resume    int64 // where in the frame a staggered work-item remembers its next region
}

// SplitAtBarriers cuts the item into regions. The parts of the block stand for all vectors of a group.
func (it *Item) SplitAtBarriers(group analysis.Block, frame *Frame) Regions {
	barriers := callsOf(it.Func.Module().Function(analysis.Barrier))
	if len(barriers) == 0 {
		return Regions{List: []Region{{Func: it.Func, Next: []int{Done}}}}
	}
	resumes := map[llvm.Block]bool{}
	for _, barrier := range barriers {
		resumes[barrier.SplitBefore()] = true
		barrier.Erase()
	}
	cutAfterLoops(analysis.NewGraph(it.Func), group, resumes)
	if len(barriers) > mostSharingRegions {
		cutSharedBlocks(analysis.FindShapes(analysis.NewGraph(it.Func), group), resumes)
	}
	g := analysis.NewGraph(it.Func)
	s := &splitting{
		Regions: Regions{KeptSize: 4}, Graph: g, shapes: analysis.FindShapes(g, group),
		starts: []*analysis.Node{g.Nodes[0]}, numbers: map[*analysis.Node]int{},
		survivors: map[llvm.Value]*survivor{}, costs: map[llvm.Value]int{},
	}
	s.number(g.Top, resumes)
	s.live = liveValues(g, s.starts)
	s.places = findPlaces(g, frame, s.live)
	if s.Staggered = slices.ContainsFunc(s.starts, s.shapes.IsPartial); s.Staggered {
		s.resume = frame.reserve(Extent{4, 4})
	}
	for number := range s.starts {
		s.List = append(s.List, s.extract(number))
	}
	return s.Regions
}

// cutAfterLoops starts a new region after each loop with a barrier, if the work-items leave it together and
// with results of their own. The loop's regions then need not restore what only the rest of the kernel reads.
func cutAfterLoops(g *analysis.Graph, group analysis.Block, resumes map[llvm.Block]bool) {
	shapes := sync.OnceValue(func() *analysis.Shapes { return analysis.FindShapes(g, group) })
	var cuts []*analysis.Node
	for _, l := range g.Loops {
		if len(l.Exits) != 1 || !slices.ContainsFunc(l.Steps, func(s *analysis.Step) bool { return resumes[s.Node.Block] }) {
			continue
		}
		n := l.Exits[0]
		hasResults := slices.ContainsFunc(n.Block.Phis(), func(phi llvm.Value) bool { return !shapes().Of(phi).Uniform() })
		for len(n.Succs) == 1 && n.Block.AfterPhis() == n.Block.Terminator() && n.Succs[0].Index > n.Index {
			n = n.Succs[0]
		}
		if hasResults && !resumes[n.Block] && n.Loop == l.Parent && !shapes().IsPartial(n) && !slices.Contains(cuts, n) {
			cuts = append(cuts, n)
		}
	}
	for _, n := range cuts {
		resumes[n.Block.AfterPhis().SplitBefore()] = true
	}
}

const mostSharingRegions = 4

// cutSharedBlocks starts a new region at a block that too many would each have a copy of, as after a run
// of conditional barriers. It is one at which the work-items can wait for each other without harm.
func cutSharedBlocks(s *analysis.Shapes, resumes map[llvm.Block]bool) {
	sharing := make([][]*analysis.Node, len(s.Nodes))
	for _, n := range s.Nodes {
		var starts []*analysis.Node
		for _, pred := range n.Preds {
			for _, start := range sharing[pred.Index] {
				if len(starts) <= mostSharingRegions && !slices.Contains(starts, start) {
					starts = append(starts, start)
				}
			}
		}
		if len(starts) > mostSharingRegions && !resumes[n.Block] && (n.Loop == s.Top || !s.IsPartial(n)) {
			resumes[n.Block.AfterPhis().SplitBefore()], starts = true, nil
		}
		if starts == nil || resumes[n.Block] {
			starts = []*analysis.Node{n}
		}
		sharing[n.Index] = starts
	}
}

// number puts the barriers of a loop before those that follow it, so that work-items which have left
// the loop wait for the others.
func (s *splitting) number(l *analysis.Loop, resumes map[llvm.Block]bool) {
	for _, step := range l.Steps {
		if step.Inner != nil {
			s.number(step.Inner, resumes)
		} else if resumes[step.Node.Block] {
			s.numbers[step.Node] = len(s.starts)
			s.starts = append(s.starts, step.Node)
		}
	}
}

// body returns the blocks that can be reached from one without passing a barrier.
func (s *splitting) body(start *analysis.Node) []*analysis.Node {
	nodes, seen := []*analysis.Node{start}, map[*analysis.Node]bool{start: true}
	for i := 0; i < len(nodes); i++ {
		for _, succ := range nodes[i].Succs {
			if s.numbers[succ] == 0 && !seen[succ] {
				nodes, seen[succ] = append(nodes, succ), true
			}
		}
	}
	return nodes
}
