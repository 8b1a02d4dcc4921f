package analysis

import "trefoil/compiler/llvm"

// MaySpin reports whether a loop may wait for another work-item. Lanes of one vector cannot wait for
// each other: the one that holds a lock would not leave the loop before the others do.
func MaySpin(g *Graph) bool {
	for _, n := range g.Nodes {
		for _, succ := range n.Succs {
			if !n.Loop.Contains(succ) && waitsIn(g, n.Loop, n.Block.Condition(), map[llvm.Value]bool{}) {
				return true
			}
		}
	}
	return false
}

// waitsIn reports whether a value depends on an atomic or volatile access in the loop.
func waitsIn(g *Graph, l *Loop, v llvm.Value, seen map[llvm.Value]bool) bool {
	if seen[v] || !v.IsInstruction() || !l.Contains(g.Node(v.Block())) {
		return false
	}
	seen[v] = true
	if p := Address(v); !p.IsNil() && !IsPlain(v) && p.Type().AddressSpace() != PrivateSpace {
		return true
	}
	inputs := v.Operands()
	if n := g.Node(v.Block()); v.Opcode() == llvm.Phi && n != n.Loop.Header {
		inputs = append(inputs, deciders(n)...)
	}
	for _, input := range inputs {
		if waitsIn(g, l, input, seen) {
			return true
		}
	}
	return false
}

// deciders returns the conditions that may decide by which edge a block is reached.
func deciders(join *Node) []llvm.Value {
	var conditions []llvm.Value
	seen := map[*Node]bool{}
	for work := append([]*Node{}, join.Preds...); len(work) > 0; work = work[1:] {
		n := work[0]
		if seen[n] {
			continue
		}
		seen[n] = true
		if condition := n.Block.Condition(); !condition.IsNil() {
			conditions = append(conditions, condition)
		}
		if n != join.Idom {
			work = append(work, n.Preds...)
		}
	}
	return conditions
}
