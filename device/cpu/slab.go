package cpu

import (
	"slices"
	"unsafe"

	"trefoil/core"
)

const (
	slabSize = 512 << 10
	// slabMargin and slotGap are padding. They absorb the small out-of-bounds accesses that go unnoticed on GPUs.
	slabMargin = 16 << 10
	slotGap    = core.BaseAlignment
	// Larger allocations have a mapping each.
	largestSlot = 64 << 10
)

// slab is a mapping that is cut into slots of one size, for small allocations. Its free list is kept outside the
// mapping, where a kernel cannot overwrite it.
type slab struct {
	mapping
	slotSize uint64
	free     []uint16
	index    int // among its heap's slabs that have a free slot
}

func (s *slab) capacity() int { return int((slabSize - 2*slabMargin) / s.slotSize) }

func newSlab(m mapping, slotSize uint64) *slab {
	s := &slab{mapping: m, slotSize: slotSize}
	s.free = make([]uint16, s.capacity())
	for i := range s.free {
		s.free[i] = uint16(i)
	}
	slices.Reverse(s.free)
	return s
}

// takeSlot returns uninitialized memory for a small allocation, or nils. The caller holds mu.
func (h *heap) takeSlot(size uint64) (*slab, unsafe.Pointer) {
	slotSize := sizeClass(size+slotGap, core.BaseAlignment)
	if len(h.slabs[slotSize]) == 0 {
		m, _ := h.takeMapping(slabSize)
		if m.start == nil {
			return nil, nil
		}
		h.list(newSlab(m, slotSize))
	}
	s := h.slabs[slotSize][len(h.slabs[slotSize])-1]
	slot := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	if len(s.free) == 0 {
		h.unlist(s)
	}
	return s, unsafe.Add(s.start, slabMargin+uint64(slot)*slotSize)
}

// freeSlot also frees a slab that is left empty, unless it is the only one of its size. The caller holds mu.
func (h *heap) freeSlot(s *slab, start unsafe.Pointer) {
	s.free = append(s.free, uint16((uint64(uintptr(start)-uintptr(s.start))-slabMargin)/s.slotSize))
	if len(s.free) == 1 {
		h.list(s)
	} else if len(s.free) == s.capacity() && len(h.slabs[s.slotSize]) > 1 {
		h.unlist(s)
		h.cacheMapping(s.mapping)
	}
}

func (h *heap) list(s *slab) {
	if h.slabs == nil {
		h.slabs = map[uint64][]*slab{}
	}
	s.index = len(h.slabs[s.slotSize])
	h.slabs[s.slotSize] = append(h.slabs[s.slotSize], s)
}

func (h *heap) unlist(s *slab) {
	slabs := h.slabs[s.slotSize]
	last := len(slabs) - 1
	slabs[s.index], slabs[last].index = slabs[last], s.index
	slabs[last], h.slabs[s.slotSize] = nil, slabs[:last]
}
