package widen

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// call emits a call that each work-item must make itself, or a primitive that lanes take part in together.
func (w *widener) call(call llvm.Value) {
	name, n := call.CalleeName(), w.Shapes.Parts
	for part := range n {
		f, active := form{call, part}, w.active(w.mask, part, n)
		switch {
		case name == analysis.SubGroupBarrier, name == analysis.SubGroupConverge:
		case w.Shapes.Lanes == 1 && analysis.IsShaped(call):
			w.firsts[f] = w.first(call.Operand(0), part)
		case w.Shapes.Lanes == 1:
			w.firsts[f] = w.ifActive(active, func() llvm.Value { return w.CloneWith(call, w.firstOperands(call, part)) })
		case analysis.IsShaped(call):
			w.define(f, w.vector(call.Operand(0), part))
		case name == analysis.SubGroupBallot:
			predicate := w.vector(call.Operand(0), part)
			votes := w.among(active, w.Compare(llvm.NE, predicate, predicate.Type().Zero()))
			w.firsts[f] = w.Resize(w.bits(w.Freeze(votes)), call.Type(), false)
		case name == analysis.SubGroupShuffle:
			w.shuffle(f)
		default:
			w.define(f, w.repeat(call, part, active))
		}
	}
}

// define gives a value the forms that its shape calls for, from the vector of its lanes.
func (w *widener) define(f form, wide llvm.Value) {
	if wide.IsNil() {
		return
	}
	shape := w.Shapes.Of(f.value)
	if hasFirst(shape) {
		w.firsts[f] = w.laneOf(f.value.Type(), wide, w.i32(0))
	}
	if hasVector(shape) {
		w.vectors[f] = wide
	}
}

func (w *widener) shuffle(f form) {
	values, lanes := w.Freeze(w.vector(f.value.Operand(0), f.part)), w.narrowest(f.value.Operand(1), f.part)
	lanes = w.And(w.Freeze(lanes), lanes.Type().Const(int64(w.Shapes.Lanes-1)))
	if !lanes.Type().IsVector() {
		w.firsts[f] = w.Extract(values, lanes)
		return
	}
	w.vectors[f] = w.permute(values, lanes)
}

func (w *widener) firstOperands(inst llvm.Value, part int) []llvm.Value {
	return sequence(inst.NumOperands(), func(i int) llvm.Value { return w.first(inst.Operand(i), part) })
}

// ifActive emits scalar code that runs only if a lane is active, and returns its result, if any.
func (w *widener) ifActive(active llvm.Value, emit func() llvm.Value) llvm.Value {
	if active.IsNil() {
		return emit()
	}
	var t llvm.Type
	return w.choose(w.any(active), func() llvm.Value {
		result := emit()
		if t = result.Type(); t.IsVoid() {
			return llvm.Value{}
		}
		return result
	}, func() llvm.Value {
		if t.IsVoid() {
			return llvm.Value{}
		}
		return t.Zero()
	})
}
