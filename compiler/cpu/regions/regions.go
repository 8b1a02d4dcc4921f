// Package regions cuts the work-item function at its barriers, and lays out the context: the memory in which
// each work-item keeps its private arrays and the values that live across a barrier.
//
// It may import internal, the compiler's packages outside cpu, and all of those inside except vectorize.
package regions

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/plan"
	"trefoil/compiler/cpu/shape"
	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/pass"
)

// Exit is the number of the region that follows the end of the kernel.
const Exit = math.MaxInt32

// Region is what a work-item does from one barrier, or from its start, to the next. Its function has the
// parameters of the work-item function. It leaves the number of the region that follows in the first UniformSlot.
type Region struct {
	Func   llvm.Value
	Next   []int         // the regions that may follow
	Writes []UniformSlot // the uniform slots that the region saves
}

// Set is a kernel, cut at its barriers.
type Set struct {
	fn   *workitem.Function
	plan *plan.Plan

	List    []Region
	Context ContextLayout
	// UniformSize is the bytes of the uniform slots: the values that the group saves once for all its work-items.
	UniformSize uint64
	// DivergentBarriers says that work-items may wait at different barriers, or end while others go on. Each
	// then remembers its next region, and the group takes the lowest of them.
	DivergentBarriers bool
	// Resumable is the number of regions, from 1 on, that start at a yield or where lanes reconverge. They alternate
	// for as long as any work-item is at one of them.
	Resumable int
}

// NewSet returns the unit for the stage's passes. The plan must have its Vector.
func NewSet(p *plan.Plan) *Set { return &Set{fn: p.Item, plan: p, Context: ContextLayout{VF: p.VF}} }

// Passes is the stage's table.
var Passes = pass.Table[*Set]{
	{Name: "place-private", Run: placePrivate},
	{Name: "split-regions", Run: splitRegions},
}

// IR returns the module.
func (r *Set) IR() llvm.Module { return r.fn.IR() }

// Notes describes the context and the order of the regions.
func (r *Set) Notes() []string {
	notes := []string{fmt.Sprintf("context: %d bytes for each work-item", r.Context.PerItem())}
	for i, region := range r.List {
		next := strings.ReplaceAll(fmt.Sprint(region.Next), fmt.Sprint(Exit), "exit")
		notes = append(notes, fmt.Sprintf("region %d leads to %s", i, next))
	}
	return notes
}

// Funcs returns the function of each region.
func (r *Set) Funcs() []llvm.Value {
	return llvm.Tabulate(len(r.List), func(i int) llvm.Value { return r.List[i].Func })
}

const (
	barriersDiverge    legal.Condition = "barriers/divergent: work-items may wait at different barriers"
	cutsKeepOrder      legal.Condition = "barriers/cut-order: no added boundary splits a collective's work-items"
	cutsStayOutOfLoops legal.Condition = "barriers/cut-loop: no added boundary lets some start an iteration early"
)

type splitter struct {
	*Set
	*analysis.Graph
	slots  *slotAllocator
	shapes *shape.Shapes

	cuts    boundaries
	starts  []*analysis.Node // of each region
	numbers map[*analysis.Node]int
	live    map[*analysis.Node][]llvm.Value
	saved   map[llvm.Value]*liveAcross
	costs   map[llvm.Value]int
	resume  int64 // with divergent barriers, the context slot that holds a work-item's next region
}

// boundary says what a work-item waits for at the start of a region.
type boundary int

const (
	yieldBoundary    boundary = iota + 1 // its next turn
	subGroupBoundary                     // the other lanes of its vector
	groupBoundary                        // all other work-items
)

// boundaries holds the blocks that start regions.
type boundaries map[llvm.Block]boundary

// splitRegions cuts the function at its barriers, and where a work-item yields. One thread runs a whole group, so it
// must take all work-items through one region before any starts the next.
func splitRegions(r *Set) {
	fn, cuts := r.fn, boundaries{}
	if fn.Yields {
		addYields(fn, fn.Synchronization(analysis.NewGraph(fn.Func)).FindWaits().Spinning, r.Context.VF, cuts)
	}
	yields := len(cuts) > 0
	for _, barrier := range fn.IR().Function(analysis.Barrier).Calls() {
		cuts[barrier.SplitBefore()] = groupBoundary
		barrier.Erase()
	}
	if len(cuts) == 0 {
		r.List = []Region{{Func: fn.Func, Next: []int{Exit}}}
		return
	}
	group := r.plan.WholeGroup()
	group.Unstable = unstableLoads(fn, fn.Synchronization(analysis.NewGraph(fn.Func)), cuts)
	addBoundaries(fn, group, cuts, yields)
	g := analysis.NewGraph(fn.Func)
	r.UniformSize = YieldFlag + 4
	s := &splitter{
		Set: r, Graph: g, shapes: shape.FindShapes(g, group), cuts: cuts,
		starts: []*analysis.Node{g.Nodes[0]}, numbers: map[*analysis.Node]int{},
		saved: map[llvm.Value]*liveAcross{}, costs: map[llvm.Value]int{},
	}
	s.number(g.Top, yieldBoundary)
	s.number(g.Top, subGroupBoundary)
	s.Resumable = len(s.starts) - 1
	s.number(g.Top, groupBoundary)
	s.live = liveValues(g, s.starts)
	s.slots = newSlotAllocator(g, &r.Context, s.live)
	s.DivergentBarriers = yields || barriersDiverge.Fails(slices.ContainsFunc(s.starts, s.shapes.IsPartial))
	if s.DivergentBarriers {
		s.resume = r.Context.reserve(4, 4)
	}
	for number := range s.starts {
		s.List = append(s.List, s.extract(number))
	}
	for _, f := range r.Funcs() {
		pass.Check(fn.Target.Machine.RunOnFunction(f, "mem2reg,early-cse,adce,simplifycfg,"+pass.Normalize))
	}
}

