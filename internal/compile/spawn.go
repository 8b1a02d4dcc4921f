package compile

/*
#include "detached.h"
*/
import "C"

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"trefoil/internal/thread"
)

// child is a process that is hidden from the host's wait and SIGCHLD, with our ends of its standard streams.
type child struct {
	pid             int
	channel, stderr *os.File
}

func spawn(arguments, variables []string, capabilities uint64) (child, error) {
	var pins runtime.Pinner
	defer pins.Unpin()
	command := C.struct_command{
		arguments: cStrings(arguments, &pins), environment: cStrings(variables, &pins),
		capabilities: C.uint64_t(capabilities),
		affinity:     unsafe.Pointer(&thread.Affinity), affinity_size: C.size_t(unsafe.Sizeof(thread.Affinity)),
	}
	var process C.struct_spawned
	if errno := C.spawn_detached(command, &process); errno != 0 {
		return child{}, syscall.Errno(errno)
	}
	return child{
		pid:     int(process.pid),
		channel: os.NewFile(uintptr(process.channel), "the compiler's channel"),
		stderr:  os.NewFile(uintptr(process.errors), "the compiler's standard error"),
	}, nil
}

// close frees what is left of a child that has exited.
func (c child) close() {
	C.forget_channel()
	c.channel.Close()
	c.stderr.Close()
	// A host that is PID 1 or a subreaper has inherited the process, and would be left with a zombie.
	_, _ = syscall.Wait4(c.pid, nil, 0, nil)
}

func cStrings(texts []string, pins *runtime.Pinner) **C.char {
	list := make([]*C.char, len(texts)+1)
	for i, text := range texts {
		list[i] = (*C.char)(unsafe.Pointer(unsafe.StringData(text + "\x00")))
		pins.Pin(list[i])
	}
	pins.Pin(&list[0])
	return &list[0]
}

// shutDownChannel ends the process even if it cannot be sent a signal, since it exits when its channel is closed.
func (c child) shutDownChannel() {
	if raw, err := c.channel.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.Shutdown(int(fd), syscall.SHUT_RDWR) }) // It may be gone.
	}
}
