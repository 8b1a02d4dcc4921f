package lower

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	onlyOwnBytes  legal.Condition = "components/own-bytes: a store to some components writes no others"
	noWriteInside legal.Condition = "components/no-write-between: no write lies between the load and the store"
)

// narrowComponentStores makes `p->y = x` write y alone. Clang loads the vector, changes it and stores it whole,
// which would undo what another work-item has meanwhile stored to p->x. It must precede all optimization.
func narrowComponentStores(m llvm.Module) {
	for b, inst := range m.Rewrite() {
		if isComponentStore(inst) && onlyOwnBytes.Applies() {
			storeComponents(b, inst)
			inst.Erase()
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
	isReload := load.Opcode() == llvm.Load && load.Operand(0) == store.Operand(1) && load.Type() == changed.Type()
	if !isReload || load.Type().Elem().Bits()%8 != 0 {
		return false
	}
	for inst := load.Next(); inst != store; inst = inst.Next() {
		if inst.IsNil() || noWriteInside.Fails(inst.HasSideEffects()) {
			return false
		}
	}
	return true
}

func storeComponents(b llvm.Builder, store llvm.Value) {
	changed := store.Operand(0)
	element := changed.Type().Elem()
	write := func(value, index llvm.Value) {
		part := b.Store(value, b.GEP(element, store.Operand(1), b.Resize(index, b.Int(64), false)))
		part.SetAlignment(min(store.Alignment(), uint64(element.Bits()/8)))
		if store.IsVolatile() {
			part.MakeVolatile()
		}
	}
	if changed.Opcode() == llvm.InsertElement {
		write(changed.Operand(1), changed.Operand(2))
		return
	}
	// Each range of elements that the shuffle does not leave in place becomes one store.
	for first, end := 0, 0; first < changed.Type().Len(); first, end = end+1, end+1 {
		for end < changed.Type().Len() && changed.ShuffleIndex(end) != end {
			end++
		}
		if index := b.Int(64).Const(int64(first)); end == first+1 {
			write(b.Member(changed, first), index)
		} else if end > first {
			write(b.Slice(changed, first, end-first), index)
		}
	}
}
