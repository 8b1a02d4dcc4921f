package transform

import (
	"iter"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	onlyOwnBytes  legal.Condition = "components/own-bytes: a store to some components writes no others"
	noWriteInside legal.Condition = "components/no-write-between: nothing is written between the load and the store"
)

// NarrowComponentStores makes `p->y = x` write y alone. Clang loads the vector, changes it and stores it whole,
// which would undo what another work-item has meanwhile stored to p->x. It must precede all optimization.
func NarrowComponentStores(m llvm.Module) {
	b := m.Context().NewBuilder()
	defer b.Dispose()
	for _, f := range m.Functions() {
		for _, inst := range f.Instructions() {
			if isComponentStore(inst) && onlyOwnBytes.Applies() {
				narrowStore(b.Before(inst), inst)
			}
		}
	}
}

// isComponentStore accepts the store to shared memory of a vector that was just loaded from there and changed.
func isComponentStore(store llvm.Value) bool {
	if store.Opcode() != llvm.Store || store.Operand(1).Type().AddressSpace() == analysis.PrivateSpace {
		return false
	}
	changed := store.Operand(0)
	if op := changed.Opcode(); op != llvm.InsertElement && op != llvm.ShuffleVector {
		return false
	}
	load := changed.Operand(0)
	if load.Opcode() != llvm.Load || load.Operand(0) != store.Operand(1) || load.Type() != changed.Type() ||
		load.Type().Elem().Bits()%8 != 0 {
		return false
	}
	for inst := load.Next(); inst != store; inst = inst.Next() {
		if inst.IsNil() || noWriteInside.Fails(inst.HasSideEffects()) {
			return false
		}
	}
	return true
}

func narrowStore(b llvm.Builder, store llvm.Value) {
	changed := store.Operand(0)
	element := changed.Type().Elem()
	write := func(value, index llvm.Value) {
		part := b.Store(value, b.GEP(element, store.Operand(1), b.Resize(index, b.Int(64), false)))
		if part.SetAlignment(min(store.Alignment(), uint64(element.Bits()/8))); store.IsVolatile() {
			part.MakeVolatile()
		}
	}
	if changed.Opcode() == llvm.InsertElement {
		write(changed.Operand(1), changed.Operand(2))
	} else {
		for first, count := range changedRuns(changed) {
			if index := b.Int(64).Const(int64(first)); count == 1 {
				write(b.Member(changed, first), index)
			} else {
				write(b.Slice(changed, first, count), index)
			}
		}
	}
	store.Erase()
}

// changedRuns yields the start and the length of each run of elements that a shuffle does not leave in place.
func changedRuns(shuffle llvm.Value) iter.Seq2[int, int] {
	return func(yield func(first, count int) bool) {
		for first, n := 0, shuffle.Type().Len(); first < n; first++ {
			end := first
			for end < n && shuffle.ShuffleIndex(end) != end {
				end++
			}
			if end > first && !yield(first, end-first) {
				return
			}
			first = end
		}
	}
}
