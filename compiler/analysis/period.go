package analysis

import "trefoil/compiler/llvm"

// Period is a condition like a Guard: that a block of work-items lies within one period of a quotient or
// a remainder, as most do where a flat id is cut into rows, or where edges wrap around. The quotient is
// then uniform, and the remainder has the strides of the id.
type Period struct {
	ID, Length llvm.Value
	Signed     bool // whether both must also be positive
	Slide
}

// Too many blocks would straddle the ends of shorter periods.
const shortestPeriod = 96

// IsPeriodic reports whether an instruction is a quotient or a remainder that has a Period.
func (s *Shapes) IsPeriodic(inst llvm.Value) bool { return s.periodic[inst] }

func isRemainder(inst llvm.Value) bool {
	return inst.Opcode() != llvm.UDiv && inst.Opcode() != llvm.SDiv
}

func (s *Shapes) tryPeriod(inst llvm.Value) bool {
	length := s.periodOf(inst)
	if length.IsNil() {
		return false
	}
	id, op := inst.Operand(0), inst.Opcode()
	slide, slides := s.slides[id]
	stride := s.Of(id).Lanes.Stride
	if n, constant := length.Int(); constant && n < shortestPeriod*stride || stride <= 0 || !s.isFixed(length) ||
		!s.isID(id) || !s.isEarly(id) && (!slides || !slide.isNarrow(false)) {
		return false
	}
	s.Periods = append(s.Periods, Period{id, length, op == llvm.SDiv || op == llvm.SRem, slide})
	if s.periodic[inst], s.early[inst] = true, !slides; slides && isRemainder(inst) {
		s.slides[inst] = slide
	}
	return true
}

// periodOf returns an instruction's divisor, or nil. A mask counts as one unless alignment does as well.
func (s *Shapes) periodOf(inst llvm.Value) llvm.Value {
	switch op := inst.Opcode(); {
	case op.IsDivision():
		return inst.Operand(1)
	case op == llvm.And && s.Of(inst.Operand(0)).Align == 0:
		if mask, constant := inst.Operand(1).Int(); constant && mask > 0 && mask < 1<<30 && mask&(mask+1) == 0 {
			return inst.Type().Const(mask + 1)
		}
	}
	return llvm.Value{}
}

func (s *Shapes) periodicShape(inst llvm.Value) Shape {
	if id := s.Of(inst.Operand(0)); isRemainder(inst) {
		return Shape{Lanes: id.Lanes, Parts: id.Parts}
	}
	return Shape{}
}
