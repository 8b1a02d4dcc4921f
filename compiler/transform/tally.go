package transform

import (
	"maps"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

// Those of CanDelay hold too. It takes an update whose result is used for a release.
const (
	tallyHasOneType legal.Condition = "tally/type: all updates have one type"
	tallyOnlyAdds   legal.Condition = "tally/sum: each adds or subtracts"
)

// A Tally is a thread's own copy of the first elements of a buffer in which a kernel only accumulates.
// The copy starts at zero and takes the updates without a lock. They reach the buffer when the thread
// has run its work-groups, which no work-item can tell.
type Tally struct {
	Arg    int
	Type   llvm.Type
	Offset uint64 // from the input Tallies
	Count  uint64
}

const (
	largestTally = 16 << 10 // bytes
	mostTallies  = 4
	// TallyStep divides the count of every tally.
	TallyStep = 16
)

// KeepTallies redirects atomic additions to buffers that are used for nothing else.
func (it *Item) KeepTallies() {
	g := analysis.NewFlowGraph(it.Func)
	roots, chosen := analysis.FindRoots(g), map[int][]llvm.Value{}
	for i, arg := range it.Kernel.Args {
		if arg.Kind != program.ArgGlobal || len(chosen) == mostTallies {
			continue
		}
		if updates, complete := roots.Accesses(it.Arg(i)); complete && canTally(updates) && it.CanDelay(g, roots, updates) {
			chosen[i] = updates
		}
	}
	for _, i := range slices.Sorted(maps.Keys(chosen)) {
		it.keepTally(i, chosen[i])
	}
}

func canTally(updates []llvm.Value) bool {
	return len(updates) > 0 && !slices.ContainsFunc(updates, func(u llvm.Value) bool {
		return u.Opcode() != llvm.AtomicRMW || tallyHasOneType.Fails(u.Type() != updates[0].Type()) ||
			tallyOnlyAdds.Fails(u.Update() != llvm.UpdateAdd && u.Update() != llvm.UpdateSub)
	})
}

func (it *Item) keepTally(arg int, updates []llvm.Value) {
	t := updates[0].Type()
	size := uint64(t.Bits() / 8)
	tally := Tally{arg, t, it.tallyBytes(), largestTally / size}
	if !slices.ContainsFunc(updates, func(u llvm.Value) bool { return u.Operand(0) != it.Arg(arg) }) {
		tally.Count = TallyStep
	}
	it.Tallies = append(it.Tallies, tally)
	b := t.Context().NewBuilder()
	defer b.Dispose()
	for _, update := range updates {
		it.redirect(b.Before(update), update, tally)
	}
}

func (it *Item) tallyBytes() uint64 {
	if len(it.Tallies) == 0 {
		return 0
	}
	last := it.Tallies[len(it.Tallies)-1]
	return last.Offset + last.Count*uint64(last.Type.Bits()/8)
}

func (it *Item) redirect(b llvm.Builder, update llvm.Value, tally Tally) {
	i64 := b.Int(64)
	offset := offsetFrom(b, it.Arg(tally.Arg), update.Operand(0))
	near := b.Compare(llvm.ULT, offset, i64.Const(int64(tally.Count)*int64(tally.Type.Bits()/8)))
	before, far := update.Block(), update.SplitBefore()
	after, own := update.Next().SplitBefore(), it.Func.AddBlock("")
	before.Terminator().Erase()
	b.AtEnd(before).CondBr(near, own, far).Annotate("prof", b.BranchWeights(100, 1))
	start := b.AtEnd(own).Offset(it.Param(Tallies), i64.Const(int64(tally.Offset)))
	b.AtomicUpdate(update.Update(), b.Offset(start, offset), update.Operand(1))
	b.Br(after)
}
