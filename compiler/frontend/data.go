package frontend

import (
	"strings"

	"trefoil/compiler/llvm"
)

// In an executable, only kernels and data have external linkage. Data is each variable that can
// change, and each constant whose address one of those starts with. Other constants are copied into
// the code of the kernels that read them, where they can be folded.

// dataPrefix keeps the names of data apart from those of the C library and the built-ins.
const dataPrefix = "data."

const initializerName = "trefoil.initialize"

func isProgramScope(v llvm.Value) bool {
	return v.Type().AddressSpace() == globalSpace && !v.IsDeclaration() && !strings.HasPrefix(v.Name(), "llvm.")
}

func variableSize(m llvm.Module) (size uint64) {
	for _, v := range m.Globals() {
		if isProgramScope(v) {
			size = addSizes(size, m.SizeOf(v.ValueType()))
		}
	}
	return size
}

// hideAllButEntryPoints sets the linkages of an executable, and reports whether it has data.
func hideAllButEntryPoints(m llvm.Module) bool {
	data := map[llvm.Value]bool{}
	for _, v := range m.Globals() {
		if strings.HasPrefix(v.Name(), "llvm.") {
			v.Delete()
		} else if isProgramScope(v) && !v.IsReadOnly() {
			addReachable(data, v)
		}
	}
	for _, symbol := range m.Symbols() {
		switch {
		case symbol.IsDeclaration():
		case symbol.IsVariable() && data[symbol]:
			symbol.SetName(dataPrefix + symbol.Name())
			symbol.SetLinkage(llvm.External)
		case symbol.IsFunction() && symbol.IsKernel():
			symbol.SetLinkage(llvm.External)
		case !symbol.IsLocal():
			symbol.SetLinkage(llvm.Internal)
		}
	}
	return len(data) > 0
}

func addReachable(set map[llvm.Value]bool, constant llvm.Value) {
	if set[constant] || constant.IsFunction() {
		return
	}
	set[constant] = true
	for _, operand := range constant.Operands() {
		addReachable(set, operand)
	}
}

// addInitializer returns a new kernel that calls the module's C++ constructors, or nil if it has none.
func addInitializer(m llvm.Module) llvm.Value {
	list := m.Symbol("llvm.global_ctors")
	if list.IsNil() {
		return list
	}
	b := m.Context().NewBuilder()
	defer b.Dispose()
	kernel := m.AddFunction(initializerName, llvm.Signature(b.Void()))
	kernel.MakeKernel()
	b.AtEnd(kernel.AddBlock(""))
	for _, entry := range list.Initializer().Operands() {
		constructor := entry.Operand(1)
		constructor.UseCConvention()
		b.Call(constructor)
	}
	b.Ret()
	return kernel
}
