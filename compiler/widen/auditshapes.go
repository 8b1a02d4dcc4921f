package widen

import (
	"fmt"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// auditInstruction tests the shape of an instruction's result. It computes every lane from the operands, whose
// shapes have been tested before, so the first conclusion that is false is the one to fail.
func (w *widener) auditInstruction(inst llvm.Value) {
	if !isScalar(inst.Type()) || w.Shapes.Lanes*w.Shapes.Parts == 1 || w.mayBeUndefined(inst) {
		return
	}
	same, guarded := w.Shapes.Guarded(inst)
	switch op := inst.Opcode(); {
	case op == llvm.Phi:
		w.auditPhi(inst)
	case analysis.IsShaped(inst):
		w.auditShape(inst, "barriers", analysis.AcrossLanes, func(part int) llvm.Value { return w.comparable(inst.Operand(0), part) })
	case !analysis.Address(inst).IsNil(), op == llvm.Call && !isPure(inst), !w.hasVectorForm(inst):
	case !same.IsNil():
		w.assertLanes(inst, "tiles", "a guard makes a choice fall on one operand in the whole tile", func(part int) llvm.Value {
			return w.differ(w.recompute(inst, part), w.comparable(same, part))
		})
	case guarded, w.Shapes.IsPeriodic(inst):
		w.auditShape(inst, "tiles", w.operandAxes(inst), func(part int) llvm.Value { return w.recompute(inst, part) })
	case w.isAffine(inst):
		w.auditAffine(inst)
	default:
		w.auditShape(inst, "loops", w.operandAxes(inst), func(part int) llvm.Value { return w.recompute(inst, part) })
	}
}

// operandAxes returns those along which any operand differs. Along the others, nothing has been concluded.
func (w *widener) operandAxes(inst llvm.Value) (axes analysis.Axes) {
	for _, operand := range inst.Operands() {
		axes |= w.Shapes.Of(operand).DiffersOn()
	}
	return axes
}

// recompute applies an instruction to the lanes of its operands. Like comparable, it gives addresses as integers.
func (w *widener) recompute(inst llvm.Value, part int) llvm.Value {
	switch op := inst.Opcode(); {
	case op.IsDivision():
		return w.divide(inst, part, w.active(w.mask, part, w.Shapes.Parts))
	case op == llvm.AddrSpaceCast:
		return w.comparable(inst.Operand(0), part)
	case op != llvm.GEP:
		return w.asNumber(w.elementwise(inst, part))
	}
	sum := w.comparable(inst.Operand(0), part)
	for index, bytes := range w.module.Terms(inst) {
		term := sum.Type().Const(bytes)
		if !index.IsNil() {
			term = w.Mul(w.Resize(w.vector(index, part), sum.Type(), true), term)
		}
		sum = w.Add(sum, term)
	}
	return sum
}

// comparable returns the lanes of a value as the code has them, but addresses as integers, on which LLVM can prove
// more of the tests.
func (w *widener) comparable(v llvm.Value, part int) llvm.Value {
	switch shape := w.Shapes.Of(v); {
	case !v.Type().IsPtr():
		return w.vector(v, part)
	case !hasVector(shape):
		return w.ramp(w.number(w.first(v, part)), shape.Lanes.Stride)
	case v.Opcode() == llvm.GEP, v.Opcode() == llvm.AddrSpaceCast:
		return w.recompute(v, part)
	}
	return w.number(w.vector(v, part))
}

func (w *widener) asNumber(v llvm.Value) llvm.Value {
	if v.Type().Elem().IsPtr() {
		return w.number(v)
	}
	return v
}

// auditShape compares the actual lanes of each part with those that a value's shape implies along some axes.
func (w *widener) auditShape(v llvm.Value, pass string, axes analysis.Axes, actual func(part int) llvm.Value) {
	shape, known := w.Shapes.Of(v), map[int]llvm.Value{}
	truth := func(part int) llvm.Value {
		if known[part].IsNil() {
			known[part] = actual(part)
		}
		return known[part]
	}
	if lanes := shape.Lanes; axes&analysis.AcrossLanes != 0 && lanes.Kind <= analysis.Loose {
		w.assertLanes(v, pass, statement(v, lanes, amongLanes), func(part int) llvm.Value {
			return w.differIn(lanes.Kind, truth(part), w.ramp(w.asNumber(w.first(v, part)), lanes.Stride))
		})
		w.auditAlignment(v, pass)
	}
	if parts := shape.Parts; axes&analysis.AcrossParts != 0 && parts.Kind <= analysis.Loose {
		w.assertLanes(v, pass, statement(v, parts, amongParts), func(part int) llvm.Value {
			implied := w.comparable(v, 0)
			if parts.Stride != 0 {
				implied = w.Add(implied, implied.Type().Const(int64(part)*parts.Stride))
			}
			return w.differIn(parts.Kind, truth(part), implied)
		})
	}
}

const amongLanes, amongParts = "the lanes of a vector", "the vectors of a tile"

func statement(v llvm.Value, a analysis.Axis, among string) string {
	subject := "a value"
	if v.Type().IsPtr() {
		subject = "an address"
	} else if v.Type().Bits() == 1 {
		subject = "a predicate"
	}
	if a.Uniform() {
		return fmt.Sprintf("%s is uniform across %s", subject, among)
	}
	return fmt.Sprintf("%s has %v across %s", subject, a, among)
}

func (w *widener) auditAlignment(v llvm.Value, pass string) {
	if align := min(w.Shapes.Of(v).Align, 63); align > 0 && v.Type().IsInt() {
		w.assertLanes(v, pass, fmt.Sprintf("the first lane of a value is a multiple of %d", uint64(1)<<align), func(part int) llvm.Value {
			return w.broadcast(w.Compare(llvm.NE, w.And(w.first(v, part), v.Type().Const(1<<align-1)), v.Type().Zero()))
		})
	}
}

// auditParams tests what is assumed of the ids.
func (w *widener) auditParams() {
	for _, param := range w.Shapes.Func.Params() {
		if param.IsUsed() {
			w.auditAlignment(param, "loops")
		}
	}
}

// isAudited reports whether a phi has a shape to test, and a value on every edge.
func (w *widener) isAudited(phi llvm.Value) bool {
	return w.Audit != nil && isScalar(phi.Type()) && w.Shapes.Lanes*w.Shapes.Parts > 1 && w.phiAxes(phi) != 0 &&
		!w.mayBeUndefined(phi)
}

// mayBeUndefined reports whether a value comes from a phi that gets none on some edge, as in a loop with two entries.
// It is not used on that way, and its shape says nothing of it there. What is loaded is defined again.
func (w *widener) mayBeUndefined(v llvm.Value) bool {
	if w.undefined != nil {
		return w.undefined[v]
	}
	w.undefined = map[llvm.Value]bool{}
	var work []llvm.Value
	for _, inst := range w.Shapes.Instructions() {
		if inst.Opcode() == llvm.Phi && slices.ContainsFunc(inst.Operands(), llvm.Value.IsUndef) {
			work = append(work, inst)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if inst := work[0]; !w.undefined[inst] && analysis.Address(inst).IsNil() {
			w.undefined[inst] = true
			work = append(work, inst.Users()...)
		}
	}
	return w.undefined[v]
}

// phiAxes returns the axes along which a phi has a stride that its work-items could break: by their operands, or
// by taking different ways anywhere in the function.
func (w *widener) phiAxes(phi llvm.Value) (axes analysis.Axes) {
	shape := w.Shapes.Of(phi)
	if shape.Lanes.Kind <= analysis.Loose && w.Shapes.Lanes > 1 {
		axes |= analysis.AcrossLanes
	}
	if shape.Parts.Kind <= analysis.Loose && w.Shapes.Parts > 1 {
		axes |= analysis.AcrossParts
	}
	return axes & (w.operandAxes(phi) | w.Shapes.BranchAxes())
}

// actualPhi returns the variable in which each work-item of a part keeps the value of the edge that it took.
func (w *widener) actualPhi(phi llvm.Value, part int) llvm.Value {
	f := form{phi, part}
	if w.actual[f].IsNil() {
		t := phi.Type()
		if t.IsPtr() {
			t = w.Int(64)
		}
		w.actual[f] = w.locals.Alloca(w.wideType(t))
	}
	return w.actual[f]
}

func (w *widener) setActualPhi(phi, incoming llvm.Value, m mask) {
	for part := range w.Shapes.Parts {
		variable := w.actualPhi(phi, part)
		w.Store(w.blend(w.active(m, part, w.Shapes.Parts), w.comparable(incoming, part), w.Load(variable.AllocatedType(), variable)), variable)
	}
}

func (w *widener) auditPhi(phi llvm.Value) {
	if w.isAudited(phi) {
		w.auditShape(phi, "loops", w.phiAxes(phi), func(part int) llvm.Value {
			return w.Load(w.actualPhi(phi, part).AllocatedType(), w.actualPhi(phi, part))
		})
	}
	if window := w.Shapes.GuardedWindow(phi); window != nil {
		first := w.first(window.First, 0)
		trips := w.Sub(w.Add(w.first(window.Limit, 0), phi.Type().Const(window.Excess)), first)
		w.assertLanes(phi, "tiles", "a loop keeps to the trip count that its guards cover", func(int) llvm.Value {
			return w.broadcast(w.Compare(llvm.UGT, w.Sub(w.first(phi, 0), first), trips))
		})
	}
}

// assertLanes tests that a condition is false in each active lane of each part.
func (w *widener) assertLanes(about llvm.Value, pass, statement string, wrong func(part int) llvm.Value) {
	w.Audit.Assert(w.Builder, w.inNoLane(wrong), about, pass, statement)
}

func (w *widener) inNoLane(wrong func(part int) llvm.Value) llvm.Value {
	all := w.maskType().Zero()
	for part := range w.Shapes.Parts {
		all = w.Or(w.among(w.active(w.mask, part, w.Shapes.Parts), wrong(part)), all)
	}
	return w.Not(w.Freeze(w.any(all)))
}

// differIn compares two values in the bits that a kind of stride speaks of.
func (w *widener) differIn(kind analysis.Kind, x, y llvm.Value) llvm.Value {
	if kind == analysis.Exact {
		return w.differ(x, y)
	}
	words := like(x, w.Int(32))
	return w.differ(w.Resize(x, words, false), w.Resize(y, words, false))
}

// differ compares bits, but takes all NaNs for the same.
func (w *widener) differ(x, y llvm.Value) llvm.Value {
	t := x.Type().Elem()
	if !t.IsFloat() {
		return w.Compare(llvm.NE, x, y)
	}
	asInteger := like(x, w.Int(t.Bits()))
	isNumber := w.Or(w.Compare(llvm.Ordered, x, x), w.Compare(llvm.Ordered, y, y))
	return w.And(isNumber, w.Compare(llvm.NE, w.Cast(llvm.BitCast, x, asInteger), w.Cast(llvm.BitCast, y, asInteger)))
}
