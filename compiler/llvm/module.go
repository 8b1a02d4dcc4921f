package llvm

/*
#include "shim.h"
#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
*/
import "C"

import (
	"unsafe"

	"github.com/pkg/errors"
)

// Module is a unit of IR.
type Module struct{ c C.LLVMModuleRef }

// ModuleAt wraps an LLVMModuleRef from another package that uses cgo.
func ModuleAt(p unsafe.Pointer) Module { return Module{C.LLVMModuleRef(p)} }

// Pointer returns the LLVMModuleRef, for other packages that use cgo.
func (m Module) Pointer() unsafe.Pointer { return unsafe.Pointer(m.c) }

// Parse reads a module from IR text or bitcode.
func (c Context) Parse(ir []byte) (Module, error) {
	text, size := cText(unsafe.String(unsafe.SliceData(ir), len(ir)))
	var m Module
	var message *C.char
	if C.LLVMParseIRInContext(c.c, C.LLVMCreateMemoryBufferWithMemoryRangeCopy(text, size, noName), &m.c, &message) != 0 {
		return Module{}, errors.New(takeMessage(message))
	}
	return m, nil
}

// Dispose frees the module.
func (m Module) Dispose() { C.LLVMDisposeModule(m.c) }

// Clone returns a copy of the module in the same context.
func (m Module) Clone() Module { return Module{C.LLVMCloneModule(m.c)} }

// Context returns the module's owner.
func (m Module) Context() Context { return Context{C.LLVMGetModuleContext(m.c)} }

// String returns the module as IR text.
func (m Module) String() string { return takeMessage(C.LLVMPrintModuleToString(m.c)) }

// Verify reports malformed IR.
func (m Module) Verify() error {
	var message *C.char
	broken := C.LLVMVerifyModule(m.c, C.LLVMReturnStatusAction, &message) != 0
	if text := takeMessage(message); broken {
		return errors.New(text)
	}
	return nil
}

// StripDebugInfo removes line tables and variable descriptions.
func (m Module) StripDebugInfo() { C.LLVMStripModuleDebugInfo(m.c) }

// Function returns the function of that name, or nil.
func (m Module) Function(name string) Value { return Value{C.LLVMGetNamedFunction(m.c, cString(name))} }

// AddFunction declares a function.
func (m Module) AddFunction(name string, signature Type) Value {
	return Value{C.LLVMAddFunction(m.c, cString(name), signature.c)}
}

// Declare returns the function of that name, declaring it if there is none.
func (m Module) Declare(name string, signature Type) Value {
	if f := m.Function(name); !f.IsNil() {
		return f
	}
	return m.AddFunction(name, signature)
}

// Functions lists the module's functions, declarations too.
func (m Module) Functions() []Value {
	var all []Value
	for f := C.LLVMGetFirstFunction(m.c); f != nil; f = C.LLVMGetNextFunction(f) {
		all = append(all, Value{f})
	}
	return all
}

// Globals lists the module's variables.
func (m Module) Globals() []Value {
	var all []Value
	for g := C.LLVMGetFirstGlobal(m.c); g != nil; g = C.LLVMGetNextGlobal(g) {
		all = append(all, Value{g})
	}
	return all
}

// SizeOf returns the distance between the elements of an array of t.
func (m Module) SizeOf(t Type) uint64 {
	return uint64(C.LLVMABISizeOfType(C.LLVMGetModuleDataLayout(m.c), t.c))
}

// StoreSizeOf returns the bytes that a store of t writes.
func (m Module) StoreSizeOf(t Type) uint64 {
	return uint64(C.LLVMStoreSizeOfType(C.LLVMGetModuleDataLayout(m.c), t.c))
}

// OffsetOf returns the offset of a struct's field.
func (m Module) OffsetOf(t Type, field int) uint64 {
	return uint64(C.LLVMOffsetOfElement(C.LLVMGetModuleDataLayout(m.c), t.c, C.unsigned(field)))
}

// KnownBits returns the low 64 bits of an integer that are known to be zero, and known to be one.
func (m Module) KnownBits(v Value) (zeros, ones uint64) {
	var z, o C.uint64_t
	C.ShimKnownBits(v.c, m.c, &z, &o)
	return uint64(z), uint64(o)
}
