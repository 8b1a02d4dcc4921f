// Package codec encodes Go values as bytes, for program binaries and for the compiler's protocol.
//
// It imports nothing of Trefoil's.
package codec

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
)

// The encoding is described in docs/binaries.md. It is not gob, whose decoder takes longer to set up
// than a warm start may last, and whose output depends on what the process has encoded before.

var errMalformed = errors.New("a length or a number is malformed")

// Marshal encodes a value made of structs, pointers, slices, arrays, strings, integers and booleans.
// Equal values give equal bytes. A field is stored under its `codec` tag, or else its name, so a struct
// may gain fields.
func Marshal(value any) []byte { return Append(nil, value) }

// Append appends what Marshal gives to out.
func Append(out []byte, value any) []byte { return appendValue(out, reflect.ValueOf(value)) }

// Unmarshal decodes what Marshal gave into the zero value that pointer points to. It skips the fields
// that it does not know. Byte slices in the result share memory with data.
func Unmarshal(data []byte, pointer any) error {
	return decodeValue(data, reflect.ValueOf(pointer).Elem())
}

func appendValue(out []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.Bool && v.Bool():
		return append(out, 1)
	case kind == reflect.Bool:
		return append(out, 0)
	case v.CanUint():
		return binary.AppendUvarint(out, v.Uint())
	case v.CanInt():
		return binary.AppendVarint(out, v.Int())
	case kind == reflect.String:
		return append(out, v.String()...)
	case kind == reflect.Pointer:
		return appendValue(out, v.Elem())
	case kind == reflect.Struct:
		return appendFields(out, v)
	case kind == reflect.Slice || kind == reflect.Array:
		return appendElements(out, v)
	}
	panic(fmt.Sprintf("codec: cannot encode a value of kind %s", v.Kind()))
}

var namesByType sync.Map

// storedNames returns the name under which each field of a struct is stored.
func storedNames(t reflect.Type) []string {
	if names, ok := namesByType.Load(t); ok {
		return names.([]string)
	}
	names := make([]string, t.NumField())
	for i := range names {
		names[i] = cmp.Or(t.Field(i).Tag.Get("codec"), t.Field(i).Name)
	}
	namesByType.Store(t, names)
	return names
}

func appendFields(out []byte, v reflect.Value) []byte {
	for i, name := range storedNames(v.Type()) {
		if field := v.Field(i); !field.IsZero() {
			out = appendChunk(out, []byte(name))
			out = appendChunk(out, appendValue(nil, field))
		}
	}
	return out
}

func appendElements(out []byte, v reflect.Value) []byte {
	if holdsBytes(v) {
		start := len(out)
		out = append(out, make([]byte, v.Len())...)
		reflect.Copy(reflect.ValueOf(out[start:]), v)
		return out
	}
	for i := range v.Len() {
		out = appendChunk(out, appendValue(nil, v.Index(i)))
	}
	return out
}

func holdsBytes(v reflect.Value) bool { return v.Type().Elem() == reflect.TypeFor[byte]() }

func appendChunk(out, chunk []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(chunk))), chunk...)
}

func cutChunk(data []byte) (chunk, rest []byte, err error) {
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data)-n) {
		return nil, nil, errMalformed
	}
	end := n + int(length)
	return data[n:end:end], data[end:], nil
}

func decodeValue(data []byte, v reflect.Value) error {
	switch v.Kind() {
	case reflect.String:
		v.SetString(string(data))
		return nil
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decodeValue(data, v.Elem())
	case reflect.Struct:
		return decodeFields(data, v)
	case reflect.Slice:
		return decodeSlice(data, v)
	case reflect.Array:
		return decodeArray(data, v)
	default:
		return decodeNumber(data, v)
	}
}

func decodeNumber(data []byte, v reflect.Value) error {
	unsigned, n := binary.Uvarint(data)
	signed, _ := binary.Varint(data)
	switch {
	case n <= 0 || n != len(data):
		return errMalformed
	case v.Kind() == reflect.Bool && unsigned <= 1:
		v.SetBool(unsigned == 1)
	case v.CanUint() && !v.OverflowUint(unsigned):
		v.SetUint(unsigned)
	case v.CanInt() && !v.OverflowInt(signed):
		v.SetInt(signed)
	default:
		return errMalformed
	}
	return nil
}

func decodeFields(data []byte, v reflect.Value) error {
	for len(data) > 0 {
		name, rest, err := cutChunk(data)
		if err != nil {
			return err
		}
		var value []byte
		if value, data, err = cutChunk(rest); err != nil {
			return err
		}
		if i := slices.Index(storedNames(v.Type()), string(name)); i >= 0 && v.Field(i).CanSet() {
			if err := decodeValue(value, v.Field(i)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func decodeSlice(data []byte, v reflect.Value) error {
	if holdsBytes(v) {
		v.SetBytes(data)
		return nil
	}
	for i := v.Len(); len(data) > 0; i++ {
		element, rest, err := cutChunk(data)
		if err != nil {
			return err
		}
		v.Grow(1)
		v.SetLen(i + 1)
		if err := decodeValue(element, v.Index(i)); err != nil {
			return err
		}
		data = rest
	}
	return nil
}

func decodeArray(data []byte, v reflect.Value) error {
	elements := reflect.New(reflect.SliceOf(v.Type().Elem())).Elem()
	if err := decodeSlice(data, elements); err != nil {
		return err
	}
	if elements.Len() != v.Len() {
		return errMalformed
	}
	reflect.Copy(v, elements)
	return nil
}
