package llvm

/*
#include "shim.h"
#include <llvm-c/DebugInfo.h>
*/
import "C"

import "unsafe"

// This file reads what a front end has recorded about the source.

// IsKernel reports whether a function has the calling convention of kernels.
func (v Value) IsKernel() bool { return C.LLVMGetFunctionCallConv(v.c) == C.LLVMSPIRKERNELCallConv }

// MakeKernel gives a function the calling convention of kernels.
func (v Value) MakeKernel() { C.LLVMSetFunctionCallConv(v.c, C.LLVMSPIRKERNELCallConv) }

// IsReadOnly reports whether a variable never changes.
func (v Value) IsReadOnly() bool { return C.LLVMIsGlobalConstant(v.c) != 0 }

// CalledType returns the signature that a call expects of its callee.
func (v Value) CalledType() Type { return Type{C.LLVMGetCalledFunctionType(v.c)} }

// Assembly returns the text of a callee that is inline assembly, and "" for any other.
func (v Value) Assembly() string {
	if C.LLVMIsAInlineAsm(v.c) == nil {
		return ""
	}
	var size C.size_t
	text := C.LLVMGetInlineAsmAsmString(v.c, &size)
	return C.GoStringN(text, C.int(size))
}

// HasTextAttribute reports whether a function has an attribute of the form "key"="value".
func (v Value) HasTextAttribute(key string) bool {
	text, size := cText(key)
	return C.LLVMGetStringAttributeAtIndex(v.c, C.LLVMAttributeIndex(OnFunction), text, C.unsigned(size)) != nil
}

// Annotation returns the elements of the node that a function has under a name, if any.
func (v Value) Annotation(name string) []Value {
	c := v.Type().Context()
	var count C.size_t
	entries := C.LLVMGlobalCopyAllMetadata(v.c, &count)
	defer C.LLVMDisposeValueMetadataEntries(entries)
	for i := range C.unsigned(count) {
		if C.LLVMValueMetadataEntriesGetKind(entries, i) == c.annotationKind(name) {
			return Value{C.LLVMMetadataAsValue(c.c, C.LLVMValueMetadataEntriesGetMetadata(entries, i))}.Operands()
		}
	}
	return nil
}

// Text returns an element of a node that is a string.
func (v Value) Text() string {
	var size C.unsigned
	text := C.LLVMGetMDString(v.c, &size)
	return C.GoStringN(text, C.int(size))
}

// FileName returns the source file of an instruction or a function, or "".
func (v Value) FileName() string {
	var size C.unsigned
	text := C.LLVMGetDebugLocFilename(v.c, &size)
	return string(unsafe.Slice((*byte)(unsafe.Pointer(text)), size))
}
