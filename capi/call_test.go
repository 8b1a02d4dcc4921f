package main

import (
	"strings"
	"testing"
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
)

func TestAPanicBecomesAnError(t *testing.T) {
	var missing *core.Mem
	err := protect(func() error { return cl.InvalidValue.Because("%d", missing.Size) })
	if cl.CodeOf(err) != cl.OutOfResources || !strings.Contains(err.Error(), "nil pointer") {
		t.Errorf("got %v", err)
	}
}

func TestANegativeLengthIsAnInvalidValue(t *testing.T) {
	err := protect(func() error {
		bytesAt(unsafe.Pointer(new(byte)), -1)
		return nil
	})
	if cl.CodeOf(err) != cl.InvalidValue {
		t.Errorf("got %v", err)
	}
}

func TestSlotsAreReusedOldestFirstAfterTheQuarantine(t *testing.T) {
	var s slab
	var handles []uintptr
	for range 3 * quarantine {
		object := new(core.Object)
		if err := s.add(object); err != nil {
			t.Fatal(err)
		}
		handle := object.Handle.Load()
		if s.lookup(handle) != object || s.lookup(handle+1) != nil {
			t.Fatalf("wrong lookup at %#x", handle)
		}
		s.remove(handle)
		handles = append(handles, handle)
	}
	for i, handle := range handles {
		if want := handles[0] + uintptr(i%(quarantine+1))*slotSize; handle != want {
			t.Fatalf("handle %d is %#x, want %#x", i, handle, want)
		}
	}
}

type counted struct {
	core.Object
	destroyed bool
}

func (c *counted) Destroy() { c.destroyed = true }

func TestNoObjectIsLeftWhenHandlesRunOut(t *testing.T) {
	var k kind[uintptr, *counted]
	objects := []*counted{{}, {}, {}, {}}
	for _, object := range objects {
		object.Init(object)
	}
	k.remove(k.newHandle(objects[0]))
	k.used = capacity // That slot is now the only free one.
	var handles [3]uintptr
	err := protect(func() error {
		k.newHandles(objects[1:], &handles[0])
		return nil
	})
	if cl.CodeOf(err) != cl.OutOfHostMemory || handles != [3]uintptr{} {
		t.Errorf("got the handles %#x and the error %v", handles, err)
	}
	for i, object := range objects[1:] {
		if !object.destroyed {
			t.Errorf("object %d is still alive", i)
		}
	}
}

func TestNothingIsMadeWithoutAHandleForIt(t *testing.T) {
	var k kind[uintptr, *counted]
	var handle uintptr
	failure := k.withNewHandle(&handle, func() (*counted, error) { return nil, cl.InvalidValue })
	k.used = capacity // The failure's slot is now the only free one.
	made := 0
	makeObject := func() (*counted, error) {
		made++
		return new(counted), nil
	}
	first, second := k.withNewHandle(&handle, makeObject), k.withNewHandle(&handle, makeObject)
	if failure == nil || first != nil || cl.CodeOf(second) != cl.OutOfHostMemory || made != 1 ||
		k.lookup(handle) == nil {
		t.Errorf("got the errors %v, %v and %v, %d objects and the handle %#x", failure, first, second, made, handle)
	}
}
