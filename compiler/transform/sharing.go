package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

const (
	immutableIsDistinct  legal.Condition = "waits/immutable-distinct: an immutable buffer overlaps no other"
	immutableIsUnwritten legal.Condition = "waits/immutable-unwritten: and the kernel only reads it"
)

// Sharing describes the memory of the item, of which g is the graph.
func (it *Item) Sharing(g *analysis.Graph) analysis.Sharing {
	roots, known := analysis.FindRoots(g), map[llvm.Value]bool{it.Param(Launch): true}
	for i, arg := range it.Kernel.Args {
		switch {
		case arg.Kind == program.ArgConstant, arg.Kind == program.ArgImage, !it.ByValue[i].IsNil():
			known[it.Arg(i)] = true
		case arg.Kind == program.ArgGlobal && immutableIsDistinct.Holds(it.Variant.NoAlias):
			accesses, complete := roots.Accesses(it.Arg(i))
			known[it.Arg(i)] = immutableIsUnwritten.Holds(complete && !slices.ContainsFunc(accesses, isWrite))
		}
	}
	return analysis.Sharing{Graph: g, Roots: roots, IsImmutable: func(root llvm.Value) bool {
		return known[root] || root.IsVariable() && root.IsReadOnly()
	}}
}

func isWrite(access llvm.Value) bool { return access.Opcode() != llvm.Load }

// Synchronizes reports whether a work-item can see anything of another's progress between barriers.
func (it *Item) Synchronizes() bool {
	roots := analysis.FindRoots(analysis.NewFlowGraph(it.Func))
	return slices.ContainsFunc(it.Func.Instructions(), roots.Synchronizes)
}

// reachable returns the blocks to which one step or more lead from some others.
func reachable(from []*analysis.Node, next func(*analysis.Node) []*analysis.Node) map[*analysis.Node]bool {
	reached := map[*analysis.Node]bool{}
	for work := slices.Clone(from); len(work) > 0; work = work[1:] {
		for _, n := range next(work[0]) {
			if !reached[n] {
				work, reached[n] = append(work, n), true
			}
		}
	}
	return reached
}
