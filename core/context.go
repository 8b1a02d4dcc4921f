package core

import (
	"slices"
	"sync"

	"trefoil/cl"
)

// Context is a set of devices that share memory objects and events.
type Context struct {
	Object
	Destructors

	Devices    []Device
	Properties []int64 // as given, for CL_CONTEXT_PROPERTIES
	// Notify, if not nil, is told the reason for each failure.
	Notify func(reason string)

	svm          svmTable
	queues       sync.Map // a set of *Queue
	deviceQueues deviceQueues
}

// NewContext returns a context on devices that have one root.
func NewContext(devices []Device, properties []int64, notify func(reason string)) (*Context, error) {
	for i, d := range devices {
		if !d.Header().Ref() {
			unrefDevices(devices[:i])
			return nil, released(cl.InvalidDevice, "device")
		}
	}
	devices[0].Compiler().Prepare()
	c := &Context{Devices: devices, Properties: properties, Notify: notify}
	c.Init(c)
	return c, nil
}

// Has reports whether d is one of the context's devices.
func (c *Context) Has(d Device) bool { return slices.Contains(c.Devices, d) }

// Destroy implements Destroyer.
func (c *Context) Destroy() {
	c.svm.freeAll()
	c.callDestructors()
	unrefDevices(c.Devices)
}

// refForObject takes the reference that a new object has to its context.
func (c *Context) refForObject() error {
	if !c.Ref() {
		return released(cl.InvalidContext, "context")
	}
	return nil
}

func unrefDevices(devices []Device) {
	for _, d := range devices {
		d.Header().Unref()
	}
}

// released is the error for an object that was destroyed after its handle had been checked.
func released(code cl.Code, kind string) error {
	return code.Because("another thread released the %s during this call", kind)
}
