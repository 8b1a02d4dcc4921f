package transform

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/internal/printf"
)

// LowerPrintf turns each call of printf into one of the built-in __printf, which takes the arguments as
// tagged words in private memory. It runs before any optimization, which would take printf for C's.
func LowerPrintf(m llvm.Module) {
	variadic := m.Function("printf")
	if variadic.IsNil() || !variadic.IsDeclaration() {
		return
	}
	b := m.Context().NewBuilder()
	defer b.Dispose()
	calls := map[llvm.Value][]llvm.Value{}
	for _, call := range variadic.Users() {
		caller := call.Block().Function()
		calls[caller] = append(calls[caller], call)
	}
	for _, caller := range m.Functions() {
		if len(calls[caller]) > 0 {
			lowerPrintfCalls(b, caller, calls[caller])
		}
	}
	variadic.Delete()
}

// lowerPrintfCalls lets the calls of one function share the memory for their arguments.
func lowerPrintfCalls(b llvm.Builder, caller llvm.Value, calls []llvm.Value) {
	words, most := make([][]llvm.Value, len(calls)), 0
	for i, call := range calls {
		for _, arg := range call.Args()[1:] {
			words[i] = append(words[i], printfWords(b.Before(call), arg)...)
		}
		most = max(most, len(words[i]))
	}
	block := b.Before(caller.Entry().First()).Alloca(b.Int(64).Array(uint64(most)))
	lowered := caller.Module().Declare("__printf", llvm.Signature(b.Int(32), b.Ptr(analysis.ConstantSpace), block.Type(), b.Int(32)))
	for i, call := range calls {
		b.Before(call)
		for j, word := range words[i] {
			b.Store(word, b.GEP(word.Type(), block, b.Int(64).Const(int64(j))))
		}
		format := b.Cast(llvm.AddrSpaceCast, call.Operand(0), b.Ptr(analysis.ConstantSpace))
		call.Replace(b.Call(lowered, format, block, b.Int(32).Const(int64(len(words[i])))))
	}
}

// printfWords returns an argument's tag, and a word for each of its elements.
func printfWords(b llvm.Builder, arg llvm.Value) []llvm.Value {
	t, word := arg.Type(), b.Int(64)
	kind, widen := printf.Integer, func(x llvm.Value) llvm.Value { return b.Resize(x, word, true) }
	switch {
	case t.Elem().IsFloat():
		kind, widen = printf.Float, func(x llvm.Value) llvm.Value {
			return b.Cast(llvm.BitCast, b.Cast(llvm.FPExt, x, b.Double()), word)
		}
	case t.IsPtr():
		kind, widen = printf.Pointer, func(x llvm.Value) llvm.Value { return b.Cast(llvm.PtrToInt, x, word) }
	case !t.Elem().IsInt():
		return printfWords(b, word.Zero())
	}
	words := []llvm.Value{word.Const(int64(printf.Tag(kind, t.Elem().Bits(), t.Len())))}
	if !t.IsVector() {
		return append(words, widen(arg))
	}
	for i := range t.Len() {
		words = append(words, widen(b.Member(arg, i)))
	}
	return words
}

// CountBarriers replaces the calls of __barriers_passed in an inlined kernel with a count that each
// work-item keeps. The host sorts the output of printf by it.
func CountBarriers(kernel llvm.Value) {
	query := kernel.Module().Function("__barriers_passed")
	if query.IsNil() {
		return
	}
	b := kernel.Module().Context().NewBuilder()
	defer b.Dispose()
	number := b.Int(32)
	count := b.Before(kernel.Entry().First()).Alloca(number)
	b.Store(number.Zero(), count)
	for _, inst := range kernel.Instructions() {
		switch inst.CalleeName() {
		case analysis.Barrier:
			b.Before(inst)
			b.Store(b.Add(b.Load(number, count), number.Const(1)), count)
		case query.Name():
			inst.Replace(b.Before(inst).Load(number, count))
		}
	}
	count.Promote()
}
