package transform

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// liveValues returns, for each of the blocks, the values that are defined before it and used after.
func liveValues(g *analysis.Graph, at []*analysis.Node) map[*analysis.Node][]llvm.Value {
	live := map[*analysis.Node][]llvm.Value{}
	for _, n := range at {
		live[n] = nil
	}
	visited := make([]llvm.Value, len(g.Nodes))
	for home, inst := range g.Instructions() {
		for work := usingBlocks(g, inst); len(work) > 0; work = work[1:] {
			n := work[0]
			if n == nil || n == home || visited[n.Index] == inst {
				continue
			}
			visited[n.Index] = inst
			if values, wanted := live[n]; wanted {
				live[n] = append(values, inst)
			}
			work = append(work, n.Preds...)
		}
	}
	return live
}

// usingBlocks lists the blocks that need a value. A phi needs it at the end of a predecessor.
func usingBlocks(g *analysis.Graph, v llvm.Value) []*analysis.Node {
	var blocks []*analysis.Node
	for _, user := range v.Users() {
		if user.Opcode() != llvm.Phi {
			blocks = append(blocks, g.Node(user.Block()))
			continue
		}
		for i, operand := range user.Operands() {
			if operand == v {
				blocks = append(blocks, g.Node(user.IncomingBlock(i)))
			}
		}
	}
	return blocks
}
