package frontend

import (
	"slices"
	"strings"

	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

// Clang gives each block a function, whose address is in the block's literal but is never called. For a
// block that is enqueued it adds a kernel, whose address it passes to the built-in.

func isBlockKernel(f llvm.Value) bool { return f.IsKernel() && len(addressesOf(f)) > 0 }

func addressesOf(f llvm.Value) []llvm.Value {
	return slices.DeleteFunc(f.Users(), func(user llvm.Value) bool {
		return user.IsInstruction() || !user.Type().IsPtr() || !strings.Contains(f.Name(), "_block_invoke")
	})
}

// numberBlocks puts an index in place of the address of each block's kernel, and returns those kernels.
// Without the addresses, a kernel no longer contains its children, and one that enqueues itself is not
// recursive.
func numberBlocks(m llvm.Module) (kernels []llvm.Value) {
	b := m.Context().NewBuilder()
	defer b.Dispose()
	for _, f := range m.Functions() {
		index := b.Int(64).Zero()
		if isBlockKernel(f) {
			index, kernels = b.Int(64).Const(int64(len(kernels))), append(kernels, f)
		}
		for _, address := range addressesOf(f) {
			address.ReplaceUses(b.Cast(llvm.IntToPtr, index, address.Type()))
		}
	}
	return kernels
}

// blockArgs describes the arguments of a block's kernel: the address of the literal, then local memory.
func blockArgs(f llvm.Value) []program.Arg {
	args := slices.Repeat([]program.Arg{{Name: "local memory", Kind: program.ArgLocal, Size: slotSize}},
		len(f.Params()))
	args[0].Name, args[0].Kind = "the block's variables", program.ArgGlobal
	return args
}

var subGroupQueries = []string{
	"__get_kernel_sub_group_count_for_ndrange_impl", "__get_kernel_max_sub_group_size_for_ndrange_impl",
}

// chooseLocalSizes fixes the local size of each enqueued range, in a program that queries the sub-groups of its
// children. The queries cannot predict the library's choice, so both use __choose_local_size.
func chooseLocalSizes(m llvm.Module) {
	if !slices.ContainsFunc(subGroupQueries, func(name string) bool { return !m.Function(name).IsNil() }) {
		return
	}
	b := m.Context().NewBuilder()
	defer b.Dispose()
	choose := m.Declare("__choose_local_size", llvm.Signature(b.Void(), b.Ptr(0)))
	for _, f := range m.Functions() {
		if !f.IsDeclaration() || !strings.HasPrefix(f.Name(), "__enqueue_kernel_") {
			continue
		}
		for _, call := range f.Users() {
			const rangeArg = 2
			b.Before(call).Call(choose, call.Operand(rangeArg))
		}
	}
}
