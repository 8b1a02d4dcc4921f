// Package audit turns the compiler's conclusions about a kernel into tests that its code makes as it runs.
//
// It may import compiler/analysis, compiler/llvm, internal/abi and internal/protocol.
package audit

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/internal/abi"
	"trefoil/internal/protocol"
)

// Log collects the conclusions that the code of one variant tests.
type Log struct {
	Conclusions []protocol.Conclusion

	kernel  protocol.Site // for conclusions that have no line of their own
	numbers map[protocol.Conclusion]int
}

// NewLog starts the audit of a kernel that still has its line tables.
func NewLog(kernel llvm.Value) *Log {
	return &Log{kernel: siteOf(kernel), numbers: map[protocol.Conclusion]int{}}
}

func siteOf(v llvm.Value) protocol.Site {
	return protocol.Site{File: v.FileName(), Line: uint32(v.Line())}
}

// Assert emits a test of what a pass has concluded about an instruction, or about the launch if about is nil.
func (l *Log) Assert(b llvm.Builder, holds, about llvm.Value, pass, statement string) {
	conclusion := protocol.Conclusion{Site: l.locate(about), Pass: pass, Statement: statement}
	number, known := l.numbers[conclusion]
	if !known {
		l.Conclusions = append(l.Conclusions, conclusion)
		number = len(l.Conclusions)
		l.numbers[conclusion] = number
	}
	Repeat(b, holds, b.Int(32).Const(int64(number)))
}

// Repeat emits a test of the conclusion that an earlier assertion has numbered.
func Repeat(b llvm.Builder, holds, number llvm.Value) {
	const inaccessibleMemory = 3 << 2 // LLVM may move the program's accesses past it
	f := b.Block().Function().Module().Declare(analysis.Assertion, llvm.Signature(b.Void(), b.Int(1), b.Int(32)))
	f.AddAttributes(llvm.OnFunction, "nounwind", "willreturn")
	f.AddAttribute(llvm.OnFunction, b.Attribute("memory", inaccessibleMemory))
	b.Call(f, holds, number)
}

// locate returns the line of an instruction. One without a line, such as a phi, takes that of a user or operand.
func (l *Log) locate(inst llvm.Value) protocol.Site {
	for i, open := 0, []llvm.Value{inst}; i < min(len(open), analysis.MaxSearchSteps); i++ {
		switch v := open[i]; {
		case !v.IsInstruction():
		case v.Line() != 0:
			return siteOf(v)
		default:
			open = slices.Concat(open, v.Users(), v.Operands())
		}
	}
	return l.kernel
}

// Lower replaces the assertions of a finished function by branches. A failed assertion stores its number in front of
// scratch memory, and traps.
func Lower(f, scratch llvm.Value) {
	b := f.Module().Context().NewBuilder()
	failure := f.AddBlock("")
	number := b.AtEnd(failure).Phi(b.Int(32))
	b.Store(number, b.Offset(scratch, b.Int(64).Const(abi.ConclusionOffset))).MakeVolatile()
	b.Trap()
	for _, block := range f.Blocks() {
		for _, batch := range slices.Backward(batchesOf(block)) {
			branchOn(b, batch, failure, number)
		}
	}
}

// batchesOf returns the assertions of a block that can fail, in batches within which nothing touches memory or traps.
func batchesOf(block llvm.Block) (batches [][]llvm.Value) {
	open := false
	for _, inst := range block.Instructions() {
		switch {
		case !analysis.IsAssertion(inst):
			open = open && inst.IsSpeculatable()
		case inst.Operand(0) == inst.Operand(0).Type().Const(1):
			inst.Erase()
		case open:
			batches[len(batches)-1] = append(batches[len(batches)-1], inst)
		default:
			batches, open = append(batches, []llvm.Value{inst}), true
		}
	}
	return batches
}

// branchOn replaces a batch of assertions by one branch, which reports the first that fails.
func branchOn(b llvm.Builder, batch []llvm.Value, failure llvm.Block, number llvm.Value) {
	last := batch[len(batch)-1]
	block, rest := last.Block(), last.SplitBefore()
	block.Terminator().Erase()
	b.AtEnd(block)
	all, first := last.Operand(0), last.Operand(1)
	for _, assertion := range slices.Backward(batch[:len(batch)-1]) {
		all, first = b.And(all, assertion.Operand(0)), b.Select(assertion.Operand(0), first, assertion.Operand(1))
	}
	b.CondBr(all, rest, failure).Annotate("prof", b.BranchWeights(1000, 1))
	number.AddIncoming(first, block)
	for _, assertion := range batch {
		assertion.Erase()
	}
}