// addBoundaries adds the boundaries that no barrier or yield asks for.
func addBoundaries(fn *workitem.Function, group shape.Config, cuts boundaries, yields bool) {
	given, kind := len(cuts), groupBoundary
	if yields {
		kind = yieldBoundary
		addReconvergence(analysis.NewGraph(fn.Func), cuts)
	} else {
		cutAfterLoops(analysis.NewGraph(fn.Func), group, cuts)
	}
	if given > fn.Target.MaxSharingRegions {
		cutSharedBlocks(shape.FindShapes(analysis.NewGraph(fn.Func), group), cuts, kind, fn.IsOrdered())
	}
}

// cutAfterLoops starts a new region after each loop with a barrier, if the work-items leave it together and
// with results of their own. The loop's regions then need not restore what only the rest of the kernel reads.
func cutAfterLoops(g *analysis.Graph, group shape.Config, cuts boundaries) {
	shapes := sync.OnceValue(func() *shape.Shapes { return shape.FindShapes(g, group) })
	var starts []*analysis.Node
	isCut := func(node *analysis.LoopNode) bool { return cuts[node.Node.Block] != 0 }
	isUniform := func(phi llvm.Value) bool { return shapes().Of(phi).Uniform() }
	for _, l := range g.Loops {
		if len(l.Exits) != 1 || !slices.ContainsFunc(l.Body, isCut) {
			continue
		}
		n := l.Exits[0]
		hasResults := !analysis.All(n.Block.Phis(), isUniform)
		for len(n.Succs) == 1 && n.Block.AfterPhis() == n.Block.Terminator() && n.Succs[0].Index > n.Index {
			n = n.Succs[0]
		}
		isNew := cuts[n.Block] == 0 && !slices.Contains(starts, n)
		if hasResults && isNew && n.Loop == l.Parent && !shapes().IsPartial(n) {
			starts = append(starts, n)
		}
	}
	for _, n := range starts {
		cuts[n.Block.AfterPhis().SplitBefore()] = groupBoundary
	}
}

// cutSharedBlocks starts a new region at a block of which too many regions would each have a copy, as after a series of
// conditional barriers. It takes only blocks at which the work-items can wait for each other without harm.
func cutSharedBlocks(s *shape.Shapes, cuts boundaries, kind boundary, ordered bool) {
	sharing := make([][]*analysis.Node, len(s.Nodes))
	for _, n := range s.Nodes {
		var starts []*analysis.Node
		for _, pred := range n.Preds {
			for _, start := range sharing[pred.Index] {
				if len(starts) <= s.Thresholds.MaxSharingRegions && !slices.Contains(starts, start) {
					starts = append(starts, start)
				}
			}
		}
		canWait := !s.IsPartial(n) || cutsStayOutOfLoops.Holds(n.Loop == s.Top) && cutsKeepOrder.Holds(!ordered)
		if len(starts) > s.Thresholds.MaxSharingRegions && cuts[n.Block] == 0 && canWait {
			cuts[n.Block.AfterPhis().SplitBefore()], starts = kind, nil
		}
		if starts == nil || cuts[n.Block] != 0 {
			starts = []*analysis.Node{n}
		}
		sharing[n.Index] = starts
	}
}

// number numbers the regions that start at one kind of boundary. The group runs the lowest first, so those in a loop
// come before those after it: work-items that have left the loop then wait for the others.
func (s *splitter) number(l *analysis.Loop, kind boundary) {
	for _, node := range l.Body {
		if node.Inner != nil {
			s.number(node.Inner, kind)
		} else if s.cuts[node.Node.Block] == kind {
			s.numbers[node.Node] = len(s.starts)
			s.starts = append(s.starts, node.Node)
		}
	}
}

// body returns the blocks that can be reached from one without passing a boundary.
func (s *splitter) body(start *analysis.Node) []*analysis.Node {
	isInside := func(n *analysis.Node) bool { return s.numbers[n] == 0 }
	next := func(n *analysis.Node) []*analysis.Node { return analysis.Filter(n.Succs, isInside) }
	return slices.Collect(analysis.Closure([]*analysis.Node{start}, next))
}
