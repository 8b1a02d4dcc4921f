package widen

import (
	"iter"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const inactivePartsFollow legal.Condition = "loops/inactive-parts: a phi with a stride across parts has it in the inactive ones too"

// A phiSlot is one of the variables through which a phi gets its value.
type phiSlot struct {
	form
	wide bool
}

func (w *widener) slotsOf(phi llvm.Value) iter.Seq2[phiSlot, llvm.Value] {
	shape := w.Shapes.Of(phi)
	return func(yield func(phiSlot, llvm.Value) bool) {
		for part := range w.partsOf(shape) {
			for _, slot := range []phiSlot{{form{phi, part}, false}, {form{phi, part}, true}} {
				if (slot.wide && hasVector(shape) || !slot.wide && hasFirst(shape)) && !yield(slot, w.variable(slot)) {
					return
				}
			}
		}
	}
}

func (w *widener) variable(slot phiSlot) llvm.Value {
	if _, ok := w.phis[slot]; !ok {
		t := slot.value.Type()
		if slot.wide {
			t = w.wideType(t)
		}
		w.phis[slot] = w.locals.Alloca(t)
	}
	return w.phis[slot]
}

// resetPhis keeps the values of the last iteration from seeming to be needed.
func (w *widener) resetPhis(n *analysis.Node) {
	for _, phi := range n.Block.Phis() {
		for _, variable := range w.slotsOf(phi) {
			if t := variable.AllocatedType(); w.Audit != nil {
				w.Store(t.Zero(), variable)
			} else {
				w.Store(t.Poison(), variable)
			}
		}
		if w.isAudited(phi) {
			for part := range w.Shapes.Parts {
				w.Store(w.actualPhi(phi, part).AllocatedType().Poison(), w.actualPhi(phi, part))
			}
		}
	}
}

func (w *widener) loadPhi(phi llvm.Value) {
	for slot, variable := range w.slotsOf(phi) {
		if value := w.Load(variable.AllocatedType(), variable); slot.wide {
			w.vectors[slot.form] = value
		} else {
			w.firsts[slot.form] = value
		}
	}
}

// setPhis gives the phis of a block their values for the work-items that take an edge. Those that have
// left a loop do not look at the phis of its header again, so a back edge may overwrite them.
func (w *widener) setPhis(from, to *analysis.Node, m mask) {
	for _, phi := range to.Block.Phis() {
		if w.isAudited(phi) {
			w.setActualPhi(phi, phi.Incoming(from.Block), m)
		}
	}
	if to == to.Loop.Header || m.occupied && w.Shapes.Joins(to) == 0 {
		m = mask{}
	}
	for _, phi := range to.Block.Phis() {
		incoming, copies := phi.Incoming(from.Block), w.partsOf(w.Shapes.Of(phi))
		if inactivePartsFollow.Fails(isInferred(w.Shapes.Of(phi))) {
			copies = 1 // a lane takes the same edges in all of its parts
		}
		if incoming.IsUndef() {
			continue
		}
		for slot, variable := range w.slotsOf(phi) {
			old := func() llvm.Value { return w.Load(variable.AllocatedType(), variable) }
			var value llvm.Value
			if slot.wide {
				if value = w.vector(incoming, slot.part); !m.isFull() {
					value = w.blend(w.active(m, slot.part, copies), value, old())
				}
			} else {
				value = w.first(incoming, slot.part)
				if taken := w.occupancy(m, slot.part, copies); !taken.IsNil() {
					value = w.Select(taken, value, old())
				}
			}
			w.Store(value, variable)
		}
	}
}
