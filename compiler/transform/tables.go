package transform

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

const (
	longestUnrolledTable = 32   // elements
	largestUnrolledTable = 1500 // instructions in all iterations
)

// MarkTableLoops asks LLVM to unroll in full each loop over a short table of integers, such as the
// offsets of a cell's neighbours. As constants, they give the addresses shapes that can be guarded.
//
// It only gives hints, which LLVM follows where unrolling is legal and within the UnrollBudget.
func MarkTableLoops(f llvm.Value) {
	g := analysis.NewGraphIfReducible(f)
	if len(g.Loops) == 0 {
		return
	}
	all := findTables(g)
	for _, l := range g.Loops {
		if l.IsInnermost() && all.areWorthUnrolling(l) {
			markForFullUnrolling(l)
		}
	}
}

// tables knows the arrays that hold constants alone.
type tables struct {
	module llvm.Module
	roots  analysis.Roots
	bytes  map[llvm.Value]uint64
}

func findTables(g *analysis.Graph) tables {
	t := tables{g.Func.Module(), analysis.FindRoots(g), map[llvm.Value]uint64{}}
	for _, variable := range t.module.Globals() {
		if variable.IsReadOnly() {
			t.bytes[variable] = t.module.SizeOf(variable.ValueType())
		}
	}
	for _, inst := range g.Instructions() {
		if inst.Opcode() == llvm.Alloca {
			t.bytes[inst] = t.module.SizeOf(inst.AllocatedType())
		} else if inst.Opcode() == llvm.Store && !inst.Operand(0).IsConstant() {
			delete(t.bytes, t.roots.Of(inst.Operand(1)))
		}
	}
	return t
}

func (t tables) areWorthUnrolling(l *analysis.Loop) bool {
	var size, elements uint64
	for _, step := range l.Steps {
		for _, inst := range step.Node.Instructions {
			size, elements = size+1, max(elements, t.length(l, inst))
		}
	}
	return elements > 0 && elements <= longestUnrolledTable && size*elements <= largestUnrolledTable
}

// length returns the length of the table that an instruction reads at a loop's counter, or 0.
func (t tables) length(l *analysis.Loop, inst llvm.Value) uint64 {
	if inst.Opcode() != llvm.Load || !inst.Type().IsInt() || t.bytes[t.roots.Of(inst.Operand(0))] == 0 {
		return 0
	}
	terms := analysis.Decompose(t.module, inst.Operand(0), true).Terms
	for _, phi := range l.Header.Block.Phis() {
		if step := terms[phi]; step > 0 && len(terms) == 2 {
			return t.bytes[t.roots.Of(inst.Operand(0))] / uint64(step)
		}
	}
	return 0
}
