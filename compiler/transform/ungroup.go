package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

const (
	onlyGlobalIDs       legal.Condition = "ungroup/uses: a value that depends on the cut has only linear uses"
	ratioIsGroupSize    legal.Condition = "ungroup/ratio: a sum is independent of the cut if its ids are as in the global id"
	extensionsAreLinear legal.Condition = "ungroup/extension: an extension is linear only if its operand cannot wrap"
	idsFitType          legal.Condition = "ungroup/width: the global id fits the type of each such value"
)

// A blend says how many times an integer holds the id of the group, and the local id, in each dimension.
type blend struct {
	group, local [3]int64
	mixed        bool // with other terms, so that it may wrap
}

func (b blend) plus(other blend, times int64) blend {
	for dim := range b.group {
		b.group[dim] += other.group[dim] * times
		b.local[dim] += other.local[dim] * times
	}
	return b
}

// Ungroup finds out whether the kernel uses its group's id and its local id only to compute the global id,
// as kernels that come from CUDA do. If so, it makes the kernel use that, and forget its groups.
func (it *Item) Ungroup() bool {
	// A kernel that turns out to wait would get its groups back, but no longer know their size.
	if it.Synchronizes() {
		return false
	}
	open := map[llvm.Value]blend{} // the values that depend on how the range is cut
	for dim := range Input(3) {
		var group, local blend
		if group.group[dim], local.local[dim] = 1, 1; it.Variant.LocalSize[dim] > 1 {
			open[it.Param(GroupID+dim)], open[it.Param(LocalID+dim)] = group, local
		}
	}
	linear := map[llvm.Value]bool{}
	for _, inst := range analysis.NewFlowGraph(it.Func).Instructions() {
		if b, ok := it.blendOf(inst, open); ok {
			if linear[inst] = true; !it.isGlobal(b) {
				open[inst] = b
			}
		}
	}
	for v := range open {
		if onlyGlobalIDs.Fails(slices.ContainsFunc(v.Users(), func(user llvm.Value) bool { return !linear[user] })) {
			return false
		}
	}
	for inst := range linear {
		inst.DropPoisonFlags()
	}
	if it.Audit != nil {
		it.auditUngrouping(linear, open)
	}
	it.forgetGroups()
	return true
}

// blendOf fails unless an instruction is linear in its operands, and one of those is open.
func (it *Item) blendOf(inst llvm.Value, open map[llvm.Value]blend) (blend, bool) {
	const largestFactor = 1 << 20
	op := inst.Opcode()
	if !op.IsBinary() && !op.IsCast() || !inst.Type().IsInt() || idsFitType.Fails(inst.Type().Bits() < 32) {
		return blend{}, false
	}
	x, isOpen := open[inst.Operand(0)]
	if op.IsCast() {
		return x, isOpen && (op == llvm.Trunc || extensionsAreLinear.Holds(it.cannotWrap(x)))
	}
	y, otherIsOpen := open[inst.Operand(1)]
	factor, constant := inst.Operand(1).Int()
	switch {
	case op == llvm.Add:
		return blend{mixed: true}.plus(x, 1).plus(y, 1), isOpen || otherIsOpen
	case op == llvm.Sub:
		return blend{mixed: true}.plus(x, 1).plus(y, -1), isOpen || otherIsOpen
	case op == llvm.Shl && uint64(factor) < 32:
		factor = 1 << factor
	case op != llvm.Mul:
		return blend{}, false
	case otherIsOpen:
		x, isOpen = y, true
		factor, constant = inst.Operand(0).Int()
	}
	return blend{mixed: x.mixed}.plus(x, factor), isOpen && constant && factor > 0 && factor <= largestFactor
}

// cannotWrap accepts a multiple of one id that stays below the global size, also once that id is the global one.
func (it *Item) cannotWrap(b blend) bool {
	for dim, size := range it.Variant.LocalSize {
		if uint64(b.group[dim]) > uint64(size) || uint64(b.local[dim]) > 1 {
			return false
		}
	}
	return !b.mixed
}

func (it *Item) isGlobal(b blend) bool {
	for dim, size := range it.Variant.LocalSize {
		if !ratioIsGroupSize.Holds(b.group[dim] == b.local[dim]*int64(size)) {
			return false
		}
	}
	return true
}

// forgetGroups puts each work-item at its global id within group zero. A group of one has that id itself.
func (it *Item) forgetGroups() {
	b := it.Index.Context().NewBuilder().Before(it.Func.Entry().First())
	defer b.Dispose()
	for dim := range Input(3) {
		size, group := it.Variant.LocalSize[dim], it.Index.Zero()
		if size == 1 {
			group = it.Param(GlobalID + dim)
		}
		it.Param(GroupID + dim).ReplaceUses(group)
		it.Param(LocalID + dim).ReplaceUses(it.Param(GlobalID + dim))
		it.Param(NumGroups + dim).ReplaceUses(b.Binary(llvm.UDiv, it.Param(GlobalSize+dim), it.Index.Const(int64(size))))
	}
	it.SetUses(it.Kernel.Uses &^ program.UsesGroups)
	it.Variant.LocalSize, it.Variant.ShortDims = [3]uint32{}, it.Variant.ShortRangeDims
}
