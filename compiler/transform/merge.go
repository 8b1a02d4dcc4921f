package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

// Merged groups also have one size, and no barrier.
const (
	onlyIDsTellGroups legal.Condition = "merge/uses: the kernel has no sub-groups, prints nothing and enqueues nothing"
	nothingIsShared   legal.Condition = "merge/local: it has no local memory"
)

// CanMergeGroups reports whether the work-items of a group share nothing but their ids.
func (it *Item) CanMergeGroups() bool {
	shared := []llvm.Value{it.Param(GroupScratch), it.Param(LocalBlock)}
	for i := range it.Variables {
		shared = append(shared, it.Variable(i))
	}
	for i, arg := range it.Kernel.Args {
		if arg.Kind == program.ArgLocal {
			shared = append(shared, it.Arg(i))
		}
	}
	// What else a kernel uses, such as printf, knows of groups by other means.
	return it.Variant.LocalSize[0] != 0 && onlyIDsTellGroups.Holds(it.Kernel.Uses == program.UsesGroups) && !it.Variant.Checked &&
		!nothingIsShared.Fails(slices.ContainsFunc(shared, llvm.Value.IsUsed)) &&
		callsOf(it.Func.Module().Function(analysis.Barrier)) == nil
}

// MergeGroups lets groups that are neighbours along dimension 0 run as one, by finding the local id and
// the group's id from the global id.
func (it *Item) MergeGroups() {
	b := it.Index.Context().NewBuilder().Before(it.Func.Entry().First())
	defer b.Dispose()
	place, size := b.Sub(it.Param(GlobalID), it.known(GlobalOffset)), it.known(LocalSize)
	it.Param(LocalID).ReplaceUses(b.Binary(llvm.URem, place, size))
	it.Param(GroupID).ReplaceUses(b.Binary(llvm.UDiv, place, size))
	it.Merged = true
}
