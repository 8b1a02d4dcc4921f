package core

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"
)

// svmTable is a context's shared virtual memory.
type svmTable struct {
	mu     sync.RWMutex
	blocks []svmBlock // by address
}

type svmBlock struct {
	Storage
	Allocation
}

// Allocation is a block of shared virtual memory.
type Allocation struct {
	Start unsafe.Pointer
	Size  uint64
	USM
}

// USM describes an allocation of unified shared memory. It is zero for any other.
type USM struct {
	Type   uint32 // a CL_MEM_TYPE_*_INTEL value
	Device Device // or nil
	Flags  uint64
}

// AllocSVM returns shared virtual memory. The alignment is a power of two, or zero for the default.
func (c *Context) AllocSVM(size, alignment uint64, usm USM) (unsafe.Pointer, error) {
	storage, err := c.Devices[0].Allocate(size, max(alignment, BaseAlignment))
	if err != nil {
		return nil, err
	}
	t := &c.svm
	t.mu.Lock()
	defer t.mu.Unlock()
	i, _ := t.search(storage.Host())
	t.blocks = slices.Insert(t.blocks, i, svmBlock{storage, Allocation{storage.Host(), size, usm}})
	return storage.Host(), nil
}

// FreeSVM frees the allocation that starts at p, and reports whether there was one.
func (c *Context) FreeSVM(p unsafe.Pointer) bool {
	t := &c.svm
	t.mu.Lock()
	defer t.mu.Unlock()
	i, found := t.search(p)
	if found {
		t.blocks[i].Free()
		t.blocks = slices.Delete(t.blocks, i, i+1)
	}
	return found
}

// FindSVM returns the allocation that p points into.
func (c *Context) FindSVM(p unsafe.Pointer) (Allocation, bool) {
	t := &c.svm
	t.mu.RLock()
	defer t.mu.RUnlock()
	i, exact := t.search(p)
	if !exact {
		i--
	}
	if i < 0 || uint64(uintptr(p)-uintptr(t.blocks[i].Start)) >= t.blocks[i].Size {
		return Allocation{}, false
	}
	return t.blocks[i].Allocation, true
}

func (t *svmTable) search(p unsafe.Pointer) (int, bool) {
	return slices.BinarySearchFunc(t.blocks, uintptr(p), func(b svmBlock, address uintptr) int {
		return cmp.Compare(uintptr(b.Start), address)
	})
}

func (t *svmTable) freeAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, b := range t.blocks {
		b.Free()
	}
	t.blocks = nil
}
