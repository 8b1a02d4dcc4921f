package analysis

import (
	"slices"

	"trefoil/compiler/legal"
)

const exitsAreJoins legal.Condition = "shapes/exit: work-items that leave a loop at different times bring different values"

// divergence records where the work-items of a block part ways, and where they meet again.
type divergence struct {
	branches map[*Step]Axes // steps after which they may go to different blocks
	loops    map[*Loop]Axes // loops that they may leave at different times, or by different exits
	joins    map[*Node]Axes // blocks at which they may arrive by different edges, or at different times
	partial  map[*Step]bool // steps that only some of those in an iteration may reach
}

func newDivergence() divergence {
	return divergence{map[*Step]Axes{}, map[*Loop]Axes{}, map[*Node]Axes{}, map[*Step]bool{}}
}

// Diverges reports whether work-items that reach a step together may go to different blocks after it.
func (s *Shapes) Diverges(step *Step) bool { return s.divergence.branches[step] != 0 }

// IsDivergent reports whether work-items that enter a loop together may leave it apart.
func (s *Shapes) IsDivergent(l *Loop) bool { return s.divergence.loops[l] != 0 }

// Joins returns the axes along which work-items may reach a block by different ways.
func (s *Shapes) Joins(n *Node) Axes { return s.divergence.joins[n] }

// BranchAxes returns the axes along which work-items part anywhere in the function.
func (s *Shapes) BranchAxes() (all Axes) {
	for _, axes := range s.divergence.branches {
		all |= axes
	}
	return all
}

// IsPartial reports whether a block may be reached by some work-items without the others.
func (s *Shapes) IsPartial(n *Node) bool {
	for l, step := n.Loop, n.Step; l != nil; l, step = l.Parent, l.Step {
		if s.divergence.partial[step] || s.IsDivergent(l) {
			return true
		}
	}
	return false
}

// branch notes that work-items part after a step of a loop, and reports whether that is news.
func (d divergence) branch(l *Loop, step *Step, axes Axes) bool {
	if d.branches[step]&axes == axes {
		return false
	}
	d.branches[step] |= axes
	if d.spread(l, step, axes) && l.Parent != nil && d.loops[l]&axes != axes {
		d.loops[l] |= axes
		for _, exit := range l.Exits {
			if exitsAreJoins.Applies() {
				d.joins[exit] |= axes
			}
		}
		d.branch(l.Parent, l.Step, axes)
	}
	return true
}

// spread follows the ways out of a step, each labelled with the last block at which it was alone, until
// one is left. It reports whether they instead end the iteration apart.
func (d divergence) spread(l *Loop, from *Step, axes Axes) bool {
	labels := map[*Step]*Node{}
	var ends []*Node
	reach := func(target, label *Node) {
		step := l.StepAt(target)
		if step == nil {
			if !slices.Contains(ends, label) {
				ends = append(ends, label)
			}
			return
		}
		if old, ok := labels[step]; ok && old != label {
			d.joins[target] |= axes
			label = target
		}
		labels[step] = label
	}
	d.leave(from, reach)
	returned := false
	for _, step := range l.Steps[from.Order+1:] {
		label, ok := labels[step]
		if !ok {
			continue
		}
		if len(labels) == 1 && len(ends) == 0 && !returned {
			return false
		}
		delete(labels, step)
		d.partial[step] = true
		returned = returned || len(step.Targets()) == 0
		for _, target := range step.Targets() {
			reach(target, label)
		}
	}
	return len(ends) > 1
}

// leave gives each way out of a step a label that no block has.
func (d divergence) leave(from *Step, reach func(target, label *Node)) {
	for _, target := range from.Targets() {
		reach(target, &Node{})
	}
}
