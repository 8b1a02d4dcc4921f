package frontend

import (
	"strings"

	"trefoil/compiler/llvm"
)

// In an executable, only kernels and data have external linkage. Data has one address in all kernels. It is
// each variable that can change, each constant whose address may leave a kernel, and all that their
// initializers point to. Other constants are copied into the code of the kernels that read them.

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
	for _, v := range m.Globals() {
		if strings.HasPrefix(v.Name(), "llvm.") {
			v.Delete()
		}
	}
	data := findData(m)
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

func findData(m llvm.Module) map[llvm.Value]bool {
	data := map[llvm.Value]bool{}
	var constants []llvm.Value
	for _, v := range m.Globals() {
		switch space := v.Type().AddressSpace(); {
		case v.IsDeclaration() || space != globalSpace && space != constantSpace:
		case v.IsReadOnly():
			constants = append(constants, v)
		default:
			addReachable(data, v)
		}
	}
	for _, constant := range escaping(constants) {
		addReachable(data, constant)
	}
	return data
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
