package widen

import (
	"math/bits"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
)

// A transfer is one part of a load or a store.
type transfer struct {
	*widener
	inst, address llvm.Value
	part, copies  int
	lanes         llvm.Value // the active ones, or nil
	t             llvm.Type  // of one work-item's value, which has count elements of size bytes
	count         int
	size          int64
}

func (w *widener) access(inst llvm.Value) {
	address := analysis.Address(inst)
	memory := w.memoryOf(address)
	unshared := memory.Unshared || address.Type().AddressSpace() == transform.LocalSpace
	op, t := inst.Opcode(), analysis.AccessedType(inst)
	if op == llvm.AtomicRMW || op == llvm.CmpXchg {
		w.atomic(inst, unshared)
		return
	}
	copies := w.partsOf(w.Shapes.Of(inst))
	if op == llvm.Store {
		copies = max(w.partsOf(w.Shapes.Of(address)), w.partsOf(w.Shapes.Of(inst.Operand(0))))
	}
	for part := range copies {
		x := transfer{w, inst, address, part, copies, w.active(w.mask, part, copies), t, t.Len(), int64(t.Elem().Bits() / 8)}
		switch {
		case w.Shapes.Of(address).Lanes.Uniform() && (w.mask.isFull() || w.module.SizeOf(t) <= spareBytes):
			x.once(unshared)
		case t.IsArray() || !isPlainScalar(t.Elem()) || inst.IsAtomic() && !unshared:
			w.define(form{inst, part}, w.repeat(inst, part, x.lanes))
		default:
			w.define(form{inst, part}, x.acrossLanes(memory))
		}
	}
}

// isPlainScalar reports whether a vector of t lies in memory as an array of t does.
func isPlainScalar(t llvm.Type) bool {
	n := t.Bits()
	return n >= 8 && n <= 64 && bits.OnesCount(uint(n)) == 1
}

func (x transfer) isStore() bool { return x.inst.Opcode() == llvm.Store }

// once emits an access on whose address all lanes agree. Of the values stored, the last stays.
func (x transfer) once(unshared bool) {
	address := x.orSpare(x.occupancy(x.mask, x.part, x.copies), x.start(x.memoryOf(x.address)))
	operands := []llvm.Value{address}
	if x.isStore() {
		operands = []llvm.Value{x.lastValue(), address}
	}
	clone := x.CloneWith(x.inst, operands)
	if unshared && x.inst.IsAtomic() {
		clone.MakePlain()
	}
	if !clone.IsAtomic() {
		clone.SetAlignment(1) // a host pointer need not be aligned
	}
	if !x.mask.isFull() {
		clone.DropPoisonFlags()
	}
	x.firsts[form{x.inst, x.part}] = clone
}

func (x transfer) lastValue() llvm.Value {
	v := x.inst.Operand(0)
	if x.Shapes.Of(v).Lanes.Uniform() {
		return x.first(v, x.part)
	}
	active := x.Or(x.Resize(x.bits(x.lanes), x.Int(32), false), x.i32(1))
	last := x.Sub(x.i32(31), x.Intrinsic("llvm.ctlz", x.Int(32), active, x.Int(1).Const(1)))
	return x.laneOf(x.t, x.vector(v, x.part), last)
}

// start returns the address from which those of the lanes follow by their stride.
//
// A loose stride is off by a multiple of 2^32 where an index wraps. Two addresses in a bounded object
// are not that far apart, so it is exact among the active lanes. The first may be inactive, though.
func (x transfer) start(memory Memory) llvm.Value {
	shape, part, along := x.Shapes.Of(x.address), x.part, int64(0)
	if shape.Parts.Kind == analysis.Exact || shape.Parts.Kind == analysis.Loose && memory.Bounded && x.mask.isFull() {
		part, along = 0, int64(part)*shape.Parts.Stride
	}
	first := x.first(x.address, part)
	if !x.mask.isFull() {
		x.extrapolate(x.address)
		if shape.Lanes.Kind == analysis.Loose {
			a := x.relative(x.address, part, x.first)
			first = x.at(a, a.index)
		}
	}
	if along == 0 {
		return first
	}
	return x.Offset(first, x.i64(along))
}

func (x transfer) acrossLanes(memory Memory) llvm.Value {
	axis := x.Shapes.Of(x.address).Lanes
	exact := axis.Kind == analysis.Exact || axis.Kind == analysis.Loose && memory.Bounded
	switch {
	case exact && x.isDense(axis.Stride):
		return x.dense(x.start(memory), axis.Stride)
	case exact && x.lanes.IsNil() && x.count > 1:
		first := x.start(memory)
		return x.byLane(func(lane llvm.Value) llvm.Value { return x.stepped(first, axis.Stride, lane) })
	}
	a := x.addressesOf(x.address, x.part)
	if axis.Kind == analysis.Varying || !x.isDense(axis.Stride) && (axis.Stride != 0 || x.isStore()) {
		return x.scattered(a)
	}
	holds, first := x.haveStride(a, axis.Stride, x.lanes)
	return x.choose(holds, func() llvm.Value {
		if axis.Stride == 0 {
			return x.broadcast(x.read(x.t, x.orSpare(x.occupancy(x.mask, x.part, x.copies), first), llvm.Value{}))
		}
		return x.dense(first, axis.Stride)
	}, func() llvm.Value { return x.scattered(a) })
}

// elements returns the vector of each element of the value that is stored.
func (x transfer) elements() []llvm.Value {
	wide := x.vector(x.inst.Operand(0), x.part)
	if isScalar(x.t) {
		return []llvm.Value{wide}
	}
	return sequence(x.count, func(i int) llvm.Value { return x.Member(wide, i) })
}

// loaded makes a wide value from the vector of each element.
func (x transfer) loaded(elements []llvm.Value) llvm.Value {
	if isScalar(x.t) {
		return elements[0]
	}
	return x.assemble(x.wideType(x.t), func(i int) llvm.Value { return elements[i] })
}

// read loads a value, or those of a vector's elements that are wanted, if that is not nil.
func (x transfer) read(t llvm.Type, address, wanted llvm.Value) llvm.Value {
	if !wanted.IsNil() {
		return x.like(x.MaskedLoad(t, address, wanted))
	}
	load := x.Load(t, address)
	load.SetAlignment(1)
	return x.like(load)
}

func (x transfer) write(value, address, wanted llvm.Value) {
	if !wanted.IsNil() {
		x.like(x.MaskedStore(value, address, wanted))
		return
	}
	x.like(x.Store(value, address)).SetAlignment(1)
}

func (x transfer) like(access llvm.Value) llvm.Value {
	access.CopyAliasInfo(x.inst)
	return access
}
