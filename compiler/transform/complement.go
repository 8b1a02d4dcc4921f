package transform

import "trefoil/compiler/llvm"

// A side is the lanes of a mask that go one way at a divergent branch.
type side struct {
	mask, condition llvm.Value
	negated         bool
}

// ComplementMasks makes the second side of a branch as the lanes that the first has left. With mask
// registers, LLVM would compare once for each side. No optimization may follow, as that would undo it.
//
// It is legal if both sides have the same mask and condition, and the first precedes the second in one block.
func ComplementMasks(f llvm.Value) {
	b := f.Module().Context().NewBuilder()
	defer b.Dispose()
	for _, block := range f.Blocks() {
		known := map[side]llvm.Value{}
		for _, inst := range block.Instructions() {
			s, ok := sideOf(inst)
			if !ok {
				continue
			}
			if other, found := known[side{s.mask, s.condition, !s.negated}]; found {
				inst.Replace(b.Before(inst).Binary(llvm.Xor, s.mask, other))
			} else {
				known[s] = inst
			}
		}
	}
}

func sideOf(inst llvm.Value) (side, bool) {
	if inst.Opcode() != llvm.Select || !isMask(inst.Operand(0).Type()) || !isMask(inst.Type()) || !inst.Operand(2).IsZero() {
		return side{}, false
	}
	mask, condition := inst.Operand(0), inst.Operand(1)
	if condition.Opcode() == llvm.Xor && condition.Operand(1) == condition.Type().Const(-1) {
		return side{mask, condition.Operand(0), true}, true
	}
	return side{mask, condition, false}, true
}
