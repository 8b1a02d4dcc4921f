package transform

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

const (
	rowPiece           = 8  // iterations
	largestUnrolledRow = 40 // instructions in one
)

// MarkRowLoops asks LLVM to unroll each loop in which a work-item walks along a row of its own, so that
// its accesses can be bundled. It reports whether there is one.
func MarkRowLoops(s *analysis.Shapes) bool {
	c, marked := s.Func.Module().Context(), false
	for _, l := range s.Loops {
		if l.IsInnermost() && walksAlongRow(s, l) {
			count := c.NodeOf(c.TextNode("llvm.loop.unroll.count"), c.Int(32).Const(rowPiece).Node())
			l.Latch().Block.Terminator().Annotate("llvm.loop", c.LoopHints(count))
			marked = true
		} else {
			setLoopHint(l, noUnrolling)
		}
	}
	return marked
}

// MarkAllButRuns tells LLVM's vectorizer to leave the loops that are no runs, and reports whether any is.
func MarkAllButRuns(g *analysis.Graph) (found bool) {
	c := g.Func.Module().Context()
	for _, l := range g.Loops {
		if g.IsRun(l) {
			found = true
			continue
		}
		done := c.NodeOf(c.TextNode("llvm.loop.isvectorized"), c.Int(32).Const(1).Node())
		l.Latch().Block.Terminator().Annotate("llvm.loop", c.LoopHints(done))
	}
	return found
}

func walksAlongRow(s *analysis.Shapes, l *analysis.Loop) bool {
	if len(l.Steps) > 1 || len(l.Header.Instructions) > largestUnrolledRow {
		return false
	}
	m, found := s.Func.Module(), false
	for _, inst := range l.Header.Instructions {
		if inst.Opcode() == llvm.Call && inst.TouchesMemory() && !analysis.IsAssertion(inst) {
			return false
		}
		if !isScattered(s, inst) {
			continue
		}
		t := analysis.AccessedType(inst)
		step, _, steady := s.Advance(l, analysis.Address(inst))
		if steady && len(step.Terms) == 0 && max(step.Constant, -step.Constant) == int64(m.SizeOf(t)) {
			found = found || t.Len() == 1
		} else if s.IsDivergent(l) {
			return false // the rows of a sparse matrix are too short, and a gather would remain
		}
	}
	return found
}

// isScattered reports whether an instruction is a plain access whose lanes are not next to each other.
func isScattered(s *analysis.Shapes, inst llvm.Value) bool {
	if !analysis.IsPlain(inst) || s.IsOnStack(analysis.Address(inst)) {
		return false
	}
	t := analysis.AccessedType(inst)
	size, lanes := int64(t.Elem().Bits()/8), s.Of(analysis.Address(inst)).Lanes
	if t.IsArray() || t.Elem().IsPtr() || size == 0 || size > 8 || size&(size-1) != 0 || t.Elem().Bits()%8 != 0 {
		return false
	}
	return lanes.Kind == analysis.Varying || max(lanes.Stride, -lanes.Stride) > size*int64(t.Len())
}

// HasScatteredAccess reports whether there is anything for Bundle and MarkRowLoops to do.
func HasScatteredAccess(s *analysis.Shapes) bool {
	for _, inst := range s.Instructions() {
		if isScattered(s, inst) {
			return true
		}
	}
	return false
}
