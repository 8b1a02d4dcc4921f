package main

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"trefoil/cl"
	"trefoil/core"
)

const (
	slotSize  = unsafe.Sizeof(uintptr(0))
	chunkSize = 4096
	capacity  = 1 << 23
	// quarantine is how many more objects of a type must be destroyed before a handle is reused. Until then, a use of
	// the stale handle gives an error.
	quarantine = 8192
)

// dispatch is the address of the ICD dispatch table, which the loader expects to find in each handle.
var dispatch uintptr

// segmentEnds cuts the slots into segments, which are mapped at first need. Most programs need only the first.
var segmentEnds = [...]uint32{1 << 15, 1 << 19, capacity}

// slab gives handles to the objects of one type. A handle is the address of a slot in memory that is
// never unmapped, so the loader can always read a stale one. Each type has ranges of addresses to
// itself, so that a comparison refuses wrong types and wild pointers, without reading through them.
// Looking up a handle takes no lock.
type slab struct {
	segments [len(segmentEnds)]atomic.Pointer[segment]

	mutex sync.Mutex
	used  uint32   // slots that have ever held an object
	free  []uint32 // oldest first
}

type segment struct {
	first  uint32 // the index of its first slot in the slab
	slots  []uintptr
	chunks []atomic.Pointer[[chunkSize]atomic.Pointer[core.Object]]
}

func (s *segment) handle(index uint32) uintptr {
	return uintptr(unsafe.Pointer(&s.slots[index-s.first]))
}

func (s *segment) chunk(index uint32) *atomic.Pointer[[chunkSize]atomic.Pointer[core.Object]] {
	return &s.chunks[(index-s.first)/chunkSize]
}

func (s *segment) entry(index uint32) *atomic.Pointer[core.Object] {
	return &s.chunk(index).Load()[index%chunkSize]
}

func segmentOf(index uint32) (number int) {
	for index >= segmentEnds[number] {
		number++
	}
	return number
}

// find returns the segment and the index of the slot at an address, or nil.
func (s *slab) find(handle uintptr) (*segment, uint32) {
	for i := range s.segments {
		segment := s.segments[i].Load()
		if segment == nil {
			break
		}
		offset := handle - segment.handle(segment.first)
		if offset%slotSize == 0 && offset/slotSize < uintptr(len(segment.slots)) {
			return segment, segment.first + uint32(offset/slotSize)
		}
	}
	return nil, 0
}

// lookup returns the object that has a handle, or nil.
func (s *slab) lookup(handle uintptr) *core.Object {
	segment, index := s.find(handle)
	if segment == nil || segment.chunk(index).Load() == nil {
		return nil
	}
	return segment.entry(index).Load()
}

// add gives an object a handle, unless it has one.
func (s *slab) add(object *core.Object) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if object.Handle.Load() != 0 {
		return nil
	}
	index, err := s.takeSlot()
	if err != nil {
		return err
	}
	s.fill(index, object)
	return nil
}

// reserve takes a slot for an object that is yet to be made. Either fill or unreserve must follow.
func (s *slab) reserve() (uint32, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.takeSlot()
}

// fill gives a slot's handle to an object that has none.
func (s *slab) fill(index uint32, object *core.Object) {
	segment := s.segments[segmentOf(index)].Load()
	segment.entry(index).Store(object)
	object.Handle.Store(segment.handle(index))
}

// remove invalidates a handle that lookup knows.
func (s *slab) remove(handle uintptr) {
	_, index := s.find(handle)
	s.unreserve(index)
}

func (s *slab) unreserve(index uint32) {
	s.segments[segmentOf(index)].Load().entry(index).Store(nil)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.free = append(s.free, index)
}

func (s *slab) takeSlot() (uint32, error) {
	full := s.used == capacity
	if len(s.free) > quarantine || full && len(s.free) > 0 {
		index := s.free[0]
		s.free = s.free[1:]
		return index, nil
	}
	if full {
		return 0, cl.OutOfHostMemory.Because("%d objects of this type are alive, which is the limit", capacity)
	}
	if err := s.prepare(s.used); err != nil {
		return 0, err
	}
	s.used++
	return s.used - 1, nil
}

// prepare readies a slot for its first use.
func (s *slab) prepare(index uint32) error {
	number := segmentOf(index)
	if s.segments[number].Load() == nil {
		segment, err := newSegment(index, segmentEnds[number]-index)
		if err != nil {
			return err
		}
		s.segments[number].Store(segment)
	}
	segment := s.segments[number].Load()
	if index%chunkSize == 0 {
		segment.chunk(index).Store(new([chunkSize]atomic.Pointer[core.Object]))
	}
	segment.slots[index-segment.first] = dispatch
	return nil
}

func newSegment(first, count uint32) (*segment, error) {
	memory, err := unix.Mmap(-1, 0, int(uintptr(count)*slotSize), unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, cl.OutOfHostMemory.Because("cannot map memory for handles: %v", err)
	}
	// A huge page would make two megabytes resident for the first handle. Not every kernel has them.
	_ = unix.Madvise(memory, unix.MADV_NOHUGEPAGE)
	return &segment{
		first: first, slots: unsafe.Slice((*uintptr)(unsafe.Pointer(&memory[0])), count),
		chunks: make([]atomic.Pointer[[chunkSize]atomic.Pointer[core.Object]], count/chunkSize),
	}, nil
}
