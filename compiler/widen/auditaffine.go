package widen

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// isAffine reports whether an instruction adds or scales operands that have strides, as far as its own are trusted.
// It then has a stride if it has one between any two work-items, which scalar code can test.
func (w *widener) isAffine(inst llvm.Value) bool {
	shape, op := w.Shapes.Of(inst), inst.Opcode()
	switch op {
	case llvm.Add, llvm.Sub, llvm.Trunc, llvm.PtrToInt, llvm.AddrSpaceCast, llvm.GEP:
	case llvm.Mul, llvm.Shl:
		if !inst.Operand(1).IsConstant() {
			return false
		}
	default:
		if op != llvm.Or || !inst.IsDisjoint() {
			return false
		}
	}
	trust := func(a analysis.Axis) analysis.Kind {
		if inst.Type().Bits() <= 32 && op == llvm.Trunc {
			return max(a.Kind, analysis.Loose)
		}
		return a.Kind
	}
	return hasFirst(shape) && !slices.ContainsFunc(inst.Operands(), func(v llvm.Value) bool {
		from := w.Shapes.Of(v)
		return from.Lanes.Kind > trust(shape.Lanes) || from.Parts.Kind > trust(shape.Parts) ||
			op == llvm.GEP && v.Type().Bits() < 64 && !from.Uniform()
	})
}

// auditAffine tests the last lane of the first part, and the first lane of the last.
func (w *widener) auditAffine(inst llvm.Value) {
	shape, axes := w.Shapes.Of(inst), w.operandAxes(inst)
	test := func(axisOf func(analysis.Shape) analysis.Axis, steps int, among string) {
		at := func(v llvm.Value) llvm.Value {
			return w.stepped(w.first(v, 0), axisOf(w.Shapes.Of(v)).Stride, w.i32(steps))
		}
		operands := sequence(inst.NumOperands(), func(i int) llvm.Value { return at(inst.Operand(i)) })
		var actual llvm.Value
		if inst.Opcode() == llvm.Or {
			actual = w.Add(operands[0], operands[1])
		} else {
			actual = w.CloneWith(inst, operands)
			actual.DropPoisonFlags()
		}
		wrong := w.differIn(axisOf(shape).Kind, w.asNumber(actual), w.asNumber(at(inst)))
		w.Audit.Assert(w.Builder, w.Not(w.Freeze(wrong)), inst, "loops", statement(inst, axisOf(shape), among))
	}
	if axes&analysis.AcrossLanes != 0 {
		test(func(s analysis.Shape) analysis.Axis { return s.Lanes }, w.Shapes.Lanes-1, amongLanes)
		w.auditAlignment(inst, "loops")
	}
	if axes&analysis.AcrossParts != 0 && shape.Parts.Kind <= analysis.Loose {
		test(func(s analysis.Shape) analysis.Axis { return s.Parts }, w.Shapes.Parts-1, amongParts)
	}
}
