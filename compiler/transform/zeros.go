package transform

import "trefoil/compiler/llvm"

// HideZeros keeps LLVM from taking a shuffle of 64 bytes with zeros for an extension. If only half of the
// result is used, LLVM 22 makes an extension for which it has no instruction.
//
// It is always legal: an element that was undefined becomes zero.
func HideZeros(f llvm.Value) {
	b := f.Module().Context().NewBuilder()
	defer b.Dispose()
	for _, inst := range f.Instructions() {
		if inst.Opcode() != llvm.ShuffleVector {
			continue
		}
		for i, operand := range inst.Operands() {
			if t := operand.Type(); t.Len()*t.Elem().Bits() == 512 && !t.Elem().IsPtr() && holdsOnlyZeros(operand) {
				inst.SetOperand(i, b.Before(inst).Hide(t.Zero()))
			}
		}
	}
}

// holdsOnlyZeros reports whether a vector is a constant with zeros, and whatever else it has is undefined.
func holdsOnlyZeros(v llvm.Value) bool {
	if !v.IsConstant() || v.IsUndef() {
		return false
	}
	for i := range v.Type().Len() {
		if e := v.Element(i); e.IsNil() || !e.IsZero() && !e.IsUndef() {
			return false
		}
	}
	return true
}
