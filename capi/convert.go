package main

// #include "capi.h"
import "C"

import (
	"math"
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
)

// set stores a result, unless the application passed null for it.
func set[T any](result *T, value T) {
	if result != nil {
		*result = value
	}
}

// required refuses a call with CL_INVALID_VALUE if the parameter of this name is null.
func required(name string, present bool) {
	if !present {
		refuse(cl.InvalidValue.Because("%s is null", name))
	}
}

// bytesAt views the application's memory. A null pointer gives nil.
func bytesAt[N C.size_t | int](p unsafe.Pointer, size N) []byte {
	if p == nil {
		return nil
	}
	if uint64(size) > math.MaxInt {
		refuse(cl.InvalidValue.Because("%d bytes at %#x do not fit in the address space", uint64(size), uintptr(p)))
	}
	return unsafe.Slice((*byte)(p), size)
}

// sizesAt views an array of size_t. A null pointer gives nil.
func sizesAt(first *C.csize_t, count C.cl_uint) []uint64 {
	if first == nil {
		return nil
	}
	return unsafe.Slice((*uint64)(unsafe.Pointer(first)), count)
}

// array views a C array, which must be null if and only if its count is zero.
func array[T any](name string, code cl.Code, count C.cl_uint, first *T) []T {
	if (first == nil) != (count == 0) {
		refuse(code.Because("the %s array is at %#x, but its count is %d", name, uintptr(unsafe.Pointer(first)), count))
	}
	return unsafe.Slice(first, count)
}

// firstOf returns the first handle of an array that has not been checked, or null.
func firstOf[H any](count C.cl_uint, first *H) (handle H) {
	if count == 0 || first == nil {
		return handle
	}
	return *first
}

// pointersAt is array for pointers.
func pointersAt(name string, count C.cl_uint, first **C.cvoid) []unsafe.Pointer {
	return array(name, cl.InvalidValue, count, (*unsafe.Pointer)(unsafe.Pointer(first)))
}

// triple returns an origin or a region, which must not be null.
func triple(name string, first *C.csize_t) [3]uint64 {
	required(name, first != nil)
	return [3]uint64(sizesAt(first, 3))
}

// propertyList copies pairs of names and values, with the zero that ends them. A null list gives nil.
func propertyList[T int64 | uint64, P any](first *P) (list []T) {
	for p := (*T)(unsafe.Pointer(first)); p != nil; p = (*T)(unsafe.Add(unsafe.Pointer(p), 2*unsafe.Sizeof(*p))) {
		if *p == 0 {
			return append(list, 0)
		}
		list = append(list, unsafe.Slice(p, 2)...)
	}
	return nil
}

// objectCallback returns a function that calls a callback of a context, a memory object or a program.
// A null callback gives nil.
func objectCallback[F ~*[0]byte](callback F, userData unsafe.Pointer) func(core.Counted) {
	if callback == nil {
		return nil
	}
	data := C.uintptr_t(uintptr(userData))
	return func(object core.Counted) {
		C.call_object_callback((*[0]byte)(callback), C.uintptr_t(handleOf(object)), data)
	}
}
