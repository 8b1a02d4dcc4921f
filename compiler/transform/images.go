package transform

import (
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

// imageAccessors are the functions that all reads and writes of images come down to.
var imageAccessors = []string{"__image_read", "__image_sample", "__image_write"}

// anyFormatLimit is the most copies of one accessor that serve every format. Each is so long that a kernel
// with more is better off with calls.
const anyFormatLimit = 4

// SpecializeImages gives each image's accessors the format that the variant promises, and inlines them,
// which copies only the paths of that format and sampler.
//
// A format is folded only into a call whose image is the argument itself, and not one chosen at run time.
func (it *Item) SpecializeImages() {
	for _, name := range imageAccessors {
		calls := callsOf(it.Func.Module().Function(name))
		for _, call := range calls {
			if it.foldFormat(call) || len(calls) <= anyFormatLimit {
				call.Inline()
			}
		}
	}
}

func (it *Item) foldFormat(call llvm.Value) bool {
	for i, arg := range it.Kernel.Args {
		word, known := it.Variant.Constants.Lookup(i)
		if known && arg.Kind == program.ArgImage && call.Operand(0) == it.Arg(i) {
			call.SetOperand(1, call.Operand(1).Type().Const(int64(word)))
			return true
		}
	}
	return false
}
