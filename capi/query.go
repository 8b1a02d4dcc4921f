package main

// #include "capi.h"
import "C"

import (
	"encoding/binary"
	"reflect"
	"sync"
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
)

// answer is the three parameters that end a clGet*Info call.
type answer struct {
	size    C.size_t
	value   unsafe.Pointer
	sizeRet *C.size_t
}

// query runs the body of a clGet*Info call, and writes its result in the layout of C.
func query[H any](subject H, to answer, body func() (any, error)) C.cl_int {
	return call(subject, func() error {
		result, err := body()
		if err != nil {
			return err
		}
		return to.write(encode(result))
	})
}

func (a answer) write(data []byte) error {
	if a.value != nil {
		if uint64(a.size) < uint64(len(data)) {
			return cl.InvalidValue.Because("param_value_size is %d, but the answer takes %d bytes", a.size, len(data))
		}
		copy(bytesAt(a.value, len(data)), data)
	}
	set(a.sizeRet, C.size_t(len(data)))
	return nil
}

func encode(result any) []byte {
	switch v := result.(type) {
	case nil:
		return encode(uint64(0))
	case []byte:
		return v
	case string:
		return append([]byte(v), 0)
	case bool:
		if v {
			return encode(uint32(cl.True))
		}
		return encode(uint32(cl.False))
	case unsafe.Pointer:
		return encode(uint64(uintptr(v)))
	case core.Counted:
		if reflect.ValueOf(v).IsNil() {
			return encode(nil)
		}
		return encode(uint64(handleOf(v)))
	case []core.Device:
		return encodeEach(v)
	case []string:
		var pointers []uint64
		for _, text := range v {
			pointers = append(pointers, intern(text))
		}
		return encode(pointers)
	case cl.Feature:
		name := make([]byte, cl.NameVersionMaxNameSize)
		copy(name, v.Name)
		return append(encode(uint32(v.Version)), name...)
	case []cl.Feature:
		return encodeEach(v)
	}
	data, err := binary.Append(nil, binary.NativeEndian, result)
	must(err)
	return data
}

func encodeEach[T any](items []T) (data []byte) {
	for _, item := range items {
		data = append(data, encode(item)...)
	}
	return data
}

var interned sync.Map

// intern returns the address of a C string that is never freed, and is made once for each text.
func intern(text string) uint64 {
	made, _ := interned.LoadOrStore(text, &[]byte(text + "\x00")[0])
	return uint64(address(made.(*byte)))
}
