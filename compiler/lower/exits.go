package lower

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const exitsStayInLoop legal.Condition = "exits/iteration: a sub-group call before a break sees one iteration"

// keepExitsInLoops keeps apart the lanes that call a sub-group function on their way out of a loop:
//
//	for (;;)
//		if (key == sub_group_broadcast_first(key)) { n = sub_group_non_uniform_reduce_add(1); break; }
//
// That block is in no natural loop, and would run once for the lanes of all iterations. So it gets an edge to the
// header that is never taken. The pass must precede all optimization, while blocks are in the order of the source.
func keepExitsInLoops(m llvm.Module) {
	callers := subGroupCallers(m)
	for _, f := range m.Functions() {
		if callers[f] && !f.IsDeclaration() && exitsStayInLoop.Applies() {
			keepExits(f, callers)
		}
	}
}

// subGroupCallers returns the sub-group primitives, and the functions that lead to them.
func subGroupCallers(m llvm.Module) map[llvm.Value]bool {
	primitives := []llvm.Value{m.Function(analysis.SubGroupBallot), m.Function(analysis.SubGroupShuffle)}
	return analysis.ClosureSet(primitives, func(f llvm.Value) []llvm.Value {
		sites := f.Calls()
		return llvm.Tabulate(len(sites), func(i int) llvm.Value { return sites[i].Block().Function() })
	})
}

func keepExits(f llvm.Value, callers map[llvm.Value]bool) {
	g, blocks := analysis.NewGraphIfReducible(f), f.Blocks()
	isConvergent := func(inst llvm.Value) bool { return inst.Opcode() == llvm.Call && callers[inst.Callee()] }
	for _, l := range g.Loops { // an outer loop first, whose edge is then the later one
		if len(l.Header.Block.Phis()) > 0 {
			continue // not as Clang writes it
		}
		for _, block := range blocksWithin(g, l, blocks) {
			n, found := g.Node(block), analysis.Filter(block.Instructions(), isConvergent)
			if len(found) > 0 && n != nil && !l.Contains(n) && l.Header.Dominates(n) {
				addBackEdge(found[len(found)-1].Next(), l.Header.Block)
			}
		}
	}
}

// blocksWithin returns the blocks that the source has between a loop's header and its last block.
func blocksWithin(g *analysis.Graph, l *analysis.Loop, blocks []llvm.Block) []llvm.Block {
	for i, block := range slices.Backward(blocks) {
		if n := g.Node(block); n != nil && l.Contains(n) {
			return blocks[slices.Index(blocks, l.Header.Block):i]
		}
	}
	return nil
}

func addBackEdge(before llvm.Value, header llvm.Block) {
	m, block := header.Function().Module(), before.Block()
	b := m.Context().NewBuilder()
	rest, opaque := before.SplitBefore(), m.Declare(analysis.Always, llvm.Signature(b.Int(1)))
	opaque.MakePure()
	block.Terminator().Erase()
	b.AtEnd(block).CondBr(b.Call(opaque), rest, header)
}

// DropFalseEdges undoes keepExitsInLoops, once the loops have been vectorized.
func DropFalseEdges(m llvm.Module) { answerQuery(m.Function(analysis.Always), true) }
