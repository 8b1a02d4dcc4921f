package lower

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/internal/printf"
)

// lowerPrintf turns each call of printf into one of the built-in __printf, which takes the arguments as
// tagged words in private memory. It runs before any optimization, which would take printf for C's.
func lowerPrintf(m llvm.Module) {
	variadic := m.Function("printf")
	if variadic.IsNil() || !variadic.IsDeclaration() {
		return
	}
	for variadic.IsUsed() {
		sites := variadic.Users()
		hasSameCaller := func(v llvm.Value) bool { return v.Block().Function() == sites[0].Block().Function() }
		lowerPrintfCalls(analysis.Filter(sites, hasSameCaller))
	}
	variadic.Delete()
}

// lowerPrintfCalls lets the calls of one function share the memory for their arguments.
func lowerPrintfCalls(calls []llvm.Value) {
	b, caller := calls[0].NewBuilder(), calls[0].Block().Function()
	words, most := make([][]llvm.Value, len(calls)), 0
	for i, call := range calls {
		for _, arg := range call.Args()[1:] {
			words[i] = append(words[i], printfWords(b.Before(call), arg)...)
		}
		most = max(most, len(words[i]))
	}
	buffer := b.Before(caller.Entry().First()).Alloca(b.Int(64).Array(uint64(most)))
	i32, text := b.Int(32), b.Ptr(analysis.ConstantSpace)
	lowered := caller.Module().Declare("__printf", llvm.Signature(i32, text, buffer.Type(), i32))
	for i, call := range calls {
		b.Before(call)
		for j, word := range words[i] {
			b.Store(word, b.GEP(word.Type(), buffer, b.Int(64).Const(int64(j))))
		}
		format := b.Cast(llvm.AddrSpaceCast, call.Operand(0), text)
		call.Replace(b.Call(lowered, format, buffer, i32.Const(int64(len(words[i])))))
	}
}

// printfWords returns an argument's tag, and a word for each of its elements.
func printfWords(b llvm.Builder, arg llvm.Value) []llvm.Value {
	t, word := arg.Type(), b.Int(64)
	kind, toWord := printf.Integer, func(x llvm.Value) llvm.Value { return b.Resize(x, word, true) }
	switch {
	case t.Elem().IsFloat():
		kind, toWord = printf.Float, func(x llvm.Value) llvm.Value {
			return b.Cast(llvm.BitCast, b.Cast(llvm.FPExt, x, b.Double()), word)
		}
	case t.IsPtr():
		kind, toWord = printf.Pointer, func(x llvm.Value) llvm.Value { return b.Cast(llvm.PtrToInt, x, word) }
	case !t.Elem().IsInt():
		return printfWords(b, word.Zero())
	}
	words := []llvm.Value{word.Const(int64(printf.Tag(kind, t.Elem().Bits(), t.Len())))}
	if !t.IsVector() {
		return append(words, toWord(arg))
	}
	for i := range t.Len() {
		words = append(words, toWord(b.Member(arg, i)))
	}
	return words
}

// countBarriers replaces the calls of __barriers_passed in an inlined kernel with a count that each
// work-item keeps. The host sorts the output of printf by it.
func countBarriers(k *Kernel) {
	query := k.Module.Function("__barriers_passed")
	if query.IsNil() {
		return
	}
	b, number := k.Func().Entry().First().NewBuilder(), k.Module.Context().Int(32)
	count := b.Alloca(number)
	b.Store(number.Zero(), count)
	for b, inst := range k.Func().Rewrite() {
		switch inst.CalleeName() {
		case analysis.Barrier:
			b.Store(b.Add(b.Load(number, count), number.Const(1)), count)
		case query.Name():
			inst.Replace(b.Load(number, count))
		}
	}
	count.Promote()
}
