package llvm

/*
#include "shim.h"
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>

static void keepError(LLVMDiagnosticInfoRef info, void *out) {
	char **message = out;
	if (LLVMGetDiagInfoSeverity(info) == LLVMDSError && !*message)
		*message = LLVMGetDiagInfoDescription(info);
}

// Without a handler, LLVM ends the process on an error.
static char *linkModules(LLVMModuleRef to, LLVMModuleRef from) {
	char *message = NULL;
	LLVMContextSetDiagnosticHandler(LLVMGetModuleContext(to), keepError, &message);
	LLVMLinkModules2(to, from);
	LLVMContextSetDiagnosticHandler(LLVMGetModuleContext(to), NULL, NULL);
	return message;
}
*/
import "C"

import (
	"unsafe"

	"github.com/pkg/errors"

	"trefoil/compiler/llvm/mapper"
)

// Version is LLVM's major version.
const Version = C.LLVM_VERSION_MAJOR

// Bitcode returns the module in LLVM's binary form.
func (m Module) Bitcode() []byte {
	buffer := C.LLVMWriteBitcodeToMemoryBuffer(m.c)
	defer C.LLVMDisposeMemoryBuffer(buffer)
	return C.GoBytes(unsafe.Pointer(C.LLVMGetBufferStart(buffer)), C.int(C.LLVMGetBufferSize(buffer)))
}

// ParseLazily reads bitcode without the bodies of its functions. The module is only good for Copy,
// which reads those that it needs.
func (c Context) ParseLazily(bitcode []byte) (Module, error) {
	text, size := cText(unsafe.String(unsafe.SliceData(bitcode), len(bitcode)))
	buffer := C.LLVMCreateMemoryBufferWithMemoryRangeCopy(text, size, noName)
	var m Module
	var message *C.char
	if C.LLVMGetBitcodeModuleInContext(c.c, buffer, &m.c, &message) != 0 {
		C.LLVMDisposeMemoryBuffer(buffer)
		return Module{}, errors.New(takeMessage(message))
	}
	return m, nil
}

// Link moves all of another module into m, and disposes of it.
func (m Module) Link(other Module) error {
	if message := C.linkModules(m.c, other.c); message != nil {
		return errors.New(takeMessage(message))
	}
	return nil
}

// EmptyLike returns a new module with m's context, target and flags.
func (m Module) EmptyLike() Module { return ModuleAt(mapper.EmptyLike(m.Pointer())) }

// Copy defines in m some functions and variables of another module of the same context. What they
// refer to is copied too if it has local linkage, and is otherwise declared.
func (m Module) Copy(globals ...Value) {
	mapper.Copy(m.Pointer(), unsafe.Slice((*unsafe.Pointer)(unsafe.Pointer(unsafe.SliceData(globals))), len(globals)))
}

// LowerOpaqueTypes replaces the types of images, samplers and events with pointers to an address space.
func (m Module) LowerOpaqueTypes(addressSpace int) {
	mapper.LowerOpaqueTypes(m.Pointer(), addressSpace)
}

// Symbols lists the module's functions and variables.
func (m Module) Symbols() []Value { return append(m.Functions(), m.Globals()...) }

// Symbol returns the function or variable of that name, or nil.
func (m Module) Symbol(name string) Value {
	if f := m.Function(name); !f.IsNil() {
		return f
	}
	return Value{C.LLVMGetNamedGlobal(m.c, cString(name))}
}

// IsLocal reports whether a function or a variable is hidden from other modules.
func (v Value) IsLocal() bool { return v.Linkage() == Internal || v.Linkage() == Private }

// IsInlineOnly reports whether a function is a C99 inline definition, which gives the linker no symbol.
func (v Value) IsInlineOnly() bool { return v.Linkage() == C.LLVMAvailableExternallyLinkage }
