package widen

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	unneededIsHarmless legal.Condition = "loops/spare: a scalar access that no lane needs touches nothing of the program's"
	guessCannotWrap    legal.Condition = "loops/guess: indices that follow a guessed stride do not wrap"
)

// addresses are the pointers of the lanes of one part: base + index * scale. Without a base, the index
// is the pointers themselves.
type addresses struct {
	base, index llvm.Value
	scale       int64
	unsigned    bool
	short       llvm.Value // the unsigned bytes or halves of which the index is made, or nil
}

func (w *widener) memoryOf(p llvm.Value) Memory {
	if root := w.Shapes.Roots.Of(p); !root.IsNil() {
		return w.Memory(root)
	}
	return Memory{Unshared: p.Type().AddressSpace() == analysis.LocalSpace}
}

// addressesOf prefers indices of 32 bits, of which a register holds twice as many. It cuts off no bit of
// an address in a buffer, so that a wild access still faults.
func (w *widener) addressesOf(p llvm.Value, part int) addresses {
	if a, ok := w.indexed(p, part); ok && !a.index.IsNil() {
		return a
	}
	if memory := w.memoryOf(p); memory.Bounded && memory.Unshared {
		if a := w.relative(p, part, w.narrowest); a.index.Type().IsVector() {
			return a
		}
	}
	return addresses{index: w.vector(p, part)}
}

// indexed takes apart an address in which only one index, of at most 32 bits, differs between lanes.
func (w *widener) indexed(p llvm.Value, part int) (a addresses, ok bool) {
	switch {
	case w.Shapes.Of(p).Lanes.Uniform():
		return addresses{base: w.first(p, part)}, true
	case p.Opcode() == llvm.AddrSpaceCast:
		return w.indexed(p.Operand(0), part)
	case p.Opcode() != llvm.GEP:
		return a, false
	}
	a, ok = w.indexed(p.Operand(0), part)
	for index, scale := range w.module.Terms(p) {
		switch {
		case !ok:
			return a, false
		case index.IsNil():
			a.base = w.Offset(a.base, w.i64(scale))
		case w.Shapes.Of(index).Lanes.Uniform():
			a.base = w.Offset(a.base, w.Mul(w.Resize(w.first(index, part), w.Int(64), true), w.i64(scale)))
		case a.index.IsNil() && scale > 0:
			a.index, a.unsigned, ok = w.narrowIndex(index, part)
			if a.scale = scale; index.Opcode() == llvm.ZExt && index.Operand(0).Opcode() == llvm.Load && index.Operand(0).Type().Bits() < 32 {
				a.short = w.vector(index.Operand(0), part)
			}
		default:
			ok = false
		}
	}
	return a, ok
}

// onlyIndex returns the index of an access to an array whose start all lanes share, or nil.
func (x transfer) onlyIndex() (only llvm.Value) {
	if x.address.Opcode() != llvm.GEP || !x.Shapes.Of(x.address.Operand(0)).Lanes.Uniform() {
		return only
	}
	for index, bytes := range x.module.Terms(x.address) {
		if index.IsNil() || x.Shapes.Of(index).Lanes.Uniform() {
			continue
		}
		if !only.IsNil() || bytes != x.size*int64(x.count) {
			return llvm.Value{}
		}
		only = index
	}
	return only
}

func (w *widener) narrowIndex(index llvm.Value, part int) (narrow llvm.Value, unsigned, ok bool) {
	zeros, _ := w.module.KnownBits(index)
	switch op := index.Opcode(); {
	case index.Type().Bits() != 64:
		return narrow, false, false
	case op == llvm.SExt && index.Operand(0).Type().Bits() <= 32, ^zeros>>31 == 0:
	case ^zeros>>32 == 0:
		unsigned = true
	default:
		return narrow, false, false
	}
	return w.Resize(w.vector(index, part), w.wideType(w.Int(32)), true), unsigned, true
}

