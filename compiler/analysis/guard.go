package analysis

import (
	"slices"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

// A guard's operands are computed before its block starts, so they must be free of side effects and of traps.
const guardedIsExact legal.Condition = "tiles/exact: the corners of a block bound only a value with exact strides"

// Guard is a condition that can be tested before a block of work-items starts, and that holds for most
// blocks: that a comparison of an id with a bound comes out the same in all of its work-items.
type Guard struct {
	Predicate llvm.Predicate
	ID, Bound llvm.Value // ID has exact strides. Bound is uniform, or an id too, as at the diagonal of a matrix.
	// Outcome is 1 or -1 if the comparison must also be true or false, as when a clamp is to do nothing.
	Outcome int
	// With a Window, all this must hold for every value of its counter together.
	Slide
}

// Guarded returns the value that an instruction comes to while the guards hold. For a comparison,
// which is then uniform, that is nil.
func (s *Shapes) Guarded(inst llvm.Value) (llvm.Value, bool) {
	outcome, ok := s.guarded[inst]
	return outcome, ok
}

// Past this, testing the guards costs more than it saves.
const maxGuards = 48

// isEarly reports whether a value can be computed before the block of work-items starts.
func (s *Shapes) isEarly(v llvm.Value) bool {
	if v.IsParam() {
		return s.Of(v).Uniform() || s.Guardable[v]
	}
	return s.early[v] || !v.IsInstruction()
}

func (s *Shapes) tryGuard(n *Node, inst llvm.Value) {
	if len(s.Guardable) == 0 {
		return
	}
	if s.trySlide(n, inst); len(s.Periods) < maxGuards && s.tryPeriod(inst) || !isRepeatable(inst) && !s.isSharedQuotient(inst) {
		return
	}
	s.early[inst] = !slices.ContainsFunc(inst.Operands(), func(v llvm.Value) bool { return !s.isEarly(v) })
	if len(s.Guards) >= maxGuards {
		return
	}
	switch predicate, isBound := bounds[inst.Intrinsic()]; {
	case inst.Opcode() == llvm.ICmp:
		s.guardComparison(inst, llvm.Value{}, 0)
	case inst.Opcode() == llvm.Select:
		s.guardSelect(inst)
	case inst.Intrinsic() == abs && s.addGuard(llvm.SGE, inst.Operand(0), inst.Type().Zero(), 1):
		s.reduceTo(inst, inst.Operand(0))
	case isBound:
		for i := range 2 {
			if id := inst.Operand(i); s.addGuard(predicate, id, inst.Operand(1-i), 1) {
				s.reduceTo(inst, id)
			}
		}
	}
}

// reduceTo notes that an instruction is the same as one of its operands while the guards hold.
func (s *Shapes) reduceTo(inst, operand llvm.Value) {
	s.guarded[inst] = operand
	if slide, ok := s.slides[operand]; ok {
		s.slides[inst] = slide
	}
}

// Invariant is the annotation of a load that is always possible, and whose result is the same for as
// long as the function runs.
const Invariant = "trefoil.invariant"

// isRepeatable reports whether an instruction gives the same result wherever its operands are known.
func isRepeatable(inst llvm.Value) bool {
	op := inst.Opcode()
	return op != llvm.Phi && inst.IsSpeculatable() || op == llvm.Load && inst.IsAnnotated(Invariant)
}

// isSharedQuotient accepts a division that a guard can make without a trap, and only once for its block.
func (s *Shapes) isSharedQuotient(inst llvm.Value) bool {
	op := inst.Opcode()
	return (op == llvm.UDiv || op == llvm.URem) && s.isFixed(inst.Operand(0)) && s.isFixed(inst.Operand(1))
}

// guardComparison makes a comparison uniform. With a select, it also fixes the comparison's outcome.
func (s *Shapes) guardComparison(comparison, choice llvm.Value, outcome int) {
	p, x, y := comparison.Predicate(), comparison.Operand(0), comparison.Operand(1)
	if !s.addGuard(p, x, y, outcome) && !s.addGuard(p.Swapped(), y, x, outcome) {
		return
	}
	s.guarded[comparison] = llvm.Value{}
	if outcome != 0 {
		s.reduceTo(choice, choice.Operand((3-outcome)/2))
	}
}

// guardSelect expects a choice between an id and a uniform value, or its mirror image, to fall on the id.
func (s *Shapes) guardSelect(choice llvm.Value) {
	condition, yes, no := choice.Operand(0), choice.Operand(1), choice.Operand(2)
	if _, ok := s.guarded[condition]; !ok || condition.Opcode() != llvm.ICmp {
		return
	}
	isUsual := func(id, other llvm.Value) bool {
		mirrored := id == condition.Operand(0) && other.Opcode() == llvm.Sub && other.Operand(1) == id
		return s.isID(id) && (s.isFixed(other) || mirrored) && (s.isEarly(id) || id == condition.Operand(0))
	}
	if isUsual(yes, no) {
		s.guardComparison(condition, choice, 1)
	} else if isUsual(no, yes) {
		s.guardComparison(condition, choice, -1)
	}
}

func (s *Shapes) isID(v llvm.Value) bool {
	const largestStride = 1 << 10
	small := func(a Axis) bool {
		return guardedIsExact.Holds(a.Kind == Exact) && a.Kind != Varying && max(a.Stride, -a.Stride) <= largestStride
	}
	shape, t := s.Of(v), v.Type()
	return t.IsInt() && t.Bits() >= 32 && !shape.Uniform() && small(shape.Lanes) && small(shape.Parts) &&
		shape.Lanes.Stride != -1<<63 && shape.Parts.Stride != -1<<63
}

// areCrossing reports whether one id changes along the lanes alone, and another only from part to part.
func (s *Shapes) areCrossing(x, y llvm.Value) bool {
	return s.isEarly(y) && s.isID(y) && s.Of(x).Parts.Uniform() && s.Of(y).Lanes.Uniform()
}

func (s *Shapes) addGuard(p llvm.Predicate, id, bound llvm.Value, outcome int) bool {
	slide, slides := s.slides[id]
	if known := s.isEarly(id) || slides && slide.isNarrow(outcome != 0); !known || !s.isID(id) {
		return false
	}
	if !s.isFixed(bound) && (slides || outcome != 0 || !s.areCrossing(id, bound)) {
		return false
	}
	s.Guards = append(s.Guards, Guard{p, id, bound, outcome, slide})
	return true
}
