// Package clang runs Clang's front end in this process. It decides nothing: arguments, files and
// limits all come from the caller.
//
// It imports nothing of Trefoil's, so that its C++, which is slow to compile, is seldom rebuilt.
package clang

/*
#cgo CXXFLAGS: -std=c++17 -O1 -g0 -Wall -Werror -fno-exceptions -DNDEBUG
#cgo !portable CPPFLAGS: -isystem /usr/lib/llvm-22/include
#cgo !portable LDFLAGS: -L/usr/lib/llvm-22/lib -lclang-cpp -lLLVM
#include "shim.h"
*/
import "C"

import (
	"errors"
	"io"
	"runtime"
	"runtime/cgo"
	"syscall"
	"unsafe"
)

// File is a file or a directory. Paths that lead to the same one have the same ID.
type File struct {
	ID          uint64
	IsDirectory bool
	Content     []byte
}

// Limit names a bound that Clang cannot enforce by itself.
type Limit int

// The limits.
const (
	TokenLimit   Limit = C.CLANG_TOKEN_LIMIT
	NestingLimit Limit = C.CLANG_NESTING_LIMIT
)

// Job is one run of the front end.
type Job struct {
	Args   []string // as for clang -cc1
	LookUp func(path string) (File, error)
	Log    io.Writer
	// KeepInlines asks also for the inline definitions that nothing calls. Kernels are always kept.
	KeepInlines bool

	MaxTokens      uint64
	MaxParserStack int // bytes
	// PassedLimit must not return, as Clang cannot be stopped halfway.
	PassedLimit func(limit Limit, place string)
}

// Result is the outcome of a Job.
type Result struct {
	Module    unsafe.Pointer // an LLVMModuleRef that the caller owns, or nil if there were errors
	UsesClock bool           // whether __DATE__ or __TIME__ was expanded
	Overloads []string       // the names of the functions that the source overloads
	Inlines   []string       // the symbols of C's inline definitions and of inline kernels, which are left weak
	// LowersAlignment says whether a typedef has less alignment than the type that it names.
	LowersAlignment bool
}

// A run is a Job under way, with the memory that it has pinned for C.
type run struct {
	*Job
	pinner    runtime.Pinner
	overloads []string
	inlines   []string
}

// Run compiles into a new module of context, which is an LLVMContextRef.
func (j *Job) Run(context unsafe.Pointer) Result {
	r := &run{Job: j}
	defer r.pinner.Unpin()
	handle := cgo.NewHandle(r)
	defer handle.Delete()

	args := make([]*C.char, len(j.Args))
	for i, arg := range j.Args {
		args[i] = r.pin([]byte(arg))
	}
	r.pinner.Pin(&args[0])
	job := C.ClangJob{
		handle: C.uintptr_t(handle), context: context, args: &args[0], arg_count: C.size_t(len(args)),
		max_tokens: C.uint64_t(j.MaxTokens), max_parser_stack: C.size_t(j.MaxParserStack),
		keep_inlines: C.bool(j.KeepInlines),
	}
	C.clangCompile(&job)
	return Result{
		Module: job.module, UsesClock: bool(job.uses_clock), Overloads: r.overloads, Inlines: r.inlines,
		LowersAlignment: bool(job.lowers_alignment),
	}
}

// pin returns a zero-terminated copy of text that C may keep until the run ends.
func (r *run) pin(text []byte) *C.char {
	terminated := append(text[:len(text):len(text)], 0)
	r.pinner.Pin(&terminated[0])
	return (*C.char)(unsafe.Pointer(&terminated[0]))
}

func runOf(handle C.uintptr_t) *run { return cgo.Handle(handle).Value().(*run) }

//export clangLookUp
func clangLookUp(handle C.uintptr_t, path *C.char, out *C.ClangFile) {
	r := runOf(handle)
	file, err := r.LookUp(C.GoString(path))
	if err != nil {
		errno := syscall.EIO
		errors.As(err, &errno)
		out.error = C.int(errno)
		return
	}
	out.id, out.is_directory = C.uint64_t(file.ID), C.bool(file.IsDirectory)
	out.data, out.size = r.pin(file.Content), C.size_t(len(file.Content))
}

//export clangLog
func clangLog(handle C.uintptr_t, text *C.char, size C.size_t) {
	_, _ = runOf(handle).Log.Write(unsafe.Slice((*byte)(unsafe.Pointer(text)), size))
}

//export clangOverload
func clangOverload(handle C.uintptr_t, name *C.char) {
	r := runOf(handle)
	r.overloads = append(r.overloads, C.GoString(name))
}

//export clangInline
func clangInline(handle C.uintptr_t, symbol *C.char) {
	r := runOf(handle)
	r.inlines = append(r.inlines, C.GoString(symbol))
}

//export clangPassedLimit
func clangPassedLimit(handle C.uintptr_t, limit C.ClangLimit, place *C.char) {
	runOf(handle).PassedLimit(Limit(limit), C.GoString(place))
}
