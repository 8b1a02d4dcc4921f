package prepare

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/internal/abi"
	"trefoil/internal/protocol"
)

const (
	idsStartAtZero       legal.Condition = "bounds/offset: the global ids start at zero"
	everyAccessIsBounded legal.Condition = "bounds/all: every instruction that may fault has bounds"
	noPartWraps          legal.Condition = "bounds/wrap: an extended index is no larger than the offset"
)

// boundAccesses tells the runtime how far a kernel reaches into its buffers, if nothing else can make it fault. A
// launch that stays within these access bounds needs no fault handler.
func boundAccesses(fn *workitem.Function) {
	if idsStartAtZero.Fails(!fn.Assumptions.IDs32) || !fn.Assumptions.Offsets32 || fn.LinearIDs {
		return
	}
	all := []protocol.AccessBounds{}
	for _, inst := range fn.Func.Instructions() {
		mayFault := inst.TouchesMemory() || inst.HasSideEffects() || inst.Opcode() == llvm.Unreachable
		if !mayFault || analysis.IsAssertion(inst) {
			continue
		}
		next, known := boundsOf(fn, inst)
		switch i := slices.IndexFunc(all, func(b protocol.AccessBounds) bool { return b.Arg == next.Arg }); {
		case everyAccessIsBounded.Fails(!known):
			return
		case known && i >= 0:
			all[i].Cover(next)
		case known:
			all = append(all, next)
		}
	}
	fn.AccessBounds = all
}

// boundsOf accepts an access at a constant plus multiples of the global ids, none of them negative.
//
// The runtime tests that this offset is less than 2 GiB. So an extension cannot wrap if its operand is such a sum
// too, and no larger in any term.
func boundsOf(fn *workitem.Function, access llvm.Value) (protocol.AccessBounds, bool) {
	if !isAccess(access) {
		return protocol.AccessBounds{}, false
	}
	var extended protocol.AccessBounds
	fits := func(operand analysis.AffineExpr, bits int) bool {
		bounds, ok := asBounds(fn, operand)
		extended.Cover(bounds)
		return ok && bits >= 32
	}
	address := analysis.AffineQuery{Bits: 64, Fits: fits}.Of(fn.IR(), analysis.Address(access))
	object := address.Terms[0].Value // the base pointer, which nothing cancels
	bounds, ok := asBounds(fn, address.Minus(object))
	extended.Cover(bounds)
	alignment := access.Alignment()
	isAligned := alignment <= abi.BlockAlignment &&
		(bounds.Bytes|bounds.Steps[0]|bounds.Steps[1]|bounds.Steps[2])%alignment == 0
	ok = ok && isAligned && noPartWraps.Holds(extended == bounds)
	bounds.Arg = fn.ArgIndex(fn.Func, object)
	bounds.Bytes += fn.IR().SizeOf(analysis.AccessedType(access))
	return bounds, ok && bounds.Arg >= 0
}

func asBounds(fn *workitem.Function, offset analysis.AffineExpr) (protocol.AccessBounds, bool) {
	bounds := protocol.AccessBounds{Bytes: uint64(offset.Constant)}
	for dim := range bounds.Steps {
		id := fn.Param(workitem.GlobalID + workitem.Input(dim))
		bounds.Steps[dim] = uint64(offset.Factor(id))
		offset = offset.Plus(analysis.TermOf(id), -offset.Factor(id))
	}
	return bounds, len(offset.Terms) == 0 && max(bounds.Bytes, slices.Max(bounds.Steps[:])) <= abi.Limit32
}
