package widen

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/audit"
	"trefoil/compiler/llvm"
)

// Audit is what the widener needs to test the conclusions about a block of work-items.
type Audit struct {
	*audit.Log
	// Footprint returns the bytes past which no access to an object reaches, or nil.
	Footprint func(root llvm.Value) llvm.Value
	// Others returns the buffers that an access to an object is taken to miss.
	Others func(root llvm.Value) []Span
	// Each store through Keeping has the same value in the whole group. A byte that lies Flags further on says
	// whether it has been made.
	Keeping llvm.Value
	Flags   uint64
	// Inexact says that copies of one computation on floats may round differently.
	Inexact bool
	// Idle, if not nil, is whether the block lies past the last work-item for which anything Acts.
	Idle llvm.Value
	Acts func(inst llvm.Value) bool
}

// Span is the addresses from Start up to End.
type Span struct{ Start, End llvm.Value }

// audited emits an instruction between the tests of what has been concluded about it.
func (w *widener) audited(inst llvm.Value) {
	if !w.Audit.Idle.IsNil() && w.Audit.Acts(inst) {
		w.assertLanes(inst, "reach", "the work-items past a bound do nothing", func(int) llvm.Value { return w.broadcast(w.Audit.Idle) })
	}
	var root llvm.Value
	if address := analysis.Address(inst); !address.IsNil() {
		root = w.Shapes.Roots.Of(address)
	}
	if !root.IsNil() {
		w.auditBounds(inst, root)
	}
	if root == w.Audit.Keeping && inst.Opcode() == llvm.Store {
		w.keepAudited(inst)
	} else {
		w.instruction(inst)
	}
	w.auditInstruction(inst)
}

// repeatAssertion widens one that an earlier pass has made.
func (w *widener) repeatAssertion(call llvm.Value) {
	holds := w.inNoLane(func(part int) llvm.Value { return w.Not(w.vector(call.Operand(0), part)) })
	audit.Repeat(w.Builder, holds, w.first(call.Operand(1), 0))
}

func (w *widener) auditBounds(access, root llvm.Value) {
	address, size := analysis.Address(access), int64(w.module.StoreSizeOf(analysis.AccessedType(access)))
	lanes := func(part int) llvm.Value { return w.comparable(address, part) }
	if end := w.Audit.Footprint(root); !end.IsNil() {
		w.assertLanes(access, "footprints", "an access lies within the bounds of its footprint", func(part int) llvm.Value {
			offset := w.Sub(lanes(part), w.broadcast(w.number(w.first(root, part))))
			return w.Compare(llvm.UGT, offset, w.broadcast(w.Sub(end, w.i64(size))))
		})
	}
	if !isChosen(address) {
		return
	}
	for _, other := range w.Audit.Others(root) {
		w.assertLanes(access, "distinct", "a pointer that is chosen at run time stays within one distinct buffer", func(part int) llvm.Value {
			start := w.number(other.Start)
			return w.Compare(llvm.ULT, w.Sub(lanes(part), w.broadcast(start)), w.broadcast(w.Sub(w.number(other.End), start)))
		})
	}
}

// isChosen reports whether it takes more than offsets to find the object of a pointer.
func isChosen(p llvm.Value) bool {
	for len(analysis.Sources(p)) == 1 {
		p = analysis.Sources(p)[0]
	}
	return p.IsInstruction()
}

// auditStart tests that a loose stride is exact among the active lanes of an access.
func (x transfer) auditStart(first llvm.Value) {
	shape := x.Shapes.Of(x.address)
	if shape.Lanes.Kind == analysis.Loose || shape.Parts.Kind == analysis.Loose {
		x.auditStride(first, "an index does not wrap, since its object is bounded")
	}
}

// auditStride tests that the addresses of the active lanes follow from a first one by their stride.
func (x transfer) auditStride(first llvm.Value, statement string) {
	implied := x.ramp(x.number(first), x.Shapes.Of(x.address).Lanes.Stride)
	x.refute(x.differ(x.comparable(x.address, x.part), implied), statement)
}

// auditPartners tests that the indices of an exchange differ only in the bits that number the lanes.
func (x transfer) auditPartners(indices llvm.Value) {
	apart := x.Binary(llvm.Xor, indices, x.broadcast(x.Member(indices, 0)))
	x.refute(x.Compare(llvm.UGE, apart, apart.Type().Const(int64(x.Shapes.Lanes))), "the partners fill one vector")
}

// refute fails a conclusion about an access if it is wrong in any active lane.
func (x transfer) refute(wrong llvm.Value, statement string) {
	x.Audit.Assert(x.Builder, x.Not(x.Freeze(x.any(x.among(x.lanes, wrong)))), x.inst, "loops", statement)
}

// auditTable tests that the indices of a lookup lie within the bytes that are loaded.
func (x transfer) auditTable(indices llvm.Value, bytes int) {
	outside := x.Compare(llvm.UGE, indices, indices.Type().Const(int64(bytes)/x.size))
	x.refute(outside, "an index lies within the bounds of a short table")
}

// keepAudited compares a value that the group keeps once with those of the other lanes, and of earlier vectors.
func (w *widener) keepAudited(store llvm.Value) {
	value, t := store.Operand(0), store.Operand(0).Type()
	if !isScalar(t) || t.IsFloat() && w.Audit.Inexact {
		w.instruction(store)
		return
	}
	slot := w.first(store.Operand(1), 0)
	read := func() llvm.Value {
		load := w.Load(t, slot)
		load.SetAlignment(1)
		return w.asNumber(load)
	}
	flag := w.Offset(slot, w.i64(int64(w.Audit.Flags)))
	old, wasStored := read(), w.Compare(llvm.NE, w.Load(w.Int(8), flag), w.Int(8).Zero())
	w.instruction(store)
	kept := read()
	changed := w.broadcast(w.Select(wasStored, w.differ(old, kept), w.Int(1).Zero()))
	w.assertLanes(value, "barriers", "a value that lives across a barrier is uniform in the work-group", func(part int) llvm.Value {
		return w.Or(changed, w.differ(w.comparable(value, part), w.broadcast(kept)))
	})
	w.Store(w.Resize(w.Or(wasStored, w.any(w.active(w.mask, 0, 1))), w.Int(8), false), flag)
}
