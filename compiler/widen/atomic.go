package widen

import (
	"math"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	unlockedIsUnshared legal.Condition = "loops/atomic: an update goes without a lock only in a thread's own memory"
	mergedIsExact      legal.Condition = "loops/merge-floats: lanes combine their updates only if their order does not round the result"
	mergedPartsAgree   legal.Condition = "loops/merge-parts: parts do so only if they update one address"
)

// An update is what is known of one kind of atomic read-modify-write.
type update struct {
	op        llvm.Opcode // that gives the new value, or else
	intrinsic string
	merge     llvm.Update // the update that combines two operands into one
	identity  func(t llvm.Type) llvm.Value
}

func zeros(t llvm.Type) llvm.Value      { return t.Zero() }
func ones(t llvm.Type) llvm.Value       { return t.Const(-1) }
func smallest(t llvm.Type) llvm.Value   { return t.Const(-1 << (t.Elem().Bits() - 1)) }
func largest(t llvm.Type) llvm.Value    { return t.Const(1<<(t.Elem().Bits()-1) - 1) }
func minusZero(t llvm.Type) llvm.Value  { return t.ConstFloat(math.Copysign(0, -1)) }
func notANumber(t llvm.Type) llvm.Value { return t.ConstFloat(math.NaN()) }

var updates = map[llvm.Update]update{
	llvm.UpdateAdd:  {op: llvm.Add, merge: llvm.UpdateAdd, identity: zeros},
	llvm.UpdateSub:  {op: llvm.Sub, merge: llvm.UpdateAdd, identity: zeros},
	llvm.UpdateAnd:  {op: llvm.And, merge: llvm.UpdateAnd, identity: ones},
	llvm.UpdateOr:   {op: llvm.Or, merge: llvm.UpdateOr, identity: zeros},
	llvm.UpdateXor:  {op: llvm.Xor, merge: llvm.UpdateXor, identity: zeros},
	llvm.UpdateMax:  {intrinsic: "llvm.smax", merge: llvm.UpdateMax, identity: smallest},
	llvm.UpdateMin:  {intrinsic: "llvm.smin", merge: llvm.UpdateMin, identity: largest},
	llvm.UpdateUMax: {intrinsic: "llvm.umax", merge: llvm.UpdateUMax, identity: zeros},
	llvm.UpdateUMin: {intrinsic: "llvm.umin", merge: llvm.UpdateUMin, identity: ones},
	llvm.UpdateFAdd: {op: llvm.FAdd, merge: llvm.UpdateFAdd, identity: minusZero},
	llvm.UpdateFSub: {op: llvm.FSub, merge: llvm.UpdateFAdd, identity: minusZero},
	llvm.UpdateFMax: {intrinsic: "llvm.maxnum", merge: llvm.UpdateFMax, identity: notANumber},
	llvm.UpdateFMin: {intrinsic: "llvm.minnum", merge: llvm.UpdateFMin, identity: notANumber},
}

func (w *widener) apply(kind llvm.Update, old, operand llvm.Value) llvm.Value {
	switch u := updates[kind]; {
	case kind == llvm.UpdateXchg:
		return operand
	case u.op != 0:
		return w.Binary(u.op, old, operand)
	default:
		return w.Intrinsic(u.intrinsic, old.Type(), old, operand)
	}
}

// atomic emits a read-modify-write. Memory that no other thread touches needs no lock.
func (w *widener) atomic(inst llvm.Value, unshared bool) {
	n := w.Shapes.Parts
	unshared = unlockedIsUnshared.Holds(unshared)
	if w.Shapes.Lanes > 1 && w.canMerge(inst) {
		w.mergedUpdate(inst, unshared)
		return
	}
	for part := range n {
		if w.Shapes.Lanes == 1 {
			w.firsts[form{inst, part}] = w.ifActive(w.active(w.mask, part, n), func() llvm.Value {
				return w.scalarAtomic(inst, w.firstOperands(inst, part), unshared)
			})
		} else {
			w.vectors[form{inst, part}] = w.atomicByLane(inst, part, unshared)
		}
	}
}

func (w *widener) atomicByLane(inst llvm.Value, part int, unshared bool) llvm.Value {
	w.remark(inst, "runs once for each work-item: an atomic update")
	readers := sequence(inst.NumOperands(), func(i int) laneReader {
		if i > 0 || w.Shapes.Of(inst.Operand(0)).Lanes.Uniform() {
			return w.reader(inst.Operand(i), part)
		}
		a := w.addressesOf(inst.Operand(0), part)
		index := w.forwardedReader(a.index)
		return func(lane llvm.Value) llvm.Value { return w.at(a, index(lane)) }
	})
	emit := func(active llvm.Value) llvm.Value {
		return w.forEachLane(inst.Type(), active, unshared, func(lane llvm.Value) llvm.Value {
			return w.scalarAtomic(inst, sequence(len(readers), func(i int) llvm.Value { return readers[i](lane) }), unshared)
		})
	}
	active := w.active(w.mask, part, w.Shapes.Parts)
	if unshared {
		return w.unlessFull(active, emit)
	}
	return emit(active)
}

