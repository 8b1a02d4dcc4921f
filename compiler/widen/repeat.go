package widen

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// repeat runs an instruction once for each active lane, and returns the vector of its results, if any.
func (w *widener) repeat(inst llvm.Value, part int, active llvm.Value) llvm.Value {
	w.remark(inst, "runs once for each work-item: "+describe(inst))
	operands := sequence(inst.NumOperands(), func(i int) laneReader { return w.reader(inst.Operand(i), part) })
	return w.forEachLane(inst.Type(), active, false, func(lane llvm.Value) llvm.Value {
		clone := w.CloneWith(inst, sequence(len(operands), func(i int) llvm.Value { return operands[i](lane) }))
		if !analysis.Address(inst).IsNil() && !inst.IsAtomic() {
			clone.SetAlignment(1) // a host pointer need not be aligned
		}
		return clone
	})
}

func describe(inst llvm.Value) string {
	if inst.Opcode() == llvm.Call {
		return "a call of " + inst.CalleeName()
	}
	return "the operation has no vector form"
}

// A laneReader returns one lane of a value.
type laneReader func(lane llvm.Value) llvm.Value

func (w *widener) reader(v llvm.Value, part int) laneReader {
	if shape := w.Shapes.Of(v); shape.Lanes.Kind == analysis.Exact {
		w.extrapolate(v)
		first := w.first(v, part)
		return func(lane llvm.Value) llvm.Value { return w.stepped(first, shape.Lanes.Stride, lane) }
	}
	return w.vectorReader(v.Type(), w.vector(v, part))
}

func (w *widener) stepped(first llvm.Value, stride int64, lane llvm.Value) llvm.Value {
	switch t := first.Type(); {
	case stride == 0:
		return first
	case t.IsPtr():
		return w.Offset(first, w.Mul(w.Resize(lane, w.Int(64), false), w.i64(stride)))
	default:
		return w.Add(first, w.Mul(w.Resize(lane, t, false), t.Const(stride)))
	}
}

// vectorReader reads lanes through memory, which is faster than taking them out of a register.
func (w *widener) vectorReader(t llvm.Type, wide llvm.Value) laneReader {
	if !isPlainScalar(t) {
		return func(lane llvm.Value) llvm.Value { return w.laneOf(t, wide, lane) }
	}
	spilled := w.locals.Alloca(wide.Type())
	w.Store(wide, spilled)
	return func(lane llvm.Value) llvm.Value { return w.Load(t, w.GEP(t, spilled, lane)) }
}

// forwardedReader is a vectorReader whose stores are narrow enough to be forwarded to each lane's load.
func (w *widener) forwardedReader(wide llvm.Value) laneReader {
	t := wide.Type().Elem()
	piece := w.widestForwardedStore() * 8 / t.Bits()
	if wide.Type().Len() <= piece {
		return w.vectorReader(t, wide)
	}
	spilled := w.locals.Alloca(wide.Type())
	for first := 0; first < wide.Type().Len(); first += piece {
		w.Store(w.Slice(wide, first, piece), w.GEP(t, spilled, w.i32(first))).MakeVolatile() // or LLVM joins them
	}
	return func(lane llvm.Value) llvm.Value { return w.Load(t, w.GEP(t, spilled, lane)) }
}

// forEachLane emits a body for each active lane, in order, and collects its results of type t.
func (w *widener) forEachLane(t llvm.Type, active llvm.Value, unroll bool, body laneReader) llvm.Value {
	var results llvm.Value
	if !t.IsVoid() {
		results = w.locals.Alloca(w.wideType(t))
		w.Store(w.wideType(t).Zero(), results)
	}
	once := func(lane llvm.Value) {
		if result := body(lane); !results.IsNil() {
			w.Store(w.withLane(w.Load(w.wideType(t), results), result, lane), results)
		}
	}
	if unroll && active.IsNil() {
		for lane := range w.Shapes.Lanes {
			once(w.i32(lane))
		}
	} else {
		w.forEachBit(w.Resize(w.bits(active), w.Int(64), false), once)
	}
	if results.IsNil() {
		return results
	}
	return w.Load(w.wideType(t), results)
}

func (w *widener) forEachBit(bits llvm.Value, body func(index llvm.Value)) {
	before, loop, after := w.Block(), w.newBlock(), w.newBlock()
	w.CondBr(w.Compare(llvm.NE, bits, w.i64(0)), loop, after)
	left := w.AtEnd(loop).Phi(w.Int(64))
	body(w.Intrinsic("llvm.cttz", w.Int(64), left, w.Int(1).Const(1)))
	rest := w.And(left, w.Sub(left, w.i64(1)))
	left.AddIncoming(bits, before)
	left.AddIncoming(rest, w.Block())
	w.CondBr(w.Compare(llvm.NE, rest, w.i64(0)), loop, after)
	w.AtEnd(after)
}
