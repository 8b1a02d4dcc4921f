package cpu

// #include <stdlib.h>
import "C"

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/headroom"
)

const (
	pageSize     = 4096
	hugePageSize = 2 << 20

	// Smaller blocks come from the C library.
	leastMapped = 64 << 10

	// Buffers that start at one offset in their pages compete for cache sets, and make the processor
	// take a load from one for a load of what it has just stored to another. So successive buffers start
	// a page and about 0.4 of a page apart. The gaps around them also forgive small stray reads.
	staggerStep  = 45 * core.BaseAlignment
	staggerCount = 16
	staggerRoom  = (staggerCount + 1) * staggerStep

	// Fresh pages cost more than most kernels that fill them, so freed mappings are kept for a while.
	spareCount    = 16
	spareLifetime = 500 * time.Millisecond
)

// heap is the global memory of a machine.
type heap struct {
	capacity uint64
	used     atomic.Uint64
	serial   atomic.Uint64

	mu     sync.Mutex
	spares []mapping // oldest first
	reaper *time.Timer
}

type mapping struct {
	start unsafe.Pointer
	size  uint64
}

// block is allocated storage.
type block struct {
	host    unsafe.Pointer
	size    uint64
	heap    *heap
	mapping mapping // or zero
}

// hostMemory is storage that is the application's own.
type hostMemory struct{ host unsafe.Pointer }

func (h hostMemory) Host() unsafe.Pointer { return h.host }
func (h hostMemory) Free()                {}

// Adopt implements core.Device.
func (d *Device) Adopt(host unsafe.Pointer, _ uint64) (core.Storage, error) {
	return hostMemory{host}, nil
}

// Allocate implements core.Device.
func (d *Device) Allocate(size, alignment uint64) (core.Storage, error) {
	h := &d.heap
	if used := h.used.Add(size); used > h.capacity || used < size {
		h.used.Add(-size)
		return nil, cl.MemObjectAllocationFailure.Because("%d bytes do not fit beside the %d in use, of %d",
			size, used-size, h.capacity)
	}
	b := &block{size: size, heap: h}
	if size < leastMapped {
		b.host = allocateSmall(size, alignment)
	} else if b.mapping = h.obtain(roundUp(size+staggerRoom+alignment, pageSize)); b.mapping.start != nil {
		b.host = alignUp(unsafe.Add(b.mapping.start, (1+h.serial.Add(1)%staggerCount)*staggerStep), alignment)
	}
	if b.host == nil {
		h.used.Add(-size)
		return nil, cl.MemObjectAllocationFailure.Because("the system has no room for %d bytes", size)
	}
	return b, nil
}

// allocateSmall returns zeros, or nil. Programs written for GPUs, such as FFmpeg's tone mapping, count on
// that for buffers of counters.
func allocateSmall(size, alignment uint64) unsafe.Pointer {
	if headroom.Take(size) != nil {
		return nil
	}
	start := C.aligned_alloc(C.size_t(alignment), C.size_t(roundUp(size, alignment)))
	if start != nil {
		clear(unsafe.Slice((*byte)(start), size))
	}
	return start
}

func (b *block) Host() unsafe.Pointer { return b.host }

func (b *block) Free() {
	if b.mapping.start == nil {
		C.free(b.host)
	} else {
		b.heap.keep(b.mapping)
	}
	b.heap.used.Add(-b.size)
}

// obtain returns a mapping of the given size, or zero.
func (h *heap) obtain(size uint64) mapping {
	h.mu.Lock()
	for i, m := range slices.Backward(h.spares) {
		if m.size == size {
			h.spares = slices.Delete(h.spares, i, i+1)
			h.mu.Unlock()
			return m
		}
	}
	h.mu.Unlock()
	m := mapPages(size)
	if m.start == nil {
		h.reap()
		m = mapPages(size)
	}
	return m
}

// keep makes a mapping a spare, in place of the oldest ones if there are too many.
func (h *heap) keep(m mapping) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.spares = append(h.spares, m)
	var total uint64
	for _, spare := range h.spares {
		total += spare.size
	}
	for len(h.spares) > spareCount || total > h.capacity/32 {
		total -= h.spares[0].size
		h.spares[0].unmap()
		h.spares = slices.Delete(h.spares, 0, 1)
	}
	if h.reaper == nil {
		h.reaper = time.AfterFunc(spareLifetime, h.reap)
	}
}

func (h *heap) reap() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range h.spares {
		m.unmap()
	}
	h.spares, h.reaper = nil, nil
}

// mapPages returns fresh memory, in huge pages as far as they fit, or zero.
func mapPages(size uint64) mapping {
	var slack uint64
	if size >= hugePageSize {
		slack = hugePageSize
	}
	if headroom.Take(size+slack) != nil {
		return mapping{}
	}
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size+slack), unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return mapping{}
	}
	if slack == 0 {
		return mapping{start, size}
	}
	m := mapping{alignUp(start, hugePageSize), size}
	before := uint64(uintptr(m.start) - uintptr(start))
	mapping{start, before}.unmap()
	mapping{unsafe.Add(m.start, size), slack - before}.unmap()
	_ = unix.Madvise(unsafe.Slice((*byte)(m.start), size), unix.MADV_HUGEPAGE) // Small pages will do.
	return m
}

func (m mapping) unmap() {
	if m.size > 0 {
		_ = unix.MunmapPtr(m.start, uintptr(m.size)) // The pages are lost if the process has too many mappings.
	}
}

func roundUp(n, multiple uint64) uint64 { return divideUp(n, multiple) * multiple }

func divideUp(n, divisor uint64) uint64 { return n/divisor + min(n%divisor, 1) }

func alignUp(p unsafe.Pointer, alignment uint64) unsafe.Pointer {
	return unsafe.Add(p, -uint64(uintptr(p))%alignment)
}
