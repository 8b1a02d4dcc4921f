package widen

import (
	"slices"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	rewriteIsUnshared   legal.Condition = "loops/rewrite: inactive lanes are read and written back only in a thread's own memory"
	overreadStaysInPage legal.Condition = "loops/page: elsewhere they are read only in a page that an active lane reads"
	lastGapIsUnread     legal.Condition = "loops/last-gap: nothing past the last lane's element is read"
	gapsAreUnwritten    legal.Condition = "loops/gaps: the gaps between the lanes' elements are not written"
)

// Lanes at most this many elements apart are moved as whole vectors, and shuffled.
const widestDenseStride = 8

func (x transfer) isDense(stride int64, masked bool) bool {
	if stride == 0 || stride%x.size != 0 {
		return false
	}
	apart := stride / x.size
	return apart == 1 || apart == -1 || apart >= int64(x.count) && apart <= max(widestDenseStride, 2*int64(x.count)) &&
		(apart == int64(x.count) || !x.isStore() && !masked || x.masksWell(x.size))
}

// dense moves values whose addresses begin at first and have a stride for which isDense holds.
func (x transfer) dense(first llvm.Value, stride int64) llvm.Value {
	emit := func(lanes llvm.Value) llvm.Value {
		x.lanes = lanes
		return x.denseLanes(first, stride)
	}
	switch active := x.lanes; {
	case active.IsNil(), x.HasMaskRegisters():
		return emit(active)
	case x.isRoomy() && x.occupancy(x.mask, x.part, x.copies).IsNil():
		if x.isStore() {
			return emit(active)
		}
		return emit(llvm.Value{})
	case x.isRoomy() && x.isStore(): // without an active lane, the address may be wild
		return x.choose(x.any(active), func() llvm.Value { return emit(active) }, func() llvm.Value { return llvm.Value{} })
	case x.masksWell(x.size) && !x.isStore() && stride == x.size:
		return emit(active)
	case x.isStore():
		return x.unlessFull(active, emit)
	default:
		return x.choose(x.And(x.any(active), x.isWithinPage(first, stride)),
			func() llvm.Value { return emit(llvm.Value{}) }, func() llvm.Value { return emit(active) })
	}
}

// The runtime leaves more than this on both sides of a thread's own memory.
const ownMargin = 2048

// isRoomy reports whether the inactive lanes of a dense access may be read, and written back, if any lane
// is active. Without mask registers that is faster than to leave them out.
func (x transfer) isRoomy() bool {
	span := int64(x.Shapes.Lanes*max(widestDenseStride, 2*x.count)) * x.size
	return rewriteIsUnshared.Holds(x.memory.Unshared) && !x.HasMaskRegisters() && !x.inst.IsVolatile() && span <= ownMargin
}

// rewrite may touch the neighbours of an array, so its accesses say nothing about aliases.
func (x transfer) rewrite(value, address, wanted llvm.Value) {
	old := x.Load(value.Type(), address)
	old.SetAlignment(1)
	store := x.Store(x.Select(wanted, value, old), address)
	store.SetAlignment(1)
	store.MakeVolatile() // or LLVM makes a masked store of it
}

// isWithinPage tests whether all lanes can be read if one of them can.
func (x transfer) isWithinPage(first llvm.Value, stride int64) llvm.Value {
	if !overreadStaysInPage.Applies() {
		return x.Int(1).Const(1)
	}
	span := stride * int64(x.Shapes.Lanes-1)
	return x.fitsPage(first, min(span, 0), max(span, -span)+int64(x.count)*x.size)
}

// fitsPage tests whether so many bytes, at an offset from an address, lie in one page.
func (w *widener) fitsPage(address llvm.Value, offset, bytes int64) llvm.Value {
	const pageBytes = 4096
	start := w.Add(w.Freeze(w.Cast(llvm.PtrToInt, address, w.Int(64))), w.i64(offset))
	return w.Compare(llvm.SLE, w.And(start, w.i64(pageBytes-1)), w.i64(pageBytes-bytes))
}

func (x transfer) denseLanes(first llvm.Value, stride int64) llvm.Value {
	switch apart := int(stride / x.size); {
	case apart == 1 || apart == -1:
		return x.contiguous(first, apart < 0)
	case x.isStore():
		x.storeInterleaved(first, apart)
		return llvm.Value{}
	default:
		return x.loaded(x.loadInterleaved(first, apart))
	}
}

func (x transfer) element(first llvm.Value, i int) llvm.Value {
	if i == 0 {
		return first
	}
	return x.Offset(first, x.i64(int64(i)*x.size))
}

func (x transfer) contiguous(first llvm.Value, backward bool) llvm.Value {
	n := x.Shapes.Lanes
	inOrder := func(v llvm.Value) llvm.Value {
		if !backward || v.IsNil() {
			return v
		}
		return x.Shuffle(v, llvm.Value{}, sequence(n, func(i int) int { return n - 1 - i }))
	}
	if backward {
		first = x.element(first, 1-n)
	}
	if x.isStore() {
		for i, values := range x.elements() {
			x.write(inOrder(values), x.element(first, i), inOrder(x.lanes))
		}
		return llvm.Value{}
	}
	return x.loaded(sequence(x.count, func(i int) llvm.Value {
		return inOrder(x.read(x.wideType(x.t.Elem()), x.element(first, i), inOrder(x.lanes)))
	}))
}

// wanted returns which elements of one vector of memory belong to active lanes, or nil if all do.
func (x transfer) wanted(piece, apart int) llvm.Value {
	n := x.Shapes.Lanes
	if x.lanes.IsNil() && gapsAreUnwritten.Holds(apart == x.count) {
		return llvm.Value{}
	}
	return x.Shuffle(x.orAll(x.lanes), x.maskType().Zero(), sequence(n, func(i int) int {
		if at := piece*n + i; at%apart < x.count {
			return at / apart
		}
		return n
	}))
}

func (x transfer) loadInterleaved(first llvm.Value, apart int) []llvm.Value {
	n, t := x.Shapes.Lanes, x.wideType(x.t.Elem())
	pieces := sequence(apart, func(piece int) llvm.Value {
		if !x.lanes.IsNil() {
			return x.read(t, x.element(first, piece*n), x.wanted(piece, apart))
		}
		// The gaps between lanes can be read, but not the one after the last.
		excess := (piece+1)*n - (apart*(n-1) + x.count)
		if !lastGapIsUnread.Fails(excess > 0) {
			excess = 0
		}
		values := x.read(t, x.element(first, piece*n-excess), llvm.Value{})
		if excess == 0 {
			return values
		}
		return x.Shuffle(values, llvm.Value{}, sequence(n, func(i int) int { return min(i+excess, n-1) }))
	})
	return x.deinterleave(pieces)[:x.count]
}

func (x transfer) storeInterleaved(first llvm.Value, apart int) {
	elements := x.elements()
	elements = append(elements, slices.Repeat([]llvm.Value{elements[0].Type().Poison()}, apart-x.count)...)
	for piece, values := range x.interleave(elements) {
		x.write(values, x.element(first, piece*x.Shapes.Lanes), x.wanted(piece, apart))
	}
}
