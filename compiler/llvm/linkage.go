package llvm

// #include "shim.h"
import "C"

// The linkages of definitions that several modules may have.
const (
	// AvailableExternally shows the optimizer a definition, while the symbol is another module's.
	AvailableExternally Linkage = C.LLVMAvailableExternallyLinkage
	// Weak gives way to an External definition, and to an earlier Weak one.
	Weak Linkage = C.LLVMWeakAnyLinkage
)

// AddAlias gives a function or a variable a further name.
func (v Value) AddAlias(name string) Value {
	space := C.unsigned(v.Type().AddressSpace())
	return Value{C.LLVMAddAlias2(v.Module().c, v.ValueType().c, space, v.c, cString(name))}
}

// Aliases lists the module's aliases. The only operand of each is what it stands for.
func (m Module) Aliases() []Value {
	var all []Value
	for a := C.LLVMGetFirstGlobalAlias(m.c); a != nil; a = C.LLVMGetNextGlobalAlias(a) {
		all = append(all, Value{a})
	}
	return all
}

// ConstOpcode returns the operation of an instruction or of a constant expression, and 0 for any other value.
func (v Value) ConstOpcode() Opcode {
	if C.LLVMIsAConstantExpr(v.c) != nil {
		return Opcode(C.LLVMGetConstOpcode(v.c))
	}
	return v.Opcode()
}
