package cpu

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/reserve"
)

const (
	// Buffers that start at one offset in their pages compete for cache sets, and make the processor
	// take a load from one for a load of what it has just stored to another. So successive buffers start
	// a page and about 0.4 of a page apart.
	staggerStep  = 45 * core.BaseAlignment
	staggerCount = 16
	staggerRoom  = (staggerCount + 1) * staggerStep
	// margin is on each side as well, for kernels that read a row before the first or after the last.
	margin = 32 << 10

	// Fresh pages cost more than most kernels that fill them, so freed mappings are kept for a while.
	spareCount    = 16
	spareLifetime = 500 * time.Millisecond
)

// heap is the global memory of a machine.
type heap struct {
	capacity uint64
	used     atomic.Uint64
	serial   atomic.Uint64

	addresses addressSpace

	mu     sync.Mutex
	slabs  map[uint64][]*slab // those that have a free slot, by the size of a slot
	spares []mapping          // oldest first
	reaper *time.Timer
}

// block is allocated storage.
type block struct {
	host    unsafe.Pointer
	size    uint64
	heap    *heap
	slab    *slab   // or nil
	mapping mapping // if it has no slab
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
func (d *Device) Allocate(size, alignment uint64, zeroed bool) (core.Storage, error) {
	h := &d.heap
	if err := reserve.Take(0); err != nil {
		return nil, err
	}
	if used := h.used.Add(size); used > h.capacity || used < size {
		h.used.Add(-size)
		return nil, cl.MemObjectAllocationFailure.Because("%d bytes do not fit beside the %d in use, of %d",
			size, used-size, h.capacity)
	}
	b := &block{size: size, heap: h}
	fresh := h.place(b, alignment)
	if b.host == nil {
		h.used.Add(-size)
		return nil, cl.MemObjectAllocationFailure.Because("the system has no room for %d bytes", size)
	}
	if zeroed && !fresh {
		clear(unsafe.Slice((*byte)(b.host), size))
	}
	return b, nil
}

// place finds room for a block, if it can, and reports whether that has never been used.
func (h *heap) place(b *block, alignment uint64) (fresh bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if b.size+slotGap <= largestSlot && alignment <= core.BaseAlignment {
		b.slab, b.host = h.takeSlot(b.size)
		return false
	}
	if b.mapping, fresh = h.obtain(mappingSize(b.size + staggerRoom + 2*margin + alignment)); b.mapping.start != nil {
		b.host = alignUp(unsafe.Add(b.mapping.start, margin+(1+h.serial.Add(1)%staggerCount)*staggerStep), alignment)
	}
	return fresh
}

// sizeClass rounds a size up to a multiple of a power of two, and by at most an eighth to one of few sizes.
func sizeClass(size, multiple uint64) uint64 {
	return roundUp(size, max(multiple, 1<<bits.Len64(size)/16))
}

// mappingSize returns the size of a mapping that has room for so many bytes. A small one fills its size class, so
// that neighbours count as one of the limited number that a process may have.
func mappingSize(bytes uint64) uint64 {
	if bytes < hugePageSize {
		return sizeClass(bytes, pageSize)
	}
	return roundUp(bytes, pageSize)
}

func (b *block) Host() unsafe.Pointer { return b.host }

func (b *block) Free() {
	h := b.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	if b.slab != nil {
		h.freeSlot(b.slab, b.host)
	} else {
		h.keep(b.mapping)
	}
	h.used.Add(-b.size)
}

// obtain returns a mapping of the given size, or zero. The caller holds mu.
func (h *heap) obtain(size uint64) (m mapping, fresh bool) {
	for i, spare := range slices.Backward(h.spares) {
		if spare.size == size {
			h.spares = slices.Delete(h.spares, i, i+1)
			return spare, false
		}
	}
	if m = h.addresses.mapPages(size); m.start == nil {
		h.dropSpares()
		m = h.addresses.mapPages(size)
	}
	return m, true
}

// keep makes a mapping a spare, in place of the oldest ones if there are too many. The caller holds mu.
func (h *heap) keep(m mapping) {
	h.spares = append(h.spares, m)
	var total uint64
	for _, spare := range h.spares {
		total += spare.size
	}
	for len(h.spares) > spareCount || total > h.capacity/32 {
		total -= h.spares[0].size
		h.addresses.unmap(h.spares[0])
		h.spares = slices.Delete(h.spares, 0, 1)
	}
	if h.reaper == nil {
		h.reaper = time.AfterFunc(spareLifetime, h.reap)
	}
}

func (h *heap) reap() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.dropSpares()
	h.reaper = nil
}

func (h *heap) dropSpares() {
	for _, m := range h.spares {
		h.addresses.unmap(m)
	}
	h.spares = nil
}

func roundUp(n, multiple uint64) uint64 { return divideUp(n, multiple) * multiple }

func divideUp(n, divisor uint64) uint64 { return n/divisor + min(n%divisor, 1) }

func alignUp(p unsafe.Pointer, alignment uint64) unsafe.Pointer {
	return unsafe.Add(p, -uint64(uintptr(p))%alignment)
}
