package core

import (
	"sync/atomic"

	"trefoil/internal/reserve"
)

// Destroyed, if set, is called with each object once nothing refers to it, after its destructor
// callbacks. Its handle is valid until then.
var Destroyed func(*Object)

// Counted is any of the objects that embed an Object.
type Counted interface {
	Header() *Object
}

// Object counts the references to an OpenCL object. The application's count is separate from the runtime's, so that
// an object released while in use lives until its work ends, even if it is released once too often.
type Object struct {
	// Handle is the application's name for the object, or zero. It belongs to whoever sets Destroyed.
	Handle atomic.Uintptr

	// counts is the application's count times appReference, plus the runtime's. Once zero, it stays zero.
	counts atomic.Uint64
	owner  Destroyer
}

const appReference = 1 << 32

// Destroyer is an object that frees resources when its last reference goes.
type Destroyer interface {
	// Destroy is for Object to call, once.
	Destroy()
}

// Init gives a new object its one reference, which is the application's.
func (o *Object) Init(owner Destroyer) {
	o.owner = owner
	o.counts.Store(appReference)
}

// Header implements Counted.
func (o *Object) Header() *Object { return o }

// Owner returns the object that embeds o.
func (o *Object) Owner() Destroyer { return o.owner }

// Count returns the application's reference count.
func (o *Object) Count() uint32 { return uint32(o.counts.Load() / appReference) }

// Retain adds to the application's count. It reports false for an object that is destroyed.
func (o *Object) Retain() bool { return o.add(appReference) }

// Release takes from the application's count. It reports false if that is already zero.
func (o *Object) Release() bool {
	for {
		counts := o.counts.Load()
		if counts < appReference {
			return false
		}
		if o.counts.CompareAndSwap(counts, counts-appReference) {
			o.destroyAt(counts - appReference)
			return true
		}
	}
}

// Ref adds a reference of the runtime's. It reports false for an object that is destroyed.
func (o *Object) Ref() bool { return o.add(1) }

// Unref undoes a Ref that succeeded.
func (o *Object) Unref() { o.destroyAt(o.counts.Add(^uint64(0))) }

func (o *Object) add(n uint64) bool {
	for {
		counts := o.counts.Load()
		if counts == 0 {
			return false
		}
		if o.counts.CompareAndSwap(counts, counts+n) {
			return true
		}
	}
}

func (o *Object) destroyAt(counts uint64) {
	if counts != 0 {
		return
	}
	o.owner.Destroy()
	reserve.Freed()
	if Destroyed != nil {
		Destroyed(o)
	}
}
