package enqueue

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"trefoil/cl"
)

// mappingPool reuses mappings of one size that start with a T. Only the pages that are touched cost memory, and Go's
// collector does not count them. A new one holds zeros.
type mappingPool[T any] struct {
	size uintptr

	mu   sync.Mutex
	free []*T
}

func (r *mappingPool[T]) take() (*T, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.free) - 1; n >= 0 {
		mapping := r.free[n]
		r.free = r.free[:n]
		return mapping, nil
	}
	start, err := unix.MmapPtr(-1, 0, nil, r.size, unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, cl.OutOfResources.Because("no address space for what a kernel enqueues: %v", err)
	}
	return (*T)(start), nil
}

func (r *mappingPool[T]) put(mapping *T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.free = append(r.free, mapping)
}

func (r *mappingPool[T]) bytes(start *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(start)), r.size)
}
