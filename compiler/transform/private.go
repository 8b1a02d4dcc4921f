package transform

import (
	"math/bits"

	"trefoil/compiler/analysis"
	"trefoil/compiler/audit"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

// An object is interleaved only if its address serves loads, stores and comparisons alone.
const (
	objectsDiffer legal.Condition = "private/addresses: pointers into different objects compare unequal"
	noStraddling  legal.Condition = "private/granule: no access straddles two elements in part"
)

// PlacePrivate moves the private objects that remain from the stack to the frame. An object whose every
// access is known is interleaved: each element holds the copies of all lanes, side by side.
func (it *Item) PlacePrivate(frame *Frame) {
	m := it.Func.Module()
	b := m.Context().NewBuilder()
	defer b.Dispose()
	g := analysis.NewFlowGraph(it.Func)
	roots := analysis.FindRoots(g)
	var objects []privateObject
	for _, inst := range g.Instructions() {
		if inst.Opcode() == llvm.Alloca {
			objects = append(objects, inspect(m, roots, inst, frame.Lanes))
		}
	}
	for _, o := range objects {
		o.place(b, frame, it.Audit)
	}
}

type privateObject struct {
	alloca   llvm.Value
	extent   Extent
	accesses []llvm.Value
	granule  uint64 // the size of the interleaved elements, or 0
}

func inspect(m llvm.Module, roots analysis.Roots, alloca llvm.Value, lanes int) privateObject {
	o := privateObject{alloca: alloca, extent: Extent{sizeOfVariable(alloca), alloca.Alignment()}}
	if accesses, complete := roots.Accesses(alloca); lanes > 1 && complete {
		o.accesses, o.granule = accesses, chooseGranule(m, accesses)
	}
	o.extent.Size = roundUp(o.extent.Size, max(o.extent.Align, o.granule))
	return o
}

// alignmentOf returns what is known of the alignment of an access within its object.
func alignmentOf(m llvm.Module, access llvm.Value) uint64 {
	zeros, _ := m.KnownBits(analysis.Address(access))
	return max(access.Alignment(), 1<<min(bits.TrailingZeros64(^zeros), 8))
}

// chooseGranule returns the commonest size of element that no access straddles, or 0.
func chooseGranule(m llvm.Module, accesses []llvm.Value) uint64 {
	var votes [9]int
	limit := uint64(8)
	for _, access := range accesses {
		t := analysis.AccessedType(access)
		size, element := m.StoreSizeOf(t), uint64(t.Elem().Bits()/8)
		if op := access.Opcode(); op != llvm.Load && op != llvm.Store || t.IsArray() || element == 0 || element*uint64(t.Len()) != size {
			return 0
		}
		if unit := min(alignmentOf(m, access), size&-size); noStraddling.Fails(unit < size) {
			limit = min(limit, unit)
		}
		votes[min(element&-element, 8)]++
	}
	best := uint64(1)
	for size := uint64(2); size <= 8; size *= 2 {
		if votes[size] >= votes[best] {
			best = size
		}
	}
	return min(best, limit)
}

func (o privateObject) place(b llvm.Builder, frame *Frame, log *audit.Log) {
	f := o.alloca.Block().Function()
	offset := frame.reserve(Extent{o.extent.Size, max(o.extent.Align, o.granule)})
	if b.Before(o.alloca); o.granule == 0 {
		o.alloca.Replace(laneAddress(b, offset, o.extent.Size))
		return
	}
	// Pointers into the object go on counting as before, from the start of its copies. Each access translates.
	origin := f.Param(int(VectorFrame))
	if objectsDiffer.Applies() {
		origin = b.Offset(origin, b.Int(64).Const(offset))
	}
	in := interleaver{b, f.Module(), origin, laneAddress(b, offset, o.granule), o.granule, frame.Lanes, log}
	o.alloca.Replace(in.origin)
	for _, access := range o.accesses {
		in.rewrite(access)
	}
}

type interleaver struct {
	llvm.Builder
	module       llvm.Module
	origin, copy llvm.Value // of the untranslated pointers, and of the work-item's first element
	granule      uint64
	lanes        int
	audit        *audit.Log
}

func (in interleaver) rewrite(access llvm.Value) {
	in.Before(access)
	t, i64 := analysis.AccessedType(access), in.Int(64)
	size, offset := in.module.StoreSizeOf(t), offsetFrom(in.Builder, in.origin, analysis.Address(access))
	if in.audit != nil {
		in.auditOffset(access, offset, size)
	}
	start := in.Offset(in.copy, in.Mul(offset, i64.Const(int64(in.lanes))))
	if size < in.granule {
		within := in.And(offset, i64.Const(int64(in.granule-1)))
		start = in.Offset(in.Offset(in.copy, in.Mul(in.Sub(offset, within), i64.Const(int64(in.lanes)))), within)
	}
	if size <= in.granule {
		access.SetOperand(access.NumOperands()-1, start)
		return
	}
	in.rewriteInPieces(access, start, int(size/in.granule))
}

// offsetFrom returns the distance of a pointer from its root, in terms that keep its shape.
func offsetFrom(b llvm.Builder, root, p llvm.Value) llvm.Value {
	i64 := b.Int(64)
	switch {
	case p == root:
		return i64.Zero()
	case p.Opcode() == llvm.GEP:
		return b.Add(offsetFrom(b, root, p.Operand(0)), b.OffsetOf(p))
	case p.Opcode() == llvm.AddrSpaceCast:
		return offsetFrom(b, root, p.Operand(0))
	}
	return b.Sub(b.Cast(llvm.PtrToInt, p, i64), b.Cast(llvm.PtrToInt, root, i64))
}

func (in interleaver) rewriteInPieces(access, start llvm.Value, count int) {
	t, piece := analysis.AccessedType(access), in.Int(int(in.granule)*8)
	at := func(i int) llvm.Value {
		return in.Offset(start, in.Int(64).Const(int64(i*in.lanes)*int64(in.granule)))
	}
	finish := func(part llvm.Value) llvm.Value {
		part.SetAlignment(1)
		part.CopyAliasInfo(access)
		return part
	}
	if access.Opcode() == llvm.Store {
		pieces := reinterpret(in.Builder, access.Operand(0), piece.Vector(count))
		for i := range count {
			finish(in.Store(in.Member(pieces, i), at(i)))
		}
		access.Erase()
		return
	}
	pieces := piece.Vector(count).Poison()
	for i := range count {
		pieces = in.WithMember(pieces, finish(in.Load(piece, at(i))), i)
	}
	access.Replace(reinterpret(in.Builder, pieces, t))
}

// reinterpret casts between types of one size, of which one may be a pointer.
func reinterpret(b llvm.Builder, v llvm.Value, to llvm.Type) llvm.Value {
	if v.Type().IsPtr() {
		v = b.Cast(llvm.PtrToInt, v, b.Int(64))
	}
	if to.IsPtr() {
		return b.Cast(llvm.IntToPtr, b.Cast(llvm.BitCast, v, b.Int(64)), to)
	}
	return b.Cast(llvm.BitCast, v, to)
}
