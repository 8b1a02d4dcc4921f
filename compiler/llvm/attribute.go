package llvm

// #include "shim.h"
import "C"

// Attribute is a property of a function, a call, or one of their parameters.
type Attribute struct{ c C.LLVMAttributeRef }

// Position says what an attribute applies to: OnFunction, OnResult, or the result of OnParam.
type Position C.LLVMAttributeIndex

// The positions that are not parameters.
const (
	OnFunction Position = 1<<32 - 1
	OnResult   Position = 0
)

// OnParam returns the position of a parameter.
func OnParam(i int) Position { return Position(i + 1) }

func attributeKind(name string) C.unsigned { return C.LLVMGetEnumAttributeKindForName(cText(name)) }

// Attribute returns one of LLVM's own attributes, such as "nounwind" or "align". Most take the value 0.
func (c Context) Attribute(name string, value uint64) Attribute {
	return Attribute{C.LLVMCreateEnumAttribute(c.c, attributeKind(name), C.uint64_t(value))}
}

// TextAttribute returns an attribute of the form "key"="value".
func (c Context) TextAttribute(key, value string) Attribute {
	k, keySize := cText(key)
	v, valueSize := cText(value)
	return Attribute{C.LLVMCreateStringAttribute(c.c, k, C.unsigned(keySize), v, C.unsigned(valueSize))}
}

// RangeAttribute says that an integer of at most 64 bits is at least low and less than high.
func (c Context) RangeAttribute(bits int, low, high uint64) Attribute {
	l, h := C.uint64_t(low), C.uint64_t(high)
	return Attribute{C.LLVMCreateConstantRangeAttribute(c.c, attributeKind("range"), C.unsigned(bits), &l, &h)}
}

// AddAttribute adds an attribute to a function or a call.
func (v Value) AddAttribute(at Position, a Attribute) {
	if v.IsFunction() {
		C.LLVMAddAttributeAtIndex(v.c, C.LLVMAttributeIndex(at), a.c)
	} else {
		C.LLVMAddCallSiteAttribute(v.c, C.LLVMAttributeIndex(at), a.c)
	}
}

// AddAttributes adds attributes that take no value to a function or a call.
func (v Value) AddAttributes(at Position, names ...string) {
	for _, name := range names {
		v.AddAttribute(at, v.Type().Context().Attribute(name, 0))
	}
}

// RemoveAttribute removes one of LLVM's own attributes from a function or a call.
func (v Value) RemoveAttribute(at Position, name string) {
	if v.IsFunction() {
		C.LLVMRemoveEnumAttributeAtIndex(v.c, C.LLVMAttributeIndex(at), attributeKind(name))
	} else {
		C.LLVMRemoveCallSiteEnumAttribute(v.c, C.LLVMAttributeIndex(at), attributeKind(name))
	}
}

// HasAttribute reports whether a function has one of LLVM's own attributes.
func (v Value) HasAttribute(at Position, name string) bool {
	return C.LLVMGetEnumAttributeAtIndex(v.c, C.LLVMAttributeIndex(at), attributeKind(name)) != nil
}

// ByValueType returns the type of a function's parameter that is passed as a pointer to a copy, or nil.
func (v Value) ByValueType(param int) Type {
	a := C.LLVMGetEnumAttributeAtIndex(v.c, C.LLVMAttributeIndex(OnParam(param)), attributeKind("byval"))
	if a == nil {
		return Type{}
	}
	return Type{C.LLVMGetTypeAttributeValue(a)}
}

// ParamAlignment returns the alignment that a function expects of a pointer, or zero.
func (v Value) ParamAlignment(param int) uint64 {
	a := C.LLVMGetEnumAttributeAtIndex(v.c, C.LLVMAttributeIndex(OnParam(param)), attributeKind("align"))
	if a == nil {
		return 0
	}
	return uint64(C.LLVMGetEnumAttributeValue(a))
}

// MakePure says that calls of a function touch no memory, return, and may be moved or removed.
func (v Value) MakePure() {
	v.AddAttributes(OnFunction, "memory", "nounwind", "willreturn", "speculatable", "nosync")
}
