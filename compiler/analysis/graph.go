// Package analysis finds facts about the code of one work-item, for any target: its control flow and loops, the
// objects that pointers point into, affine forms, and the loops that may wait. It changes no IR.
//
// It may import compiler/legal and compiler/llvm.
package analysis

import (
	"iter"
	"slices"

	"trefoil/compiler/llvm"
)

// Node is a basic block in a Graph.
type Node struct {
	Block        llvm.Block
	Instructions []llvm.Value
	Index        int // in reverse postorder
	Preds, Succs []*Node
	Idom         *Node     // the immediate dominator
	Loop         *Loop     // the innermost loop around the block
	LoopNode     *LoopNode // the block's place in that loop's body
}

// Graph is the control flow of a function.
type Graph struct {
	Func  llvm.Value
	Nodes []*Node // the reachable blocks, in reverse postorder
	Top   *Loop   // the whole function, as a loop that runs once
	Loops []*Loop // all other loops, outer before inner

	byBlock map[llvm.Block]*Node
}

// NewGraph takes a snapshot of a function, which must be reducible. It does not follow later changes.
func NewGraph(f llvm.Value) *Graph {
	g := NewFlowGraph(f)
	g.findDominators()
	g.findLoops()
	return g
}

// NewGraphIfReducible is NewGraph for any function. It finds no loop at all if one has several entries.
func NewGraphIfReducible(f llvm.Value) *Graph {
	g := NewFlowGraph(f)
	g.findDominators()
	for _, n := range g.Nodes {
		if slices.ContainsFunc(backEdges(n), func(latch *Node) bool { return !n.Dominates(latch) }) {
			return g
		}
	}
	g.findLoops()
	return g
}

// NewFlowGraph is NewGraph for any function, without dominators and loops.
func NewFlowGraph(f llvm.Value) *Graph {
	g := &Graph{Func: f, byBlock: map[llvm.Block]*Node{}}
	g.visit(f.Entry())
	slices.Reverse(g.Nodes)
	for i, n := range g.Nodes {
		n.Index = i
		for _, succ := range n.Succs {
			succ.Preds = append(succ.Preds, n)
		}
	}
	return g
}

// Node returns the node of a block, or nil if the block is unreachable.
func (g *Graph) Node(b llvm.Block) *Node { return g.byBlock[b] }

// Instructions yields every instruction with its node, definitions before their uses outside phis.
func (g *Graph) Instructions() iter.Seq2[*Node, llvm.Value] {
	return func(yield func(*Node, llvm.Value) bool) {
		for _, n := range g.Nodes {
			for _, inst := range n.Instructions {
				if !yield(n, inst) {
					return
				}
			}
		}
	}
}

// Find lists the instructions that pass a test, in the order of Instructions.
func (g *Graph) Find(wanted func(llvm.Value) bool) (found []llvm.Value) {
	for _, n := range g.Nodes {
		found = append(found, Filter(n.Instructions, wanted)...)
	}
	return found
}

func (g *Graph) visit(b llvm.Block) *Node {
	if n := g.byBlock[b]; n != nil {
		return n
	}
	n := &Node{Block: b, Instructions: b.Instructions()}
	g.byBlock[b] = n
	successors := b.Successors()
	n.Succs = make([]*Node, len(successors))
	for i, succ := range slices.Backward(successors) {
		n.Succs[i] = g.visit(succ)
	}
	g.Nodes = append(g.Nodes, n)
	return n
}

// findDominators needs one pass, because back edges do not affect dominance in a reducible graph.
func (g *Graph) findDominators() {
	for _, n := range g.Nodes[1:] {
		n.Idom = n.Preds[0]
		for _, pred := range n.Preds[1:] {
			if pred.Index < n.Index {
				n.Idom = commonDominator(n.Idom, pred)
			}
		}
	}
}

// Dominates reports whether every path to another block leads through n.
func (n *Node) Dominates(other *Node) bool { return commonDominator(n, other) == n }

func commonDominator(a, b *Node) *Node {
	for a != b {
		if a.Index > b.Index {
			a = a.Idom
		} else {
			b = b.Idom
		}
	}
	return a
}

// IsUnlikely reports whether the only way to a block is an edge that is annotated as rare.
func (n *Node) IsUnlikely() bool {
	if len(n.Preds) != 1 || len(n.Preds[0].Succs) != 2 {
		return false
	}
	target := n.Preds[0].Block.Terminator().UnlikelyTarget()
	return target >= 0 && n.Preds[0].Succs[target] == n
}

// Closure yields the starts, and all that next leads to from them, each once and breadth first. It calls next on an
// element after yielding it.
func Closure[T comparable](starts []T, next func(T) []T) iter.Seq[T] {
	return func(yield func(T) bool) {
		seen := map[T]bool{}
		for work := slices.Clone(starts); len(work) > 0; work = work[1:] {
			if element := work[0]; !seen[element] {
				if !yield(element) {
					return
				}
				seen[element], work = true, append(work, next(element)...)
			}
		}
	}
}

// ClosureSet returns the elements that Closure yields.
func ClosureSet[T comparable](starts []T, next func(T) []T) map[T]bool {
	set := map[T]bool{}
	for element := range Closure(starts, next) {
		set[element] = true
	}
	return set
}

// All reports whether every element passes a test.
func All[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(element T) bool { return !test(element) })
}

// Filter returns a new list of the elements that pass a test.
func Filter[T any](list []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(element T) bool { return !test(element) })
}
