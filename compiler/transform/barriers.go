package transform

import (
	"math"
	"slices"
	"sync"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	divergentAreStaggered legal.Condition = "barriers/staggered: the group has one next region only if all reach each barrier"
	cutsKeepOrder         legal.Condition = "barriers/cut-order: no added boundary parts the work-items of a collective or a sub-group"
	cutsStayOutOfLoops    legal.Condition = "barriers/cut-loop: nor lets some start the next iteration of a loop before the others"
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
	// Regions 1 to Resumable start at no barrier. They take turns for as long as any work-item is at one of them.
	Resumable int
}

type splitting struct {
	Regions
	*analysis.Graph
	places *places
	shapes *analysis.Shapes

	cuts      boundaries
	starts    []*analysis.Node // of each region
	numbers   map[*analysis.Node]int
	live      map[*analysis.Node][]llvm.Value
	survivors map[llvm.Value]*survivor
	costs     map[llvm.Value]int
	resume    int64 // where in the frame a staggered work-item remembers its next region
}

// A boundary says what a work-item waits for at the start of a region.
type boundary int

const (
	yieldBoundary    boundary = iota + 1 // its next turn
	subGroupBoundary                     // the other lanes of its vector
	groupBoundary                        // all other work-items
)

// boundaries holds the blocks that start regions.
type boundaries map[llvm.Block]boundary

// SplitAtBarriers cuts the item into regions. The parts of the block stand for all vectors of a group.
func (it *Item) SplitAtBarriers(group analysis.Block, frame *Frame) Regions {
	cuts := boundaries{}
	if it.Yields {
		it.addYields(it.Sharing(analysis.NewGraph(it.Func)).FindWaits().Spinning, frame.Lanes, cuts)
	}
	yields := len(cuts) > 0
	for _, barrier := range callsOf(it.Func.Module().Function(analysis.Barrier)) {
		cuts[barrier.SplitBefore()] = groupBoundary
		barrier.Erase()
	}
	if len(cuts) == 0 {
		return Regions{List: []Region{{Func: it.Func, Next: []int{Done}}}}
	}
	group.Unstable = it.unstableLoads(it.Sharing(analysis.NewGraph(it.Func)), cuts)
	it.addBoundaries(group, cuts, yields)
	g := analysis.NewGraph(it.Func)
	s := &splitting{
		Regions: Regions{KeptSize: YieldFlag + 4}, Graph: g, shapes: analysis.FindShapes(g, group), cuts: cuts,
		starts: []*analysis.Node{g.Nodes[0]}, numbers: map[*analysis.Node]int{},
		survivors: map[llvm.Value]*survivor{}, costs: map[llvm.Value]int{},
	}
	s.number(g.Top, yieldBoundary)
	s.number(g.Top, subGroupBoundary)
	s.Resumable = len(s.starts) - 1
	s.number(g.Top, groupBoundary)
	s.live = liveValues(g, s.starts)
	s.places = findPlaces(g, frame, s.live)
	if s.Staggered = yields || divergentAreStaggered.Fails(slices.ContainsFunc(s.starts, s.shapes.IsPartial)); s.Staggered {
		s.resume = frame.reserve(Extent{4, 4})
	}
	for number := range s.starts {
		s.List = append(s.List, s.extract(number))
	}
	return s.Regions
}

// addBoundaries adds those that no barrier or yield of the source asks for.
func (it *Item) addBoundaries(group analysis.Block, cuts boundaries, yields bool) {
	given, kind := len(cuts), groupBoundary
	if yields {
		kind = yieldBoundary
		addReconvergence(analysis.NewGraph(it.Func), cuts)
	} else {
		cutAfterLoops(analysis.NewGraph(it.Func), group, cuts)
	}
	if given > mostSharingRegions {
		cutSharedBlocks(analysis.FindShapes(analysis.NewGraph(it.Func), group), cuts, kind, it.IsOrdered())
	}
}

// cutAfterLoops starts a new region after each loop with a barrier, if the work-items leave it together and
// with results of their own. The loop's regions then need not restore what only the rest of the kernel reads.
func cutAfterLoops(g *analysis.Graph, group analysis.Block, cuts boundaries) {
	shapes := sync.OnceValue(func() *analysis.Shapes { return analysis.FindShapes(g, group) })
	var starts []*analysis.Node
	for _, l := range g.Loops {
		if len(l.Exits) != 1 || !slices.ContainsFunc(l.Steps, func(s *analysis.Step) bool { return cuts[s.Node.Block] != 0 }) {
			continue
		}
		n := l.Exits[0]
		hasResults := slices.ContainsFunc(n.Block.Phis(), func(phi llvm.Value) bool { return !shapes().Of(phi).Uniform() })
		for len(n.Succs) == 1 && n.Block.AfterPhis() == n.Block.Terminator() && n.Succs[0].Index > n.Index {
			n = n.Succs[0]
		}
		if hasResults && cuts[n.Block] == 0 && n.Loop == l.Parent && !shapes().IsPartial(n) && !slices.Contains(starts, n) {
			starts = append(starts, n)
		}
	}
	for _, n := range starts {
		cuts[n.Block.AfterPhis().SplitBefore()] = groupBoundary
	}
}

const mostSharingRegions = 4

// cutSharedBlocks starts a new region at a block that too many would each have a copy of, as after a run
// of conditional barriers. It is one at which the work-items can wait for each other without harm.
func cutSharedBlocks(s *analysis.Shapes, cuts boundaries, kind boundary, ordered bool) {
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
		if len(starts) > mostSharingRegions && cuts[n.Block] == 0 &&
			(!s.IsPartial(n) || cutsStayOutOfLoops.Holds(n.Loop == s.Top) && cutsKeepOrder.Holds(!ordered)) {
			cuts[n.Block.AfterPhis().SplitBefore()], starts = kind, nil
		}
		if starts == nil || cuts[n.Block] != 0 {
			starts = []*analysis.Node{n}
		}
		sharing[n.Index] = starts
	}
}

// number puts the barriers of a loop before those that follow it, so that work-items which have left
// the loop wait for the others.
func (s *splitting) number(l *analysis.Loop, kind boundary) {
	for _, step := range l.Steps {
		if step.Inner != nil {
			s.number(step.Inner, kind)
		} else if s.cuts[step.Node.Block] == kind {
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
