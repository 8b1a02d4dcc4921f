// Package reserve keeps the Go runtime from running out of memory, threads or file descriptors, since
// it would then abort the host. It works with the changes to the runtime in cmake/go-runtime.
//
// It may import cl and thread, and nothing else of Trefoil's.
package reserve

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"trefoil/cl"
)

const (
	// smallSize is what a call may use of the memory that the runtime has mapped in advance. A command that has
	// already been accepted may use acceptedSize.
	smallSize    = 256 << 10
	acceptedSize = 4 << 20
	// margin is what the runtime needs beyond the size of a large allocation, to align it.
	margin = 16 << 20
)

// The patched runtime sets these. It maps memory in advance, and sets memoryShort if that fails. heapHasRoom makes it
// try again.
var (
	memoryShort uint32
	heapHasRoom func() bool
)

// collected says that a shortage has forced a garbage collection, and that no object has been destroyed since.
// Another collection would then free nothing.
var collected atomic.Bool

// Check returns an error unless Go can allocate size more bytes, and then still finish what is under way.
// For small sizes it costs one load.
func Check(size uint64) error {
	if size > smallSize {
		return Probe(size)
	}
	if atomic.LoadUint32(&memoryShort) == 0 || heapHasRoom() {
		return nil
	}
	if !collected.Swap(true) {
		runtime.GC()
		if heapHasRoom() {
			return nil
		}
	}
	return errShort
}

var errShort = cl.OutOfHostMemory.Because("the process has used up its address space or its limit of memory")

// Freed notes that an object has been destroyed, so that a collection may find room.
func Freed() {
	if collected.Load() {
		collected.Store(false)
	}
}

// Probe is Check for a size that is only an estimate. It always tries to map that much.
func Probe(size uint64) error {
	if err := Check(0); err != nil {
		return err
	}
	return tryMapping(size)
}

// ProbeAccepted is Probe for a command that has been accepted, and so may use what the runtime has mapped in advance.
func ProbeAccepted(size uint64) error {
	if size <= acceptedSize {
		return nil
	}
	return tryMapping(size)
}

func tryMapping(size uint64) error {
	total := uintptr(min(size, 1<<62) + margin)
	start, err := unix.MmapPtr(-1, 0, nil, total, unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return cl.OutOfHostMemory.Because("the process cannot map %d more bytes", total)
	}
	return unix.MunmapPtr(start, total)
}
