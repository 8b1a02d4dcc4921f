package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const exitsStayInLoop legal.Condition = "exits/iteration: a sub-group function before a break joins the lanes of one iteration only"

// KeepExitsInLoops serves a sub-group function that precedes a break or a return:
//
//	for (;;)
//		if (key == sub_group_broadcast_first(key)) { n = sub_group_non_uniform_reduce_add(1); break; }
//
// Its block is in no natural loop, and would run once for the lanes of all iterations. This gives the block an edge
// to the header that is never taken. It must precede all optimization, while blocks are in the order of the source.
func KeepExitsInLoops(m llvm.Module) {
	callers := subGroupCallers(m)
	for _, f := range m.Functions() {
		if callers[f] && !f.IsDeclaration() && exitsStayInLoop.Applies() {
			keepExits(f, callers)
		}
	}
}

// subGroupCallers returns the sub-group primitives, and the functions that lead to them.
func subGroupCallers(m llvm.Module) map[llvm.Value]bool {
	callers := map[llvm.Value]bool{}
	work := []llvm.Value{m.Function(analysis.SubGroupBallot), m.Function(analysis.SubGroupShuffle)}
	for ; len(work) > 0; work = work[1:] {
		if f := work[0]; !f.IsNil() && !callers[f] {
			callers[f] = true
			for _, call := range callsOf(f) {
				work = append(work, call.Block().Function())
			}
		}
	}
	return callers
}

func keepExits(f llvm.Value, callers map[llvm.Value]bool) {
	g, blocks := analysis.NewGraphIfReducible(f), f.Blocks()
	isConvergent := func(inst llvm.Value) bool { return inst.Opcode() == llvm.Call && callers[inst.Callee()] }
	for _, l := range g.Loops { // an outer loop first, whose edge is then the later one
		if len(l.Header.Block.Phis()) > 0 {
			continue // not as Clang writes it
		}
		for _, block := range blocksWithin(g, l, blocks) {
			n := g.Node(block)
			if n == nil || l.Contains(n) || !l.Header.Dominates(n) {
				continue
			}
			for _, inst := range slices.Backward(block.Instructions()) {
				if isConvergent(inst) {
					addBackEdge(inst.Next(), l.Header.Block)
					break
				}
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
	defer b.Dispose()
	rest, opaque := before.SplitBefore(), m.Declare(analysis.Always, llvm.Signature(b.Int(1)))
	opaque.MakePure()
	block.Terminator().Erase()
	b.AtEnd(block).CondBr(b.Call(opaque), rest, header)
}

// DropFalseEdges undoes KeepExitsInLoops, once the loops have been widened.
func DropFalseEdges(m llvm.Module) { answerQuestion(m.Function(analysis.Always), true) }
