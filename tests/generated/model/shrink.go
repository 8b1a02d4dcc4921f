package model

import (
	"slices"
)

// Shrink returns a smaller program of which fails still holds. Each step gives fails a program that may be
// unfit to run.
func (p Program) Shrink(fails func(Program) bool) Program {
	for before := ""; before != p.Source(); {
		before = p.Source()
		p = p.shrinkLaunches(fails)
		withoutSetup := p
		withoutSetup.Setup = nil
		if p.Setup != nil && fails(withoutSetup) {
			p = withoutSetup
		}
		p.Body = p.Body.shrink(func(body *Node) bool {
			smaller := p
			smaller.Body = body
			return fails(smaller)
		})
	}
	return p
}

func (p Program) shrinkLaunches(fails func(Program) bool) Program {
	try := func(launches []Launch) {
		smaller := p
		smaller.Launches = launches
		if fails(smaller) {
			p = smaller
		}
	}
	for i := len(p.Launches) - 1; i >= 0 && len(p.Launches) > 1; i-- {
		try(slices.Delete(slices.Clone(p.Launches), i, i+1))
	}
	for i := range p.Launches {
		for _, simplify := range launchSteps {
			launches := slices.Clone(p.Launches)
			if simplify(&launches[i]); launches[i].Range != p.Launches[i].Range {
				try(launches)
			}
		}
	}
	return p
}

var launchSteps = []func(*Launch){
	func(l *Launch) { l.Offset = [3]uint64{} },
	func(l *Launch) { l.firstGroups(2) },
	func(l *Launch) { l.firstGroups(1) },
	func(l *Launch) { l.firstGroups(0) },
}

func (l *Launch) firstGroups(dimension int) {
	if l.Local[dimension] > 0 {
		l.Global[dimension] = min(l.Global[dimension], l.Local[dimension])
	}
}

// shrink returns a smaller node that may stand in for n. It tries the largest cuts first.
func (n *Node) shrink(accept func(*Node) bool) *Node {
	for _, smaller := range n.replacements() {
		if accept(smaller) {
			return smaller.shrink(accept)
		}
	}
	if n.Op == Block {
		n = n.dropStatements(accept)
	}
	return n.shrinkOperands(accept)
}

func (n *Node) withKids(kids []*Node) *Node {
	changed := *n
	changed.Kids = kids
	return &changed
}

func (n *Node) shrinkOperands(accept func(*Node) bool) *Node {
	for i, kid := range slices.Backward(n.Kids) {
		with := func(kid *Node) *Node { return n.withKids(slices.Replace(slices.Clone(n.Kids), i, i+1, kid)) }
		shrink := kid.shrink
		if i == 0 && n.Op.takesPlace {
			shrink = kid.shrinkOperands
		}
		if smaller := shrink(func(kid *Node) bool { return accept(with(kid)) }); smaller != kid {
			n = with(smaller)
		}
	}
	return n
}

func (n *Node) dropStatements(accept func(*Node) bool) *Node {
	for run := max(len(n.Kids)/2, 1); run > 0; run /= 2 {
		for end := len(n.Kids); end >= run; end -= run {
			if fewer := n.withKids(slices.Delete(slices.Clone(n.Kids), end-run, end)); accept(fewer) {
				n = fewer
			}
		}
	}
	return n
}

// replacements returns the simple nodes that could stand in for n: constants, and its own parts.
func (n *Node) replacements() (candidates []*Node) {
	if n.Type.IsNumber() && n.Op != literal {
		candidates = append(candidates, Number(n.Type, 0), Number(n.Type, 1))
	}
	for _, kid := range n.Kids {
		switch {
		case n.Type == Void && n.Op != Block && kid.Op == Block, n.Type != Void && kid.Type == n.Type:
			candidates = append(candidates, kid)
		case n.Type.IsNumber() && kid.Type.Lanes == n.Type.Lanes && kid.Type.IsNumber() && len(n.Kids) > 1:
			candidates = append(candidates, kid.To(n.Type))
		}
	}
	return candidates
}

// Without returns n without the statements that drop picks.
func (n *Node) Without(drop func(*Node) bool) *Node {
	var kids []*Node
	for _, kid := range n.Kids {
		if n.Op != Block || !drop(kid) {
			kids = append(kids, kid.Without(drop))
		}
	}
	if slices.Equal(kids, n.Kids) {
		return n
	}
	return n.withKids(kids)
}
