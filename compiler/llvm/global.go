package llvm

// #include "shim.h"
import "C"

// Linkage says who can see a function or a variable.
type Linkage C.LLVMLinkage

// The linkages that Trefoil uses.
const (
	External Linkage = C.LLVMExternalLinkage
	Internal Linkage = C.LLVMInternalLinkage
	Private  Linkage = C.LLVMPrivateLinkage
)

// Linkage returns the linkage of a function or a variable.
func (v Value) Linkage() Linkage { return Linkage(C.LLVMGetLinkage(v.c)) }

// SetLinkage sets the linkage of a function or a variable.
func (v Value) SetLinkage(l Linkage) { C.LLVMSetLinkage(v.c, C.LLVMLinkage(l)) }

// Module returns the owner of a function or a variable.
func (v Value) Module() Module { return Module{C.LLVMGetGlobalParent(v.c)} }

// ValueType returns the signature of a function, or the type that a variable holds.
func (v Value) ValueType() Type { return Type{C.LLVMGlobalGetValueType(v.c)} }

// IsDeclaration reports whether a function or a variable is defined elsewhere.
func (v Value) IsDeclaration() bool { return C.LLVMIsDeclaration(v.c) != 0 }

// Initializer returns the initial value of a variable, or nil.
func (v Value) Initializer() Value { return Value{C.LLVMGetInitializer(v.c)} }

// Delete removes a function or a variable that has no users.
func (v Value) Delete() {
	if v.IsFunction() {
		C.LLVMDeleteFunction(v.c)
	} else {
		C.LLVMDeleteGlobal(v.c)
	}
}

// Param returns one parameter of a function.
func (v Value) Param(i int) Value { return Value{C.LLVMGetParam(v.c, C.unsigned(i))} }

// Params lists the parameters of a function.
func (v Value) Params() []Value {
	all := make([]Value, C.LLVMCountParams(v.c))
	for i := range all {
		all[i] = v.Param(i)
	}
	return all
}

// Entry returns the first block of a function.
func (v Value) Entry() Block { return Block{C.LLVMGetFirstBasicBlock(v.c)} }

// Blocks lists the blocks of a function.
func (v Value) Blocks() []Block {
	var all []Block
	for b := C.LLVMGetFirstBasicBlock(v.c); b != nil; b = C.LLVMGetNextBasicBlock(b) {
		all = append(all, Block{b})
	}
	return all
}

// Instructions lists the instructions of a function, in the order of its blocks.
func (v Value) Instructions() []Value {
	var all []Value
	for _, b := range v.Blocks() {
		all = b.appendInstructions(all)
	}
	return all
}

// AddBlock appends an empty block to a function.
func (v Value) AddBlock(name string) Block {
	return Block{C.LLVMAppendBasicBlockInContext(v.Type().Context().c, v.c, cString(name))}
}

// UseCConvention gives a function or a call the C calling convention.
func (v Value) UseCConvention() {
	if v.IsFunction() {
		C.LLVMSetFunctionCallConv(v.c, C.LLVMCCallConv)
	} else {
		C.LLVMSetInstructionCallConv(v.c, C.LLVMCCallConv)
	}
}
