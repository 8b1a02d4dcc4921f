package prepare

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/pass"
	"trefoil/internal/program"
)

// Coalesced groups also have a known size, and no barrier.
const (
	onlyIDsTellGroups legal.Condition = "groups/uses: coalesced groups use no sub-groups, printf or enqueue"
	nothingIsShared   legal.Condition = "groups/local: coalesced groups have no local memory"
)

// canCoalesceGroups reports whether the work-items of a group share nothing but their ids.
func canCoalesceGroups(fn *workitem.Function) bool {
	shared := []llvm.Value{fn.Param(workitem.GroupScratch), fn.Param(workitem.LocalMemory)}
	for i := range fn.Variables {
		shared = append(shared, fn.Variable(i))
	}
	for i, arg := range fn.Kernel.Args {
		if arg.Kind == program.ArgLocal {
			shared = append(shared, fn.Arg(i))
		}
	}
	// Whatever else a kernel may use, such as printf or the checks, tells groups apart by other means than the ids.
	usesOnlyIDs := onlyIDsTellGroups.Holds(fn.Kernel.Uses == program.UsesGroups) && !fn.Assumptions.Checked
	return usesOnlyIDs && fn.Assumptions.LocalSize[0] != 0 && fn.IR().Function(analysis.Barrier).Calls() == nil &&
		!nothingIsShared.Fails(slices.ContainsFunc(shared, llvm.Value.IsUsed))
}

// coalesceGroups lets groups that are neighbours along dimension 0 run as one, if they are too small for a tile. It
// finds the local id and the group's id from the global id. That takes a division, so if the kernel reads them, it
// coalesces only groups that are too small for half a vector.
func coalesceGroups(fn *workitem.Function) {
	size, lanes := fn.GroupSize(), fn.Target.Lanes()
	readsIDs := fn.Param(workitem.LocalID).IsUsed() || fn.Param(workitem.GroupID).IsUsed()
	isTiny := float64(slices.Max(size[:])) < fn.Target.TinyGroupVectors*float64(lanes)
	isSmall := size[0] < fn.Target.CoalescedGroupVectors*lanes && (!readsIDs || isTiny)
	// Groups that may wait are started one at a time, so there would be none to coalesce.
	if !canCoalesceGroups(fn) || fn.Waits || !isSmall {
		return
	}
	b := fn.Func.Entry().First().NewBuilder()
	id, rowSize := b.Sub(fn.Param(workitem.GlobalID), fn.Known(workitem.GlobalOffset)), fn.Known(workitem.LocalSize)
	fn.Param(workitem.LocalID).ReplaceUses(b.Binary(llvm.URem, id, rowSize))
	fn.Param(workitem.GroupID).ReplaceUses(b.Binary(llvm.UDiv, id, rowSize))
	fn.Coalesced = true
	fn.Run(pass.Combine)
}
