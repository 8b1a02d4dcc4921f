package core

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"
)

// mappings is what is mapped of a memory object. The lock of the object that owns the storage also
// guards the mappings of its views.
type mappings struct {
	mu    sync.Mutex
	count uint32
	at    map[uint64]uint32 // how many there are at each offset in the storage
	// written is the ranges of the storage that are mapped for writing, in order. Views have none.
	written []writtenRange
	boxes   map[uint64]Box // the parts of an image that are mapped for writing, by offset in the storage
}

type writtenRange struct {
	start, end uint64
	through    *Mem
}

// lockMappings locks and returns the mappings of the object that owns m's storage.
func (m *Mem) lockMappings() *mappings {
	for m.Parent != nil {
		m = m.Parent
	}
	m.mappings.mu.Lock()
	return &m.mappings
}

func (s *mappings) search(start uint64) (int, bool) {
	return slices.BinarySearchFunc(s.written, start, func(r writtenRange, start uint64) int {
		return cmp.Compare(r.start, start)
	})
}

// Map records a mapping and returns the host's address of the byte at offset.
func (m *Mem) Map(offset uint64) unsafe.Pointer {
	defer m.lockMappings().mu.Unlock()
	return m.addMapping(m.start + offset)
}

// MapForWriting is Map, but reports false if a part of the range is already mapped in this way, through
// any object that shares the storage.
func (m *Mem) MapForWriting(offset, size uint64) (unsafe.Pointer, bool) {
	all := m.lockMappings()
	defer all.mu.Unlock()
	r := writtenRange{m.start + offset, m.start + offset + size, m}
	i, _ := all.search(r.start)
	if i > 0 && all.written[i-1].end > r.start || i < len(all.written) && all.written[i].start < r.end {
		return nil, false
	}
	all.written = slices.Insert(all.written, i, r)
	return m.addMapping(r.start), true
}

// MapPixelsForWriting is MapForWriting for a part of an image.
func (m *Mem) MapPixelsForWriting(box Box) (unsafe.Pointer, bool) {
	defer m.lockMappings().mu.Unlock()
	for _, mapped := range m.mappings.boxes {
		if mapped.Overlaps(box) {
			return nil, false
		}
	}
	if m.mappings.boxes == nil {
		m.mappings.boxes = map[uint64]Box{}
	}
	start := m.start + m.PixelAt(box.Origin).Offset
	m.mappings.boxes[start] = box
	return m.addMapping(start), true
}

func (m *Mem) addMapping(start uint64) unsafe.Pointer {
	if m.mappings.at == nil {
		m.mappings.at = map[uint64]uint32{}
	}
	m.mappings.at[start]++
	m.mappings.count++
	return unsafe.Add(m.storage.Host(), start)
}

// Unmap forgets a mapping, and reports whether there was one at that address. Of several, the one for
// writing goes first.
func (m *Mem) Unmap(address unsafe.Pointer) bool {
	all := m.lockMappings()
	defer all.mu.Unlock()
	start := uint64(uintptr(address) - uintptr(m.storage.Host()))
	switch m.mappings.at[start] {
	case 0:
		return false
	case 1:
		delete(m.mappings.at, start)
	default:
		m.mappings.at[start]--
	}
	m.mappings.count--
	delete(m.mappings.boxes, start)
	all.endWriting(m, start)
	return true
}

func (s *mappings) endWriting(through *Mem, start uint64) {
	if i, found := s.search(start); found && s.written[i].through == through {
		s.written = slices.Delete(s.written, i, i+1)
	}
}

// unmapAll frees the ranges of a view that is destroyed while mapped.
func (m *Mem) unmapAll() {
	all := m.lockMappings()
	defer all.mu.Unlock()
	for start := range m.mappings.at {
		all.endWriting(m, start)
	}
}

// MapCount returns the number of mappings.
func (m *Mem) MapCount() uint32 {
	defer m.lockMappings().mu.Unlock()
	return m.mappings.count
}