// at returns the address for an index, or the vector of addresses for a vector of them.
func (w *widener) at(a addresses, index llvm.Value) llvm.Value {
	if a.base.IsNil() {
		return index
	}
	base, signed := a.base, !a.unsigned
	if a.unsigned && index.Type().IsVector() { // a gather takes only signed indices
		base, index, signed = w.Offset(base, w.i64(a.scale<<31)), w.Binary(llvm.Xor, index, index.Type().Const(1<<31)), true
	}
	return w.GEP(w.Int(8).Array(uint64(a.scale)), base, w.Resize(index, like(index, w.Int(64)), signed))
}

// haveStride tests whether the active lanes follow the first with a stride, and returns the first too.
func (w *widener) haveStride(a addresses, stride int64, active llvm.Value) (holds, first llvm.Value) {
	index := w.Freeze(a.index)
	start := w.Extract(index, w.i32(0))
	if a.base.IsNil() {
		return w.Not(w.any(w.among(active, w.Compare(llvm.NE, index, w.ramp(start, stride))))), start
	}
	step := stride / a.scale
	follow := w.Not(w.any(w.among(active, w.Compare(llvm.NE, index, w.ramp(start, step)))))
	last := w.Add(start, w.Int(32).Const(step*int64(w.Shapes.Lanes-1)))
	distance := w.Sub(w.Resize(last, w.Int(64), !a.unsigned), w.Resize(start, w.Int(64), !a.unsigned))
	unwrapped := w.Compare(llvm.EQ, w.Mul(distance, w.i64(a.scale)), w.i64(stride*int64(w.Shapes.Lanes-1)))
	if guessCannotWrap.Applies() {
		follow = w.And(follow, unwrapped)
	}
	return follow, w.at(a, start)
}

// number converts addresses to integers. If LLVM 22 compares or subtracts two vectors of addresses that have a
// common base, it may replace a scalar offset from that base by a vector, for all of its users.
func (w *widener) number(address llvm.Value) llvm.Value {
	n := w.Cast(llvm.PtrToInt, address, like(address, w.Int(64)))
	if n.Type().IsVector() {
		return w.Hide(n)
	}
	return n
}

// spareMemory returns an address, of the type of another, at which inactive lanes may read and write.
func (w *widener) spareMemory(t llvm.Type) llvm.Value {
	if w.spare.IsNil() {
		w.spare = w.locals.Alloca(w.Int(64).Vector(16))
		w.spare.SetAlignment(16)
	}
	return w.Cast(llvm.AddrSpaceCast, w.spare, t)
}

const spareBytes = 128

// orSpare returns an address, or harmless memory if it is not needed.
func (w *widener) orSpare(needed, address llvm.Value) llvm.Value {
	if !unneededIsHarmless.Fails(!needed.IsNil()) {
		return address
	}
	return w.Select(needed, address, w.spareMemory(address.Type()))
}

// safeLanes returns a reader of the addresses, in which those of inactive lanes are harmless.
func (w *widener) safeLanes(a addresses, active llvm.Value) laneReader {
	if active.IsNil() && !a.short.IsNil() {
		return func(lane llvm.Value) llvm.Value { return w.at(a, w.shiftOut(a.short, lane)) }
	}
	if active.IsNil() {
		index := w.vectorReader(a.index.Type().Elem(), a.index)
		return func(lane llvm.Value) llvm.Value { return w.at(a, index(lane)) }
	}
	all := w.at(a, a.index)
	t := all.Type().Elem()
	return w.vectorReader(t, w.Select(active, all, w.broadcast(w.spareMemory(t))))
}

// shiftOut returns a constant lane of unsigned bytes or halves, in 64 bits. Few moves leave the vector that way.
func (w *widener) shiftOut(short, lane llvm.Value) llvm.Value {
	i64, size := w.Int(64), short.Type().Elem().Bits()
	number, _ := lane.Int()
	if short.Type().Len()*size <= 64 || !isPlainScalar(short.Type().Elem()) {
		return w.Resize(w.Extract(short, lane), i64, false)
	}
	words, first := w.Cast(llvm.BitCast, short, i64.Vector(short.Type().Len()*size/64)), int(number)*size
	return w.And(w.Binary(llvm.LShr, w.Member(words, first/64), w.i64(int64(first%64))), w.i64(1<<size-1))
}
