package cpu

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"trefoil/cl"
)

// regions lends out stretches of address space that start with a T. Only the pages that are touched cost
// memory, and Go's collector does not count them. A new one holds zeros.
type regions[T any] struct {
	size uintptr

	mu     sync.Mutex
	spares []*T
}

func (r *regions[T]) take() (*T, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.spares) - 1; n >= 0 {
		spare := r.spares[n]
		r.spares = r.spares[:n]
		return spare, nil
	}
	start, err := unix.MmapPtr(-1, 0, nil, r.size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, cl.OutOfResources.Because("no address space for what a kernel enqueues: %v", err)
	}
	return (*T)(start), nil
}

func (r *regions[T]) put(spare *T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spares = append(r.spares, spare)
}

func (r *regions[T]) bytes(start *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(start)), r.size)
}
