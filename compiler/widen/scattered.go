package widen

import (
	"math/bits"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// Past so many, accesses for each lane would no longer fit the CPU's cache of decoded instructions.
const mostUnrolledGathers = 32

func hasManyGathers(s *analysis.Shapes) bool {
	count := 0
	for _, inst := range s.Instructions() {
		if address := analysis.Address(inst); !address.IsNil() && s.Of(address).Lanes.Kind >= analysis.Likely {
			count++
		}
	}
	return count > mostUnrolledGathers
}

// scattered moves values whose addresses have no pattern.
func (x transfer) scattered() llvm.Value {
	if x.isStore() {
		x.remark(x.inst, "scatter: neighbouring work-items do not write neighbouring addresses")
	} else {
		x.remark(x.inst, "gather: neighbouring work-items do not read neighbouring addresses")
	}
	if axis := x.Shapes.Of(x.address).Lanes; x.isExact(axis) && x.lanes.IsNil() && !x.usesGather(false) {
		first := x.start()
		return x.byLane(func(lane llvm.Value) llvm.Value { return x.stepped(first, axis.Stride, lane) })
	}
	return x.scatteredAt(x.addressesOf(x.address, x.part))
}

func (x transfer) usesGather(masked bool) bool {
	return x.count == 1 && x.gathersWell(x.size, x.isStore(), masked || x.compact)
}

func (x transfer) scatteredAt(a addresses) llvm.Value {
	if x.gathersBytes(a) {
		return x.gatherBytes(a)
	}
	if !x.usesGather(!x.lanes.IsNil()) {
		return x.byLane(x.safeLanes(a, x.lanes))
	}
	if x.isStore() {
		x.like(x.Scatter(x.elements()[0], x.at(a, a.index), x.orAll(x.lanes)))
		return llvm.Value{}
	}
	return x.loaded([]llvm.Value{x.like(x.Gather(x.wideType(x.t.Elem()), x.at(a, a.index), x.orAll(x.lanes)))})
}

func (x transfer) gathersBytes(a addresses) bool {
	return x.size == 1 && x.count == 1 && !a.base.IsNil() && a.scale == 1 && x.inst.Opcode() == llvm.Load && analysis.IsPlain(x.inst) &&
		!x.mayBeVariable() && x.gathersWell(wordBytes, false, !x.lanes.IsNil())
}

// gatherBytes reads the aligned word around each byte, which cannot reach another page.
func (x transfer) gatherBytes(a addresses) llvm.Value {
	t, shift := a.index.Type(), llvm.AShr
	if a.unsigned {
		shift = llvm.LShr
	}
	misalignment := x.And(x.Cast(llvm.PtrToInt, a.base, x.Int(64)), x.i64(wordBytes-1))
	place := x.Add(x.And(a.index, t.Const(wordBytes-1)), x.broadcast(x.Resize(misalignment, t.Elem(), false)))
	index := x.Add(x.Binary(shift, a.index, t.Const(2)), x.Binary(llvm.LShr, place, t.Const(2)))
	aligned := addresses{base: x.Offset(a.base, x.Sub(x.i64(0), misalignment)), scale: wordBytes}
	words := x.like(x.Gather(t, x.at(aligned, index), x.orAll(x.lanes)))
	return x.loaded([]llvm.Value{x.Resize(x.bytesAt(words, place), x.wideType(x.t.Elem()), false)})
}

// bytesAt shifts each word down to the byte that the low bits of an offset name.
func (w *widener) bytesAt(words, offsets llvm.Value) llvm.Value {
	t := words.Type()
	return w.Binary(llvm.LShr, words, w.Mul(w.And(offsets, t.Const(wordBytes-1)), t.Const(8)))
}

// byLane moves each work-item's value whole, and transposes.
func (x transfer) byLane(address laneReader) llvm.Value {
	n, padded := x.Shapes.Lanes, 1<<bits.Len(uint(x.count-1))
	if x.isStore() {
		x.storeByLane(address, padded)
		return llvm.Value{}
	}
	if x.count == 1 {
		element := x.t.Elem()
		return x.loaded([]llvm.Value{x.assemble(x.wideType(element), func(lane int) llvm.Value {
			return x.read(element, address(x.i32(lane)), llvm.Value{})
		})})
	}
	rows := sequence(n, func(lane int) llvm.Value {
		return x.Slice(x.read(x.t, address(x.i32(lane)), llvm.Value{}), 0, padded)
	})
	return x.loaded(x.deinterleave(x.regroup(rows, n))[:x.count])
}

func (x transfer) storeByLane(address laneReader, padded int) {
	elements := x.elements()
	if x.count == 1 {
		for lane := range x.Shapes.Lanes {
			x.write(x.Member(elements[0], lane), address(x.i32(lane)), llvm.Value{})
		}
		return
	}
	elements = append(elements, slices.Repeat([]llvm.Value{elements[0].Type().Poison()}, padded-x.count)...)
	for lane, row := range x.regroup(x.interleave(elements), padded) {
		x.write(x.Slice(row, 0, x.count), address(x.i32(lane)), llvm.Value{})
	}
}
