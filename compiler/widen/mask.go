package widen

import "trefoil/compiler/llvm"

// A mask says which work-items of the block are active.
type mask struct {
	parts    []llvm.Value // a vector of booleans for each part, or nil if all are active
	occupied bool         // whether one is known to be
}

func (m mask) isFull() bool { return m.parts == nil }

// active returns the lanes for which one of so many copies of an instruction runs, or nil for all.
// A single copy serves every part.
func (w *widener) active(m mask, part, copies int) llvm.Value {
	switch {
	case m.isFull():
		return llvm.Value{}
	case copies > 1:
		return m.parts[part]
	}
	union := m.parts[0]
	for _, other := range m.parts[1:] {
		union = w.Or(union, other)
	}
	return union
}

// occupancy returns whether any lane is active for such a copy, or nil if that is certain.
func (w *widener) occupancy(m mask, part, copies int) llvm.Value {
	if m.isFull() || m.occupied && copies == 1 {
		return llvm.Value{}
	}
	return w.any(w.active(m, part, copies))
}

func (w *widener) maskType() llvm.Type { return w.Int(1).Vector(w.Shapes.Lanes) }

// orAll replaces the nil that stands for all lanes.
func (w *widener) orAll(active llvm.Value) llvm.Value {
	if active.IsNil() {
		return w.maskType().Const(1)
	}
	return active
}

func (w *widener) bits(lanes llvm.Value) llvm.Value {
	return w.Cast(llvm.BitCast, w.orAll(lanes), w.Int(w.Shapes.Lanes))
}

func (w *widener) any(lanes llvm.Value) llvm.Value {
	bits := w.bits(lanes)
	return w.Compare(llvm.NE, bits, bits.Type().Zero())
}

// among returns the active lanes in which a condition holds. The others may have poison for it.
func (w *widener) among(active, condition llvm.Value) llvm.Value {
	return w.blend(active, condition, w.maskType().Zero())
}

func (w *widener) narrowed(m mask, condition llvm.Value, outcome bool) mask {
	n := w.Shapes.Parts
	return mask{parts: sequence(n, func(part int) llvm.Value {
		holds := w.vector(condition, part)
		if !outcome {
			holds = w.Not(holds)
		}
		return w.among(w.active(m, part, n), holds)
	})}
}

// unlessFull emits code for the active lanes, and a copy of it for when those are all.
func (w *widener) unlessFull(active llvm.Value, emit func(active llvm.Value) llvm.Value) llvm.Value {
	if active.IsNil() {
		return emit(active)
	}
	bits := w.bits(active)
	return w.choose(w.Compare(llvm.EQ, bits, bits.Type().Const(-1)),
		func() llvm.Value { return emit(llvm.Value{}) }, func() llvm.Value { return emit(active) })
}
