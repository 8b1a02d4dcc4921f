package shape

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const exitsAreJoins legal.Condition = "shapes/exit: the exit of a divergent loop joins different values"

// divergence records where the work-items of a tile take different paths, and where they meet again.
type divergence struct {
	branches map[*analysis.LoopNode]Axes // loop nodes after which they may go to different blocks
	loops    map[*analysis.Loop]Axes     // loops that they may leave at different times, or by different exits
	joins    map[*analysis.Node]Axes     // blocks at which they may arrive by different edges, or at different times
	partial  map[*analysis.LoopNode]bool // loop nodes that only some of the work-items in an iteration may reach
}

func newDivergence() divergence {
	return divergence{
		map[*analysis.LoopNode]Axes{}, map[*analysis.Loop]Axes{},
		map[*analysis.Node]Axes{}, map[*analysis.LoopNode]bool{},
	}
}

// Diverges reports whether work-items that reach a loop node together may go to different blocks after it.
func (s *Shapes) Diverges(node *analysis.LoopNode) bool { return s.divergence.branches[node] != 0 }

// IsDivergent reports whether work-items that enter a loop together may leave it apart.
func (s *Shapes) IsDivergent(l *analysis.Loop) bool { return s.divergence.loops[l] != 0 }

// Joins returns the axes along which work-items may reach a block by different paths.
func (s *Shapes) Joins(n *analysis.Node) Axes { return s.divergence.joins[n] }

// BranchAxes returns the axes along which work-items diverge anywhere in the function.
func (s *Shapes) BranchAxes() (all Axes) {
	for _, axes := range s.divergence.branches {
		all |= axes
	}
	return all
}

// IsPartial reports whether a block may be reached by some work-items without the others.
func (s *Shapes) IsPartial(n *analysis.Node) bool {
	for l, node := n.Loop, n.LoopNode; l != nil; l, node = l.Parent, l.LoopNode {
		if s.divergence.partial[node] || s.IsDivergent(l) {
			return true
		}
	}
	return false
}

// branch records that work-items diverge after a node of a loop, and reports whether that is new.
func (d divergence) branch(l *analysis.Loop, node *analysis.LoopNode, axes Axes) bool {
	if d.branches[node]&axes == axes {
		return false
	}
	d.branches[node] |= axes
	if d.propagate(l, node, axes) && l.Parent != nil && d.loops[l]&axes != axes {
		d.loops[l] |= axes
		for _, exit := range l.Exits {
			if exitsAreJoins.Applies() {
				d.joins[exit] |= axes
			}
		}
		d.branch(l.Parent, l.LoopNode, axes)
	}
	return true
}

// propagate finds the joins of a divergent branch. Each path from it carries a label, and a block that two labels reach
// is a join, which starts a label of its own. The search ends when one path is left. It reports whether the paths
// instead end the iteration with different labels.
func (d divergence) propagate(l *analysis.Loop, from *analysis.LoopNode, axes Axes) bool {
	labels := map[*analysis.LoopNode]*analysis.Node{}
	var ends []*analysis.Node
	reach := func(target, label *analysis.Node) {
		node := l.NodeAt(target)
		if node == nil {
			if !slices.Contains(ends, label) {
				ends = append(ends, label)
			}
			return
		}
		if old, ok := labels[node]; ok && old != label {
			d.joins[target] |= axes
			label = target
		}
		labels[node] = label
	}
	for _, target := range from.Targets() {
		reach(target, &analysis.Node{}) // a label that no block has
	}
	returned := false
	for _, node := range l.Body[from.Order+1:] {
		label, ok := labels[node]
		if !ok {
			continue
		}
		if len(labels) == 1 && len(ends) == 0 && !returned {
			return false
		}
		delete(labels, node)
		d.partial[node] = true
		returned = returned || len(node.Targets()) == 0
		for _, target := range node.Targets() {
			reach(target, label)
		}
	}
	return len(ends) > 1
}

