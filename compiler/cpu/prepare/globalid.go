package prepare

import (
	"cmp"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/pass"
	"trefoil/internal/program"
)

// A value is called dependent here if it depends on how the range is cut into work-groups.
const (
	onlyGlobalIDs       legal.Condition = "global-id/uses: a dependent value has only affine uses"
	ratioIsGroupSize    legal.Condition = "global-id/ratio: only a multiple of the global id is independent"
	extensionsAreAffine legal.Condition = "global-id/extension: an extension is affine only if it cannot wrap"
	idsFitType          legal.Condition = "global-id/width: the global id fits the type of what is extended"
)

// recoverGlobalID finds out whether the kernel uses its group's id and its local id only to compute the global id,
// as kernels that are ported from other GPU languages do:
//
//	i = get_group_id(0) * get_local_size(0) + get_local_id(0)
//
// If so, it makes the kernel use the global id, and forget its groups. It must run before LLVM rewrites the
// arithmetic on ids for the ranges that they have.
func recoverGlobalID(fn *workitem.Function) {
	if !fn.Assumptions.IDs32 || !fn.ReadsGroupID() || !canCoalesceGroups(fn) {
		return
	}
	fn.Run(pass.Promote + ",adce")
	// A kernel that turns out to wait would get its groups back, but no longer know their size.
	if fn.Synchronizes() {
		return
	}
	affine, dependent := findAffineInIDs(fn)
	for v := range dependent {
		if !onlyGlobalIDs.Holds(analysis.All(v.Users(), func(user llvm.Value) bool { return affine[user] })) {
			return
		}
	}
	for inst := range affine {
		inst.DropPoisonFlags()
	}
	if fn.Audit != nil {
		auditGlobalID(fn, affine, dependent)
	}
	forgetGroups(fn)
}

// findAffineInIDs returns the dependent values, and the instructions that are affine in dependent values.
func findAffineInIDs(fn *workitem.Function) (affine, dependent map[llvm.Value]bool) {
	affine, dependent = map[llvm.Value]bool{}, map[llvm.Value]bool{}
	for dim := range workitem.Input(3) {
		if fn.Assumptions.LocalSize[dim] > 1 {
			dependent[fn.Param(workitem.GroupID+dim)], dependent[fn.Param(workitem.LocalID+dim)] = true, true
		}
	}
	isDependent := func(v llvm.Value) bool { return dependent[v] }
	fits := func(operand analysis.AffineExpr, bits int) bool {
		return idsFitType.Holds(bits >= 32) && extensionsAreAffine.Holds(isBelowGlobalSize(fn, operand))
	}
	for _, inst := range analysis.NewFlowGraph(fn.Func).Instructions() {
		// Whether an or is disjoint depends on the values of the ids.
		if !inst.Type().IsInt() || inst.Opcode() == llvm.Or || !slices.ContainsFunc(inst.Operands(), isDependent) {
			continue
		}
		isTerm := func(v llvm.Value) bool { return v != inst && !dependent[v] }
		form := analysis.AffineQuery{Bits: 64, IsTerm: isTerm, Fits: fits}.Of(fn.IR(), inst)
		isOpaque := func(t analysis.Term) bool { return t.Value.IsInstruction() && !isTerm(t.Value) }
		if inst.Type().Bits() > 64 || slices.ContainsFunc(form.Terms, isOpaque) {
			continue
		}
		affine[inst] = true
		if !followsFromGlobalID(fn, form) {
			dependent[inst] = true
		}
	}
	return affine, dependent
}

// idFactors returns the factors of the group's id and of the local id along a dimension.
func idFactors(fn *workitem.Function, form analysis.AffineExpr, dim int) (group, local int64) {
	factor := func(id workitem.Input) int64 { return form.Factor(fn.Param(id + workitem.Input(dim))) }
	return factor(workitem.GroupID), factor(workitem.LocalID)
}

// isBelowGlobalSize accepts a multiple of one id that stays below the global size, even after forgetGroups.
func isBelowGlobalSize(fn *workitem.Function, form analysis.AffineExpr) bool {
	return len(form.Terms) == 1 && form.Constant == 0 && slices.ContainsFunc([]int{0, 1, 2}, func(dim int) bool {
		group, local := idFactors(fn, form, dim)
		return group > 0 && group <= int64(fn.Assumptions.LocalSize[dim]) || local == 1
	})
}

func followsFromGlobalID(fn *workitem.Function, form analysis.AffineExpr) bool {
	return analysis.All([]int{0, 1, 2}, func(dim int) bool {
		group, local := idFactors(fn, form, dim)
		size := int64(fn.Assumptions.LocalSize[dim])
		return size <= 1 || ratioIsGroupSize.Holds(group == local*size)
	})
}

// forgetGroups makes the group's id zero and the local id the global one. Along a dimension in which groups have one
// work-item, the group's id is the global id instead.
func forgetGroups(fn *workitem.Function) {
	b := fn.Func.Entry().First().NewBuilder()
	for dim := range workitem.Input(3) {
		size, group := fn.Assumptions.LocalSize[dim], fn.Index.Zero()
		if size == 1 {
			group = fn.Param(workitem.GlobalID + dim)
		}
		fn.Param(workitem.GroupID + dim).ReplaceUses(group)
		fn.Param(workitem.LocalID + dim).ReplaceUses(fn.Param(workitem.GlobalID + dim))
		count := b.Binary(llvm.UDiv, fn.Param(workitem.GlobalSize+dim), fn.Index.Const(int64(size)))
		fn.Param(workitem.NumGroups + dim).ReplaceUses(count)
	}
	fn.SetUses(fn.Kernel.Uses &^ program.UsesGroups)
	fn.Assumptions.LocalSize, fn.Assumptions.ShortDims = [3]uint32{}, fn.Assumptions.ShortRangeDims
}

// auditGlobalID computes each value that is taken to be independent once more, from the ids that the work-item has in
// the application's work-groups, and tests that the two agree.
func auditGlobalID(fn *workitem.Function, affine, dependent map[llvm.Value]bool) {
	b := fn.Func.Entry().First().NewBuilder()
	actual := map[llvm.Value]llvm.Value{}
	for dim := range workitem.Input(3) {
		id, size := fn.Param(workitem.GlobalID+dim), fn.Index.Const(int64(fn.Assumptions.LocalSize[dim]))
		actual[fn.Param(workitem.GroupID+dim)] = b.Binary(llvm.UDiv, id, size)
		actual[fn.Param(workitem.LocalID+dim)] = b.Binary(llvm.URem, id, size)
	}
	for _, inst := range analysis.NewFlowGraph(fn.Func).Find(func(v llvm.Value) bool { return affine[v] }) {
		operands := inst.Operands()
		for i, operand := range operands {
			operands[i] = cmp.Or(actual[operand], operand)
		}
		again := b.Before(inst.Next()).CloneWith(inst, operands)
		if dependent[inst] {
			actual[inst] = again
		} else {
			isSame := b.Compare(llvm.EQ, inst, again)
			fn.Audit.Assert(b, isSame, inst, "recover-global-id", "a value depends on the global id alone")
		}
	}
}
