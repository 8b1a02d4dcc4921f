package core

import (
	"slices"
	"sync"
)

// Destructors is the stack of callbacks that an object calls as it is destroyed.
type Destructors struct {
	mu    sync.Mutex
	stack []func()
}

// OnDestroy registers a destructor callback. The last one registered is called first.
func (d *Destructors) OnDestroy(callback func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stack = append(d.stack, callback)
}

func (d *Destructors) callDestructors() {
	d.mu.Lock()
	stack := d.stack
	d.mu.Unlock()
	for _, callback := range slices.Backward(stack) {
		callback()
	}
}
