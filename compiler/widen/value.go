package widen

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const inactiveIsNoPoison legal.Condition = "loops/poison: a work-item from which others are inferred computes no poison"

func hasFirst(s analysis.Shape) bool  { return s.Lanes.Kind <= analysis.Loose }
func hasVector(s analysis.Shape) bool { return s.Lanes.Kind >= analysis.Loose }

// isInferred reports whether the parts of a value may be inferred from the first, whose lanes may be inactive.
func isInferred(s analysis.Shape) bool { return s.Parts.Kind <= analysis.Loose && !s.Parts.Uniform() }

// partsOf returns how many different parts a value of that shape has.
func (w *widener) partsOf(s analysis.Shape) int {
	if s.Parts.Uniform() {
		return 1
	}
	return w.Shapes.Parts
}

// formOf looks through the instructions that the guards have made idle.
func (w *widener) formOf(v llvm.Value, part int) (form, analysis.Shape) {
	for same, _ := w.Shapes.Guarded(v); !same.IsNil(); same, _ = w.Shapes.Guarded(v) {
		v = same
	}
	shape := w.Shapes.Of(v)
	return form{v, min(part, w.partsOf(shape)-1)}, shape
}

// first returns a value in the first lane of a part. If that lane is inactive, it is what the lane
// would have had, and the caller must call extrapolate.
func (w *widener) first(v llvm.Value, part int) llvm.Value {
	f, shape := w.formOf(v, part)
	if known, ok := w.firsts[f]; ok {
		return known
	}
	switch {
	case !hasFirst(shape):
		return w.Extract(w.vector(v, part), w.i32(0))
	case f.value.IsParam():
		return w.Param(f.value, f.part)
	}
	return f.value
}

// A derivation is a vector that is made where it is needed, and may be used again in that block.
type derivation struct {
	form
	block llvm.Block
}

// vector returns a value in all lanes of a part.
func (w *widener) vector(v llvm.Value, part int) llvm.Value {
	f, shape := w.formOf(v, part)
	if known, ok := w.vectors[f]; ok {
		return known
	}
	key := derivation{f, w.Block()}
	if _, ok := w.derived[key]; !ok {
		if hasVector(shape) {
			w.derived[key] = w.elementwise(f.value, f.part)
		} else {
			w.extrapolate(f.value)
			w.derived[key] = w.ramp(w.first(v, part), shape.Lanes.Stride)
		}
	}
	return w.derived[key]
}

// isDeferred reports whether an instruction's vector is made only on demand. Most of these are
// addresses, which accesses prefer to take apart.
func isDeferred(inst llvm.Value, shape analysis.Shape) bool {
	op := inst.Opcode()
	return op == llvm.GEP || op == llvm.AddrSpaceCast || shape.Lanes.Kind == analysis.Loose && op != llvm.Call
}

// ramp returns the vector that starts at a value and has that stride.
func (w *widener) ramp(first llvm.Value, stride int64) llvm.Value {
	switch t := first.Type(); {
	case stride == 0:
		return w.broadcast(first)
	case t.IsPtr():
		return w.Offset(first, w.steps(w.Int(64), stride))
	default:
		return w.Add(w.broadcast(first), w.steps(t, stride))
	}
}

func (w *widener) steps(t llvm.Type, stride int64) llvm.Value {
	return llvm.ConstVector(sequence(w.Shapes.Lanes, func(i int) llvm.Value { return t.Const(int64(i) * stride) }))
}

// extrapolate notes that other work-items' copies of a value are inferred from one that may be inactive.
// Its computation may then overflow, where that of an active work-item would not.
func (w *widener) extrapolate(v llvm.Value) {
	if w.extrapolated[v] || !v.IsInstruction() {
		return
	}
	if shape := w.Shapes.Of(v); shape.Uniform() || !hasFirst(shape) {
		return
	}
	w.extrapolated[v] = true
	for _, operand := range v.Operands() {
		w.extrapolate(operand)
	}
}

func (w *widener) dropExtrapolatedFlags() {
	if !inactiveIsNoPoison.Applies() {
		return
	}
	for v := range w.extrapolated {
		for part := range w.Shapes.Parts {
			if scalar, ok := w.firsts[form{v, part}]; ok && scalar.IsInstruction() {
				scalar.DropPoisonFlags()
			}
		}
	}
}

func isScalar(t llvm.Type) bool { return t.Bits() != 0 }

// wideType returns the type that holds a value in each lane. A source vector becomes an array.
func (w *widener) wideType(t llvm.Type) llvm.Type {
	switch {
	case isScalar(t):
		return t.Vector(w.Shapes.Lanes)
	case t.IsStruct():
		return w.Struct(sequence(t.Len(), func(i int) llvm.Type { return w.wideType(t.Field(i)) })...)
	}
	return w.wideType(t.Elem()).Array(uint64(t.Len()))
}

func (w *widener) assemble(t llvm.Type, member func(i int) llvm.Value) llvm.Value {
	whole := t.Poison()
	for i := range t.Len() {
		whole = w.WithMember(whole, member(i), i)
	}
	return whole
}

func (w *widener) broadcast(v llvm.Value) llvm.Value {
	t := v.Type()
	switch {
	case v.IsUndef():
		return w.wideType(t).Undef()
	case isScalar(t):
		return w.Splat(v, w.Shapes.Lanes)
	}
	return w.assemble(w.wideType(t), func(i int) llvm.Value { return w.broadcast(w.Member(v, i)) })
}

// laneOf returns one lane of a wide value, as the source's type t.
func (w *widener) laneOf(t llvm.Type, wide, index llvm.Value) llvm.Value {
	if isScalar(t) {
		return w.Extract(wide, index)
	}
	return w.assemble(t, func(i int) llvm.Value { return w.laneOf(t.Field(i), w.Member(wide, i), index) })
}

func (w *widener) withLane(wide, v, index llvm.Value) llvm.Value {
	if isScalar(v.Type()) {
		return w.Insert(wide, v, index)
	}
	return w.assemble(wide.Type(), func(i int) llvm.Value { return w.withLane(w.Member(wide, i), w.Member(v, i), index) })
}

// blend takes the active lanes from one wide value and the others from another.
func (w *widener) blend(active, yes, no llvm.Value) llvm.Value {
	switch t := yes.Type(); {
	case active.IsNil():
		return yes
	case t.IsVector():
		return w.Select(active, yes, no)
	default:
		return w.assemble(t, func(i int) llvm.Value { return w.blend(active, w.Member(yes, i), w.Member(no, i)) })
	}
}
