package widen

import (
	"math/bits"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	looseNeedsBound     legal.Condition = "loops/bounded: a loose stride is exact only within an object of less than 2 GiB"
	loosePartsAreActive legal.Condition = "loops/loose-parts: and only between parts that are active"
	farPartsUnwrap      legal.Condition = "loops/far-part: an inactive part may lie too far from the object to be unwrapped"
	looseStartUnwraps   legal.Condition = "loops/loose-start: the index of an inactive first lane may have wrapped"
	transposedIsFull    legal.Condition = "loops/transpose: the parts of a lane are moved together only if all are active"
	maskedLoadStays     legal.Condition = "loops/masked-load: a masked load passes no store"
)

// A transfer is one part of a load or a store, or all its parts if they are neighbours in memory.
type transfer struct {
	*widener
	inst, address llvm.Value
	memory        Memory
	part, copies  int
	lanes         llvm.Value // the active ones, or nil
	order         llvm.Value // the place of each lane in an exchange, or nil
	t             llvm.Type  // of what one lane moves, which has count elements of size bytes
	count         int
	size          int64
}

// A pattern is the way in which the lanes' addresses relate.
type pattern int

const (
	shared    pattern = iota // all the same
	dense                    // a small stride
	exchanged                // neighbours, in another order
	guessed                  // a small stride, or the same, in most vectors
	tabled                   // anywhere in a short table
	scattered                // none of these
	unusual                  // atomic, or of a type that vectors cannot hold
)

func (w *widener) newTransfer(inst llvm.Value) transfer {
	address, t := analysis.Address(inst), analysis.AccessedType(inst)
	x := transfer{widener: w, inst: inst, address: address, memory: w.memoryOf(address), t: t, count: t.Len(), size: int64(t.Elem().Bits() / 8)}
	if x.copies = w.partsOf(w.Shapes.Of(inst)); x.isStore() {
		x.copies = max(w.partsOf(w.Shapes.Of(address)), w.partsOf(w.Shapes.Of(inst.Operand(0))))
	}
	return x
}

func (x transfer) isExact(a analysis.Axis) bool {
	return a.Kind == analysis.Exact || a.Kind == analysis.Loose && looseNeedsBound.Holds(x.memory.Bounded)
}

func (x transfer) pattern(masked bool) pattern {
	switch axis := x.Shapes.Of(x.address).Lanes; {
	case axis.Uniform():
		return shared
	case x.t.IsArray() || !isPlainScalar(x.t.Elem()) || x.inst.IsAtomic() && !x.memory.Unshared:
		return unusual
	case x.isExact(axis) && x.isDense(axis.Stride, masked):
		return dense
	case x.isExchange():
		return exchanged
	case axis.Kind != analysis.Varying && (x.isDense(axis.Stride, masked) || axis.Stride == 0 && !x.isStore()):
		return guessed
	case x.tablePieces() > 0:
		return tabled
	}
	return scattered
}

// isTransposed reports whether each lane's parts lie next to each other, as in a transposition.
func (x transfer) isTransposed(masked bool) bool {
	parts := x.Shapes.Of(x.address).Parts
	return transposedIsFull.Holds(!masked) && isScalar(x.t) && x.pattern(masked) == scattered && x.isExact(parts) && parts.Stride == x.size
}

func (w *widener) access(inst llvm.Value) {
	if op := inst.Opcode(); op == llvm.AtomicRMW || op == llvm.CmpXchg {
		w.atomic(inst, w.memoryOf(inst.Operand(0)).Unshared)
		return
	}
	x, masked := w.newTransfer(inst), !w.mask.isFull()
	if x.isTransposed(masked) {
		x.transposed()
		return
	}
	for x.part = range x.copies {
		f := form{inst, x.part}
		switch x.lanes = w.active(w.mask, x.part, x.copies); x.pattern(masked) {
		case shared:
			x.once()
		case dense:
			first, stride := x.start(), w.Shapes.Of(x.address).Lanes.Stride
			x.prefetch(first, stride)
			x.lead(first, stride*int64(w.Shapes.Lanes))
			w.define(f, x.dense(first, stride))
		case exchanged:
			w.define(f, x.exchange())
		case guessed:
			w.define(f, x.guessed())
		case tabled:
			w.define(f, x.lookUp())
		case scattered:
			w.define(f, x.scattered())
		case unusual:
			w.define(f, w.repeat(inst, x.part, x.lanes))
		}
	}
}

