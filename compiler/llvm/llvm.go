// Package llvm binds the parts of LLVM that Trefoil uses: LLVM-C, and a small shim for what that lacks.
// Handles are comparable values, and the zero handle is nil. A Context, and all that belongs to it, is
// used by one goroutine at a time.
//
// It imports nothing of Trefoil's but its subpackage mapper.
package llvm

/*
#cgo CFLAGS: -Wall -Werror
#cgo CXXFLAGS: -std=c++17 -O1 -g0 -fno-exceptions -Wall -Werror
#cgo !portable CPPFLAGS: -isystem /usr/lib/llvm-22/include
#cgo !portable LDFLAGS: -L/usr/lib/llvm-22/lib -lLLVM
#include "shim.h"
*/
import "C"

import "unsafe"

// Context owns modules, types and constants.
type Context struct{ c C.LLVMContextRef }

// NewContext returns a context that the caller must dispose of.
func NewContext() Context { return Context{C.LLVMContextCreate()} }

// Dispose frees the context, its builders and its modules.
func (c Context) Dispose() {
	if owned, found := builders.LoadAndDelete(c); found {
		for _, b := range *owned.(*[]Builder) {
			C.LLVMDisposeBuilder(b.c)
		}
	}
	C.LLVMContextDispose(c.c)
}

// Pointer returns the LLVMContextRef, for other packages that use cgo.
func (c Context) Pointer() unsafe.Pointer { return unsafe.Pointer(c.c) }

var noName = C.CString("")

// cText passes a string to a function that takes a pointer and a length.
func cText(s string) (*C.char, C.size_t) {
	if s == "" {
		return noName, 0
	}
	return (*C.char)(unsafe.Pointer(unsafe.StringData(s))), C.size_t(len(s))
}

// cString passes a string to a function that takes a terminated one and does not keep it.
func cString(s string) *C.char {
	return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00")))
}

// takeMessage converts and frees a message from LLVM.
func takeMessage(message *C.char) string {
	defer C.LLVMDisposeMessage(message)
	return C.GoString(message)
}

func newBuffer(data []byte) C.LLVMMemoryBufferRef {
	text, size := cText(unsafe.String(unsafe.SliceData(data), len(data)))
	return C.LLVMCreateMemoryBufferWithMemoryRangeCopy(text, size, noName)
}

// takeBuffer copies and frees a buffer from LLVM.
func takeBuffer(buffer C.LLVMMemoryBufferRef) []byte {
	defer C.LLVMDisposeMemoryBuffer(buffer)
	return C.GoBytes(unsafe.Pointer(C.LLVMGetBufferStart(buffer)), C.int(C.LLVMGetBufferSize(buffer)))
}

func cBool(b bool) C.LLVMBool {
	if b {
		return 1
	}
	return 0
}

func cValues(values []Value) (*C.LLVMValueRef, C.unsigned) {
	return (*C.LLVMValueRef)(unsafe.Pointer(unsafe.SliceData(values))), C.unsigned(len(values))
}

func cTypes(types []Type) (*C.LLVMTypeRef, C.unsigned) {
	return (*C.LLVMTypeRef)(unsafe.Pointer(unsafe.SliceData(types))), C.unsigned(len(types))
}

// walk lists the elements of one of LLVM's linked lists.
func walk[T comparable](first T, next func(T) T) (all []T) {
	for end := *new(T); first != end; first = next(first) {
		all = append(all, first)
	}
	return all
}

// Tabulate lists the results of a function for the indices from 0 up to n.
func Tabulate[T any](n int, at func(i int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = at(i)
	}
	return all
}
