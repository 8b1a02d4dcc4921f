package transform

import (
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const divisionIsTotal legal.Condition = "division/total: no division traps, or is undefined"

// MakeDivisionTotal gives integer division by zero, and of the smallest integer by -1, some result.
// The new divisor depends on the old one alone, and so is as uniform as that.
func MakeDivisionTotal(m llvm.Module) {
	b := m.Context().NewBuilder()
	defer b.Dispose()
	for _, f := range m.Functions() {
		for _, inst := range f.Instructions() {
			if inst.Opcode().IsDivision() && divisionIsTotal.Fails(!inst.IsSpeculatable()) {
				guardDivision(b.Before(inst), inst)
			}
		}
	}
}

func guardDivision(b llvm.Builder, inst llvm.Value) {
	op, t := inst.Opcode(), inst.Type()
	one, divisor := t.Const(1), b.Freeze(inst.Operand(1))
	if op == llvm.UDiv || op == llvm.URem {
		inst.Replace(b.Binary(op, inst.Operand(0), b.Intrinsic("llvm.umax", t, divisor, one)))
		return
	}
	unsafe := b.Compare(llvm.ULE, b.Add(divisor, one), one)
	result := b.Binary(op, inst.Operand(0), b.Select(unsafe, one, divisor))
	if op == llvm.SDiv {
		// An intrinsic keeps LLVM from turning the product into a choice, whose shape would be lost.
		result = b.Mul(result, b.Intrinsic("llvm.smax", t, b.Select(unsafe, divisor, one), t.Const(-1)))
	}
	inst.Replace(result)
}