func (x transfer) transposed() {
	x.t, x.count = x.t.Vector(x.copies), x.copies
	if loaded := x.scattered(); !x.isStore() {
		for part := range x.copies {
			x.define(form{x.inst, part}, x.Member(loaded, part))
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
func (x transfer) once() {
	f := form{x.inst, x.part}
	if x.module.SizeOf(x.t) > spareBytes {
		x.firsts[f] = x.ifActive(x.lanes, func() llvm.Value { return x.onceAt(x.start()) })
	} else {
		x.firsts[f] = x.onceAt(x.orSpare(x.occupancy(x.mask, x.part, x.copies), x.start()))
	}
}

func (x transfer) onceAt(address llvm.Value) llvm.Value {
	x.lead(address, int64(x.module.SizeOf(x.t)))
	operands := []llvm.Value{address}
	if x.isStore() {
		operands = []llvm.Value{x.lastValue(), address}
	}
	clone := x.CloneWith(x.inst, operands)
	if x.memory.Unshared && x.inst.IsAtomic() {
		clone.MakePlain()
	}
	if !clone.IsAtomic() {
		clone.SetAlignment(1) // a host pointer need not be aligned
	}
	if !x.mask.isFull() {
		clone.DropPoisonFlags()
	}
	return clone
}

func (x transfer) lastValue() llvm.Value {
	v := x.inst.Operand(0)
	if x.Shapes.Of(v).Lanes.Uniform() {
		return x.first(v, x.part)
	}
	active := x.Or(x.Resize(x.bits(x.lanes), x.Int(64), false), x.i64(1))
	last := x.Sub(x.i64(63), x.Intrinsic("llvm.ctlz", x.Int(64), active, x.Int(1).Const(1)))
	return x.laneOf(x.t, x.vector(v, x.part), last)
}

// start returns the address from which those of the lanes follow by their stride.
//
// A loose stride is off by a multiple of 2^32 where an index wraps. Two addresses in a bounded object
// are not that far apart, so it is exact among the active lanes. The first may be inactive, though.
func (x transfer) start() llvm.Value {
	shape, part, along := x.Shapes.Of(x.address), x.part, int64(0)
	isLoose := shape.Parts.Kind == analysis.Loose || farPartsUnwrap.Fails(shape.Lanes.Kind == analysis.Loose)
	if x.isExact(shape.Parts) && (!isLoose || loosePartsAreActive.Holds(x.mask.isFull())) {
		part, along = 0, int64(part)*shape.Parts.Stride
	}
	first := x.first(x.address, part)
	if !x.mask.isFull() {
		x.extrapolate(x.address)
		if looseStartUnwraps.Fails(shape.Lanes.Kind == analysis.Loose) {
			first = x.unwrapped(first, part)
		}
	}
	if along != 0 {
		first = x.Offset(first, x.i64(along))
	}
	if x.Audit != nil {
		x.auditStart(first)
	}
	return first
}

func (x transfer) unwrapped(first llvm.Value, part int) llvm.Value {
	a := x.relative(x.address, part, x.first)
	near := x.Cast(llvm.AddrSpaceCast, x.at(a, a.index), first.Type())
	if x.memory.Unshared || !x.isStore() {
		return near
	}
	return x.Select(x.Member(x.mask.parts[part], 0), first, near) // a wild store is to fault
}

func (x transfer) guessed() llvm.Value {
	stride, a := x.Shapes.Of(x.address).Lanes.Stride, x.addressesOf(x.address, x.part)
	holds, first := x.haveStride(a, stride, x.lanes)
	return x.choose(holds, func() llvm.Value {
		if x.Audit != nil {
			x.auditStride(first, "addresses follow the stride that their indices have")
		}
		if stride == 0 {
			return x.broadcast(x.read(x.t, x.orSpare(x.occupancy(x.mask, x.part, x.copies), first), llvm.Value{}))
		}
		return x.dense(first, stride)
	}, func() llvm.Value { return x.scatteredAt(a) })
}

// elements returns the vector of each element of the value that is stored.
func (x transfer) elements() []llvm.Value {
	v := x.inst.Operand(0)
	if isScalar(v.Type()) {
		return sequence(x.count, func(i int) llvm.Value { return x.reordered(x.vector(v, x.part+i)) })
	}
	return sequence(x.count, func(i int) llvm.Value { return x.reordered(x.Member(x.vector(v, x.part), i)) })
}

// loaded makes a wide value from the vector of each element.
func (x transfer) loaded(elements []llvm.Value) llvm.Value {
	if isScalar(x.t) {
		return x.reordered(elements[0])
	}
	return x.assemble(x.wideType(x.t), func(i int) llvm.Value { return x.reordered(elements[i]) })
}

// read loads a value, or those of a vector's elements that are wanted, if that is not nil.
func (x transfer) read(t llvm.Type, address, wanted llvm.Value) llvm.Value {
	if !wanted.IsNil() {
		// Were the result blended by the same mask, LLVM 22 would move the load there, even past a store.
		load := x.like(x.MaskedLoad(t, address, wanted))
		if maskedLoadStays.Applies() {
			return x.Freeze(load)
		}
		return load
	}
	load := x.Load(t, address)
	load.SetAlignment(1)
	return x.like(load)
}

func (x transfer) write(value, address, wanted llvm.Value) {
	if !wanted.IsNil() && x.isRoomy() {
		x.rewrite(value, address, wanted)
		return
	}
	if !wanted.IsNil() {
		x.like(x.MaskedStore(x.hideTruncation(value), address, wanted))
		return
	}
	plain := func() llvm.Value {
		x.like(x.Store(value, address)).SetAlignment(1)
		return llvm.Value{}
	}
	bytes := min(int64(x.module.StoreSizeOf(value.Type())), cacheLine)
	if !x.memory.Streamed || bytes < cacheLine && (bytes != cacheLine/2 || x.pattern(false) != dense) {
		plain()
		return
	}
	misalignment := x.And(x.Cast(llvm.PtrToInt, address, x.Int(64)), x.i64(bytes-1))
	x.choose(x.Compare(llvm.EQ, misalignment, x.i64(0)), func() llvm.Value {
		x.stream(value, address, bytes)
		return llvm.Value{}
	}, plain)
}

func (x transfer) like(access llvm.Value) llvm.Value {
	access.CopyAliasInfo(x.inst)
	if access.Opcode() != llvm.Call && x.inst.IsVolatile() {
		access.MakeVolatile()
	}
	return access
}
