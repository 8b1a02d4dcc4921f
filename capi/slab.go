package main

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/headroom"
)

const (
	slotSize  = unsafe.Sizeof(uintptr(0))
	chunkSize = 4096
	capacity  = 1 << 23
	// objectSize is a generous guess at the Go memory behind a handle.
	objectSize = 1024
	// quarantine is how many more objects of a type must die before a dead one's handle is reused.
	quarantine = 8192
)

// dispatch is the address of the ICD dispatch table, which the loader expects to find in each handle.
var dispatch uintptr

// slab gives handles to the objects of one type. A handle is the address of a slot in memory that is
// never unmapped, so the loader can always read a stale one. Each type has a range of addresses to
// itself, so that one comparison refuses wrong types and wild pointers, without reading through them.
// Looking up a handle takes no lock.
type slab struct {
	store atomic.Pointer[store] // made at first need

	mutex sync.Mutex
	used  uint32   // slots that have ever held an object
	free  []uint32 // oldest first
}

type store struct {
	slots  []uintptr
	chunks []atomic.Pointer[[chunkSize]atomic.Pointer[core.Object]]
}

func (s *store) handle(index uint32) uintptr { return uintptr(unsafe.Pointer(&s.slots[index])) }

func (s *store) entry(index uint32) *atomic.Pointer[core.Object] {
	return &s.chunks[index/chunkSize].Load()[index%chunkSize]
}

// lookup returns the object that has a handle, or nil.
func (s *slab) lookup(handle uintptr) *core.Object {
	store := s.store.Load()
	if store == nil {
		return nil
	}
	offset := handle - store.handle(0)
	index := offset / slotSize
	if offset%slotSize != 0 || index >= uintptr(len(store.slots)) {
		return nil
	}
	chunk := store.chunks[index/chunkSize].Load()
	if chunk == nil {
		return nil
	}
	return chunk[index%chunkSize].Load()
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

// reserve takes a slot for an object that is yet to be made. Either fill or vacate must follow.
func (s *slab) reserve() (uint32, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.takeSlot()
}

// fill gives a slot's handle to an object that has none.
func (s *slab) fill(index uint32, object *core.Object) {
	store := s.store.Load()
	store.entry(index).Store(object)
	object.Handle.Store(store.handle(index))
}

// remove ends the life of a handle that lookup knows.
func (s *slab) remove(handle uintptr) {
	s.vacate(uint32((handle - s.store.Load().handle(0)) / slotSize))
}

func (s *slab) vacate(index uint32) {
	s.store.Load().entry(index).Store(nil)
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
	if s.store.Load() == nil {
		memory, err := unix.Mmap(-1, 0, int(capacity*slotSize), unix.PROT_READ|unix.PROT_WRITE,
			unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
		if err != nil {
			return cl.OutOfHostMemory.Because("cannot map memory for handles: %v", err)
		}
		// A huge page would make two megabytes resident for the first handle. Not every kernel has them.
		_ = unix.Madvise(memory, unix.MADV_NOHUGEPAGE)
		s.store.Store(&store{
			slots:  unsafe.Slice((*uintptr)(unsafe.Pointer(&memory[0])), capacity),
			chunks: make([]atomic.Pointer[[chunkSize]atomic.Pointer[core.Object]], capacity/chunkSize),
		})
	}
	store := s.store.Load()
	if index%chunkSize == 0 {
		if err := headroom.Take(chunkSize * objectSize); err != nil {
			return err
		}
		store.chunks[index/chunkSize].Store(new([chunkSize]atomic.Pointer[core.Object]))
	}
	store.slots[index] = dispatch
	return nil
}
