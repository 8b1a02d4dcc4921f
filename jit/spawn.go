package jit

/*
#include <stdlib.h>
#include "unseen.h"

extern char **environ;
*/
import "C"

import (
	"os"
	"syscall"
	"unsafe"
)

// child is a process that the host does not see, with the library's ends of its standard streams.
type child struct {
	pid             int
	channel, stderr *os.File
}

func spawn(arguments, variables []string) (child, error) {
	argv, envp := cStrings(arguments), cStrings(variables)
	defer freeStrings(argv)
	defer freeStrings(envp)
	var process C.struct_spawned
	if errno := C.spawn_unseen(&argv[0], &envp[0], &process); errno != 0 {
		return child{}, syscall.Errno(errno)
	}
	return child{
		pid:     int(process.pid),
		channel: os.NewFile(uintptr(process.channel), "the compiler's channel"),
		stderr:  os.NewFile(uintptr(process.errors), "the compiler's standard error"),
	}, nil
}

// close is for a child that has exited.
func (c child) close() {
	C.forget_channel()
	c.channel.Close()
	c.stderr.Close()
	// A host that is PID 1 or a subreaper has inherited the process, and would be left with a zombie.
	_, _ = syscall.Wait4(c.pid, nil, 0, nil)
}

func cStrings(texts []string) []*C.char {
	list := make([]*C.char, len(texts)+1)
	for i, text := range texts {
		list[i] = C.CString(text)
	}
	return list
}

func freeStrings(list []*C.char) {
	for _, text := range list {
		C.free(unsafe.Pointer(text))
	}
}

// environment is os.Environ with what the host has set since it started.
func environment() (variables []string) {
	for p := C.environ; p != nil && *p != nil; p = (**C.char)(unsafe.Add(unsafe.Pointer(p), unsafe.Sizeof(p))) {
		variables = append(variables, C.GoString(*p))
	}
	return variables
}
