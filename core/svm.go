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
	start uintptr
	size  uint64
}

// AllocSVM returns shared virtual memory. The alignment is a power of two, or zero for the default.
func (c *Context) AllocSVM(size, alignment uint64) (unsafe.Pointer, error) {
	storage, err := c.Devices[0].Allocate(size, max(alignment, BaseAlignment))
	if err != nil {
		return nil, err
	}
	t := &c.svm
	t.mu.Lock()
	defer t.mu.Unlock()
	i, _ := t.search(storage.Host())
	t.blocks = slices.Insert(t.blocks, i, svmBlock{storage, uintptr(storage.Host()), size})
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

// FindSVM returns the start and size of the allocation that p points into.
func (c *Context) FindSVM(p unsafe.Pointer) (start unsafe.Pointer, size uint64, found bool) {
	t := &c.svm
	t.mu.RLock()
	defer t.mu.RUnlock()
	i, exact := t.search(p)
	if !exact {
		i--
	}
	if i < 0 || uint64(uintptr(p)-t.blocks[i].start) >= t.blocks[i].size {
		return nil, 0, false
	}
	return t.blocks[i].Host(), t.blocks[i].size, true
}

func (t *svmTable) search(p unsafe.Pointer) (int, bool) {
	return slices.BinarySearchFunc(t.blocks, uintptr(p), func(b svmBlock, address uintptr) int {
		return cmp.Compare(b.start, address)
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
