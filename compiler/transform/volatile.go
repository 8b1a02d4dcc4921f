package transform

import (
	"slices"
	"strings"

	"trefoil/compiler/llvm"
)

// An index is seldom more operations away from an id.
const deepestIndex = 4

// RevealIndices takes `volatile` from each private integer that is set once, from the ids. Kernels for GPUs
// save a register that way, but here it hides a stride. Other volatile variables stay: they may be there to
// make a loop last, or to keep a rounding.
//
// It is legal for any private variable whose address goes nowhere, since nothing else can see its accesses.
func (it *Item) RevealIndices() {
	for _, inst := range it.Func.Entry().Instructions() {
		if inst.Opcode() != llvm.Alloca || !inst.AllocatedType().IsInt() {
			continue
		}
		if loads, store := setOnce(inst); len(loads) > 0 && it.followsID(store.Operand(0), deepestIndex) {
			for _, access := range append(loads, store) {
				access.MakePlain()
			}
		}
	}
}

// setOnce returns the accesses to a variable, if it has one store and its address goes nowhere else.
func setOnce(variable llvm.Value) (loads []llvm.Value, store llvm.Value) {
	for _, user := range variable.Users() {
		switch op := user.Opcode(); {
		case op == llvm.Load:
			loads = append(loads, user)
		case op == llvm.Store && user.Operand(0) != variable && store.IsNil():
			store = user
		case !strings.HasPrefix(user.CalleeName(), "llvm.lifetime."):
			return nil, llvm.Value{}
		}
	}
	if store.IsNil() {
		return nil, store
	}
	return loads, store
}

func (it *Item) followsID(v llvm.Value, depth int) bool {
	if !v.IsInstruction() {
		return slices.Contains(it.Func.Params()[:GroupID], v)
	}
	return depth > 0 && v.IsSpeculatable() && slices.ContainsFunc(v.Operands(), func(operand llvm.Value) bool {
		return it.followsID(operand, depth-1)
	})
}
