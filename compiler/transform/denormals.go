package transform

import "trefoil/compiler/llvm"

// The values of x86's MXCSR: that with which the runtime calls a kernel, and the bits that make
// denormal operands and results zero.
const (
	standardControl = 0x1f80
	flushToZero     = 0x8040
)

// FlushDenormals makes the processor treat denormal numbers as zero while a function runs. Some
// processors take a hundred times as long over one.
func FlushDenormals(f llvm.Value) {
	b := f.Type().Context().NewBuilder()
	defer b.Dispose()
	cell := b.Before(f.Entry().First()).Alloca(b.Int(32))
	set := func(control int64) {
		b.Store(b.Int(32).Const(control), cell)
		b.Intrinsic("llvm.x86.sse.ldmxcsr", b.Void(), cell)
	}
	set(standardControl | flushToZero)
	for _, block := range f.Blocks() {
		if end := block.Terminator(); end.Opcode() == llvm.Ret {
			b.Before(end)
			set(standardControl)
		}
	}
}
