package jitevents

// #include "gdb.h"
import "C"

import (
	"sync"
	"unsafe"
)

var debugger sync.Mutex

// ToDebugger registers an ELF object whose section headers say where it is loaded. It returns a function that
// unregisters it.
func ToDebugger(object []byte) (unregister func()) {
	debugger.Lock()
	defer debugger.Unlock()
	entry := C.debugger_add(unsafe.Pointer(unsafe.SliceData(object)), C.size_t(len(object)))
	return func() {
		debugger.Lock()
		defer debugger.Unlock()
		if entry != nil {
			C.debugger_remove(entry)
		}
	}
}
