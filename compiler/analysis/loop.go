package analysis

import "slices"

// Loop is a natural loop.
type Loop struct {
	Header *Node
	Parent *Loop
	Depth  int
	Exits  []*Node // the blocks outside to which it branches
	Step   *Step   // in the parent

	// Steps is the body without its back edge, in an order in which branches lead forward, and in which
	// each step is followed at once by those that it dominates.
	Steps []*Step
}

// Step is a part of a loop's body: a block, or a whole inner loop.
type Step struct {
	Node      *Node // the block, or the header
	Inner     *Loop // nil for a block
	Order     int   // in Steps
	Dominated []*Step
}

// Targets returns the blocks to which control passes from the step.
func (s *Step) Targets() []*Node {
	if s.Inner != nil {
		return s.Inner.Exits
	}
	return s.Node.Succs
}

// Contains reports whether a block is in the loop or in one of its inner loops.
func (l *Loop) Contains(n *Node) bool { return l.stepAround(n) != nil }

// StepAt returns the step that a branch to n starts, or nil if the branch ends the iteration.
func (l *Loop) StepAt(n *Node) *Step {
	if n == l.Header {
		return nil
	}
	return l.stepAround(n)
}

func (l *Loop) stepAround(n *Node) *Step {
	step := n.Step
	for around := n.Loop; around != l; around = around.Parent {
		if around.Depth <= l.Depth {
			return nil
		}
		step = around.Step
	}
	return step
}

func (g *Graph) findLoops() {
	g.Top = &Loop{Header: g.Nodes[0]}
	for _, n := range slices.Backward(g.Nodes) {
		if latches := backEdges(n); len(latches) > 0 {
			g.Loops = append(g.Loops, collectLoop(n, latches))
		}
	}
	slices.Reverse(g.Loops)
	for _, l := range g.Loops {
		if l.Parent == nil {
			l.Parent = g.Top
		}
		l.Depth = l.Parent.Depth + 1
	}
	g.makeSteps()
	g.findExits()
}

func backEdges(header *Node) []*Node {
	return slices.DeleteFunc(slices.Clone(header.Preds), func(pred *Node) bool { return pred.Index < header.Index })
}

// collectLoop walks back from the latches. Inner loops are already known.
func collectLoop(header *Node, work []*Node) *Loop {
	l := &Loop{Header: header}
	header.Loop = l
	for len(work) > 0 {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		if n.Loop == nil {
			n.Loop = l
			work = append(work, n.Preds...)
		} else if inner := outermost(n.Loop); inner != l {
			inner.Parent = l
			work = append(work, inner.Header.Preds...)
		}
	}
	return l
}

func outermost(l *Loop) *Loop {
	for l.Parent != nil {
		l = l.Parent
	}
	return l
}

func (g *Graph) makeSteps() {
	for _, n := range g.Nodes {
		if n.Loop == nil {
			n.Loop = g.Top
		}
		n.Step = &Step{Node: n}
		if n.Idom == nil {
			continue
		}
		step, level := n.Step, n.Loop
		if n == level.Header {
			level.Step = &Step{Node: n, Inner: level}
			step, level = level.Step, level.Parent
		}
		dominator := level.stepAround(n.Idom)
		dominator.Dominated = append(dominator.Dominated, step)
	}
	g.Top.list(g.Top.Header.Step)
	for _, l := range g.Loops {
		l.list(l.Header.Step)
	}
}

func (l *Loop) list(s *Step) {
	s.Order = len(l.Steps)
	l.Steps = append(l.Steps, s)
	for _, below := range s.Dominated {
		l.list(below)
	}
}

func (g *Graph) findExits() {
	for _, n := range g.Nodes {
		for _, succ := range n.Succs {
			for l := n.Loop; !l.Contains(succ); l = l.Parent {
				if !slices.Contains(l.Exits, succ) {
					l.Exits = append(l.Exits, succ)
				}
			}
		}
	}
}

// Latch returns the block that branches back to the header, of a loop that has only one.
func (l *Loop) Latch() *Node { return l.Header.Preds[len(l.Header.Preds)-1] }

// IsInnermost reports whether the loop holds no other.
func (l *Loop) IsInnermost() bool {
	return !slices.ContainsFunc(l.Steps, func(s *Step) bool { return s.Inner != nil })
}

// IsLeftAt reports whether a step may branch out of the loop.
func (l *Loop) IsLeftAt(step *Step) bool {
	return slices.ContainsFunc(step.Targets(), func(n *Node) bool { return !l.Contains(n) })
}
