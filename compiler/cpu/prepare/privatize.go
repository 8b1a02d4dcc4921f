package prepare

import (
	"maps"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

// The conditions of CanDelayWrites apply too. They rule out an update whose result is used.
const (
	updatesHaveOneType legal.Condition = "privatize/type: all updates of the buffer have one type"
	updatesOnlyAdd     legal.Condition = "privatize/sum: each update of the buffer adds or subtracts"
)

// privatizeAtomics gives each thread its own copy of a buffer that the kernel only adds to, so that the threads need
// no lock and do not contend for its lines:
//
//	atomic_inc(&histogram[value]);
func privatizeAtomics(fn *workitem.Function) {
	g := analysis.NewFlowGraph(fn.Func)
	objects, chosen := analysis.FindUnderlyingObjects(g), map[int][]llvm.Value{}
	for i, arg := range fn.Kernel.Args {
		if arg.Kind != program.ArgGlobal || len(chosen) == fn.Target.MaxPrivatized {
			continue
		}
		updates, complete := objects.Accesses(fn.Arg(i))
		if complete && canPrivatize(updates) && fn.CanDelayWrites(g, objects, updates) {
			chosen[i] = updates
		}
	}
	for _, i := range slices.Sorted(maps.Keys(chosen)) {
		privatize(fn, i, chosen[i])
	}
}

func canPrivatize(updates []llvm.Value) bool {
	return len(updates) > 0 && analysis.All(updates, func(u llvm.Value) bool {
		return u.Opcode() == llvm.AtomicRMW && updatesHaveOneType.Holds(u.Type() == updates[0].Type()) &&
			updatesOnlyAdd.Holds(u.Update() == llvm.UpdateAdd || u.Update() == llvm.UpdateSub)
	})
}

func privatize(fn *workitem.Function, arg int, updates []llvm.Value) {
	private := workitem.PrivatizedBuffer{Arg: arg, Bits: updates[0].Type().Bits(), Offset: fn.PrivatizedBytes()}
	private.Count = fn.Target.MaxPrivatizedBytes / uint64(private.Bits/8)
	if analysis.All(updates, func(u llvm.Value) bool { return u.Operand(0) == fn.Arg(arg) }) {
		private.Count = workitem.PrivateCopyVF // only the first element is used
	}
	fn.Privatized = append(fn.Privatized, private)
	for _, update := range updates {
		redirect(fn, update.NewBuilder(), update, private)
	}
}

// redirect sends an update to the private copy if that covers its element, and else to the buffer as before.
func redirect(fn *workitem.Function, b llvm.Builder, update llvm.Value, private workitem.PrivatizedBuffer) {
	i64 := b.Int(64)
	offset := workitem.OffsetFrom(b, fn.Arg(private.Arg), update.Operand(0))
	near := b.Compare(llvm.ULT, offset, i64.Const(int64(private.Count)*int64(private.Bits/8)))
	before, far := update.Block(), update.SplitBefore()
	after, own := update.Next().SplitBefore(), fn.Func.AddBlock("")
	before.Terminator().Erase()
	b.AtEnd(before).CondBr(near, own, far).Annotate("prof", b.BranchWeights(100, 1))
	start := b.AtEnd(own).Offset(fn.Param(workitem.PrivateCopies), i64.Const(int64(private.Offset)))
	b.AtomicUpdate(update.Update(), b.Offset(start, offset), update.Operand(1))
	b.Br(after)
}