func (w *widener) scalarAtomic(inst llvm.Value, operands []llvm.Value, unshared bool) llvm.Value {
	isExchange := inst.Opcode() == llvm.CmpXchg
	if !unshared && !isExchange && updates[inst.Update()].intrinsic != "" && inst.Type().IsInt() && !inst.Releases() {
		return w.updateExtreme(inst, operands)
	}
	if !unshared || !isExchange && inst.Update() != llvm.UpdateXchg && updates[inst.Update()].identity == nil {
		return w.CloneWith(inst, operands)
	}
	old := w.Load(operands[1].Type(), operands[0])
	old.CopyAliasInfo(inst)
	if !isExchange {
		w.Store(w.apply(inst.Update(), old, operands[1]), operands[0]).CopyAliasInfo(inst)
		return old
	}
	equal := w.Compare(llvm.EQ, old, operands[1])
	w.Store(w.Select(equal, operands[2], old), operands[0]).CopyAliasInfo(inst)
	return w.WithMember(w.WithMember(inst.Type().Poison(), old, 0), equal, 1)
}

// updateExtreme looks before it writes. Most updates of a minimum or a maximum change nothing, and
// need not take its line of the cache from the other cores.
func (w *widener) updateExtreme(inst llvm.Value, operands []llvm.Value) llvm.Value {
	old := w.Load(inst.Type(), operands[0])
	old.MakeAcquiring()
	same := w.Freeze(w.Compare(llvm.EQ, w.apply(inst.Update(), old, operands[1]), old))
	return w.choose(same, func() llvm.Value { return old }, func() llvm.Value { return w.CloneWith(inst, operands) })
}

// canMerge reports whether the lanes' updates can be made as one. A sum of floats would be rounded in
// another way than by any order of the work-items, which only a collective may do.
func (w *widener) canMerge(inst llvm.Value) bool {
	if inst.Opcode() != llvm.AtomicRMW || !w.Shapes.Of(inst.Operand(0)).Lanes.Uniform() {
		return false
	}
	return updates[inst.Update()].identity != nil && mergedIsExact.Holds(inst.Type().IsInt() || w.memoryOf(inst.Operand(0)).Collective)
}

func (w *widener) mergedUpdate(inst llvm.Value, unshared bool) {
	u, n := updates[inst.Update()], w.Shapes.Parts
	identity := u.identity(w.wideType(inst.Type()))
	operands := sequence(n, func(part int) llvm.Value {
		return w.blend(w.active(w.mask, part, n), w.vector(inst.Operand(1), part), identity)
	})
	if !inst.IsUsed() && mergedPartsAgree.Holds(w.Shapes.Of(inst.Operand(0)).Uniform()) {
		for len(operands) > 1 {
			operands = append(operands[2:], w.apply(u.merge, operands[0], operands[1]))
		}
	}
	for part, values := range operands {
		address := w.orSpare(w.occupancy(w.mask, part, len(operands)), w.first(inst.Operand(0), part))
		if w.isSpread(inst) {
			w.spreadUpdate(inst, address, values)
			continue
		}
		if !inst.IsUsed() {
			w.scalarAtomic(inst, []llvm.Value{address, w.Member(w.fold(u.merge, values, 1), 0)}, unshared)
			continue
		}
		totals := w.scan(u.merge, values, identity)
		old := w.scalarAtomic(inst, []llvm.Value{address, w.Member(totals, w.Shapes.Lanes-1)}, unshared)
		w.vectors[form{inst, part}] = w.apply(inst.Update(), w.broadcast(old), w.shifted(totals, identity, 1))
	}
}

// collectiveTotals is the number of partial results of a reduction. See builtins/group/work_group.cl.
const collectiveTotals = 8

func (w *widener) isSpread(inst llvm.Value) bool {
	return !inst.IsUsed() && w.memoryOf(inst.Operand(0)).Collective
}

// spreadUpdate keeps the lanes of a reduction apart, so that they are combined once for the whole group.
func (w *widener) spreadUpdate(inst, address, values llvm.Value) {
	values = w.fold(inst.Update(), values, collectiveTotals)
	old := w.Load(values.Type(), address)
	for _, access := range []llvm.Value{old, w.Store(w.apply(inst.Update(), old, values), address)} {
		access.SetAlignment(1)
		access.CopyAliasInfo(inst)
	}
}

// fold combines the halves of a vector until it has at most so many elements.
func (w *widener) fold(kind llvm.Update, values llvm.Value, length int) llvm.Value {
	for n := values.Type().Len() / 2; n >= length; n /= 2 {
		values = w.apply(kind, w.Slice(values, 0, n), w.Slice(values, n, n))
	}
	return values
}

// scan combines each lane with all those before it.
func (w *widener) scan(kind llvm.Update, values, identity llvm.Value) llvm.Value {
	for distance := 1; distance < w.Shapes.Lanes; distance *= 2 {
		values = w.apply(kind, w.shifted(values, identity, distance), values)
	}
	return values
}

func (w *widener) shifted(values, filler llvm.Value, distance int) llvm.Value {
	n := w.Shapes.Lanes
	return w.Shuffle(filler, values, sequence(n, func(i int) int { return n + i - distance }))
}