// LinearizedNode says where a tile goes after a loop node. A uniform branch is kept. After a divergent one, the tile
// visits each target in turn, with a mask. The method is that of Moll and Hack, "Partial Control-Flow Linearization",
// PLDI 2018.
type LinearizedNode struct {
	// Next holds the loop node that follows for each target, or one if there is no target. It is nil for a target
	// outside a loop that all work-items leave together.
	Next []*analysis.LoopNode
	// Deferred is the first loop node at which other work-items may wait meanwhile, or nil if all are here.
	Deferred *analysis.LoopNode
	// Inherits says that exactly the work-items of the only predecessor come here.
	Inherits bool
}

// Linearization holds the order in which a tile visits the blocks of a function.
type Linearization struct {
	Of map[*analysis.LoopNode]*LinearizedNode
	// End holds, for each loop, a loop node without a block at which an iteration is over.
	End map[*analysis.Loop]*analysis.LoopNode
}

// Linearize linearizes the divergent branches of a function.
func Linearize(s *Shapes) Linearization {
	r := Linearization{map[*analysis.LoopNode]*LinearizedNode{}, map[*analysis.Loop]*analysis.LoopNode{}}
	for _, l := range append([]*analysis.Loop{s.Top}, s.Loops...) {
		r.End[l] = &analysis.LoopNode{Order: len(l.Body)}
		linearizer{s, l, r.End[l], map[*analysis.LoopNode][]*analysis.LoopNode{}}.run(r)
	}
	return r
}

type linearizer struct {
	shapes   *Shapes
	loop     *analysis.Loop
	end      *analysis.LoopNode
	deferred map[*analysis.LoopNode][]*analysis.LoopNode // the later nodes that must still be visited, in order
}

func (z linearizer) run(result Linearization) {
	for _, node := range z.loop.Body {
		linearized, deferred := &LinearizedNode{Inherits: z.inherits(node)}, z.deferred[node]
		if len(deferred) > 0 {
			linearized.Deferred = z.first(deferred)
		}
		linearized.Next = z.next(node, deferred)
		result.Of[node] = linearized
		delete(z.deferred, node)
	}
}

func (z linearizer) inherits(node *analysis.LoopNode) bool {
	if node.Inner != nil {
		return true // from the preheader
	}
	preds := node.Node.Preds
	return len(preds) == 1 && preds[0].Loop == z.loop && !z.shapes.Diverges(preds[0].LoopNode)
}

func (z linearizer) next(node *analysis.LoopNode, deferred []*analysis.LoopNode) []*analysis.LoopNode {
	targets := node.Targets()
	if len(targets) == 0 {
		return []*analysis.LoopNode{z.first(deferred, z.end)}
	}
	next := llvm.Tabulate(len(targets), func(i int) *analysis.LoopNode { return z.nodeFor(targets[i]) })
	if z.shapes.Diverges(node) {
		return slices.Repeat([]*analysis.LoopNode{z.first(deferred, next...)}, len(next))
	}
	for i, target := range next {
		if target != nil {
			next[i] = z.first(deferred, target)
		}
	}
	return next
}

func (z linearizer) nodeFor(target *analysis.Node) *analysis.LoopNode {
	if node := z.loop.NodeAt(target); node != nil {
		return node
	}
	if target == z.loop.Header || z.shapes.IsDivergent(z.loop) {
		return z.end
	}
	return nil
}

// first returns the earliest of the loop nodes, and defers the others to it.
func (z linearizer) first(deferred []*analysis.LoopNode, more ...*analysis.LoopNode) *analysis.LoopNode {
	all := inOrder(slices.Concat(deferred, more))
	z.deferred[all[0]] = inOrder(slices.Concat(z.deferred[all[0]], all[1:]))
	return all[0]
}

func inOrder(nodes []*analysis.LoopNode) []*analysis.LoopNode {
	slices.SortFunc(nodes, func(a, b *analysis.LoopNode) int { return a.Order - b.Order })
	return slices.Compact(nodes)
}
