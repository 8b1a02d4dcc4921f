package cpu

import (
	"math/rand/v2"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	pageSize     = 4096
	hugePageSize = 2 << 20

	// Global memory lies in a part of the address space where Linux puts nothing unless it is asked to. So a kernel
	// that runs off a buffer's end meets only other buffers and unmapped pages, however far its last work-item is.
	globalMemoryStart = 1 << 45
	globalMemoryRange = 1 << 42 // of its random start

	// guardSize is kept unusable on each side of a mapping that could not be put there, as under a sanitizer.
	guardSize = 1 << 20
)

// addressSpace hands out the addresses of global memory. It reserves none.
type addressSpace struct {
	mu     sync.Mutex
	next   uintptr
	vacant map[uint64][]uintptr // by the size class of the mappings that were there
}

// mapping is pages of global memory.
type mapping struct {
	start unsafe.Pointer
	size  uint64
	guard uint64 // on each side
}

// take returns an address at which a mapping would have no neighbour but others from here.
func (s *addressSpace) take(size uint64) uintptr {
	size = sizeClass(size, pageSize)
	s.mu.Lock()
	defer s.mu.Unlock()
	if vacant := s.vacant[size]; len(vacant) > 0 {
		s.vacant[size] = vacant[:len(vacant)-1]
		return vacant[len(vacant)-1]
	}
	if s.next == 0 {
		s.next, s.vacant = globalMemoryStart+rand.N[uintptr](globalMemoryRange), map[uint64][]uintptr{}
	}
	start := uintptr(roundUp(uint64(s.next), alignmentOf(size)))
	s.next = start + uintptr(size)
	return start
}

func (s *addressSpace) vacate(start uintptr, size uint64) {
	size = sizeClass(size, pageSize)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.vacant[size] = append(s.vacant[size], start)
}

func alignmentOf(size uint64) uint64 {
	if size >= hugePageSize {
		return hugePageSize
	}
	return pageSize
}

// mapPages returns fresh memory, in huge pages as far as they fit, or zero.
func (s *addressSpace) mapPages(size uint64) mapping {
	wanted := s.take(size)
	m := mapping{start: mmap(wanted, size, unix.PROT_READ|unix.PROT_WRITE), size: size}
	if m.start == nil {
		s.vacate(wanted, size)
	} else if uintptr(m.start) != wanted {
		munmap(m.start, size)
		m = mapGuarded(size)
	}
	if m.start != nil && size >= hugePageSize {
		_ = unix.Madvise(m.bytes(), unix.MADV_HUGEPAGE) // Small pages will do.
	}
	return m
}

func mapGuarded(size uint64) mapping {
	guard := mmap(0, size+2*guardSize, unix.PROT_NONE)
	if guard == nil {
		return mapping{}
	}
	m := mapping{unsafe.Add(guard, guardSize), size, guardSize}
	if unix.Mprotect(m.bytes(), unix.PROT_READ|unix.PROT_WRITE) != nil {
		munmap(guard, size+2*guardSize)
		return mapping{}
	}
	return m
}

func (s *addressSpace) unmap(m mapping) {
	munmap(unsafe.Add(m.start, -m.guard), m.size+2*m.guard)
	if m.guard == 0 {
		s.vacate(uintptr(m.start), m.size)
	}
}

func (m mapping) bytes() []byte { return unsafe.Slice((*byte)(m.start), m.size) }

// mmap returns pages at the hinted address if that is free, or else anywhere, or nil.
func mmap(hint uintptr, size uint64, protection int) unsafe.Pointer {
	start, err := unix.MmapPtr(-1, 0, unsafe.Add(nil, hint), uintptr(size), protection, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil
	}
	return start
}

func munmap(start unsafe.Pointer, size uint64) {
	_ = unix.MunmapPtr(start, uintptr(size)) // The pages are lost if the process has too many mappings.
}
