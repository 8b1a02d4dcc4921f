package model

import (
	"fmt"
	"math"
	"strconv"
)

// Kind is a class of types.
type Kind int

// The kinds.
const (
	Statement Kind = iota
	Signed
	Unsigned
	Floating
	Record
	Pointer
)

// Type is a type of OpenCL C. A value takes a cell for each of its numbers. A cell holds an integer
// extended to 64 bits, or the bits of a float64.
type Type struct {
	Kind   Kind
	Bits   int
	Lanes  int
	name   string
	fields *[]Type
}

// The scalar types.
var (
	Void   = Type{}
	Char   = Type{Kind: Signed, Bits: 8, Lanes: 1}
	Short  = Type{Kind: Signed, Bits: 16, Lanes: 1}
	Int    = Type{Kind: Signed, Bits: 32, Lanes: 1}
	Long   = Type{Kind: Signed, Bits: 64, Lanes: 1}
	UChar  = Char.As(Unsigned)
	UShort = Short.As(Unsigned)
	UInt   = Int.As(Unsigned)
	ULong  = Long.As(Unsigned)
	Float  = Int.As(Floating)
	Double = Long.As(Floating)
)

// Struct returns a structure of numbers and vectors.
func Struct(name string, fields []Type) Type { return Type{Kind: Record, name: name, fields: &fields} }

// PointerInto returns the type of a pointer to an array's elements.
func PointerInto(o *Object) Type {
	qualifiers := string(o.Space)
	if o.ReadOnly {
		qualifiers += " const"
	}
	return Type{Kind: Pointer, Lanes: 1, name: fmt.Sprintf("%s %v *", qualifiers, o.Type)}
}

// As returns the type of the same size and another kind.
func (t Type) As(kind Kind) Type { return Type{Kind: kind, Bits: t.Bits, Lanes: t.Lanes} }

// By returns the type with another number of lanes.
func (t Type) By(lanes int) Type { return Type{Kind: t.Kind, Bits: t.Bits, Lanes: lanes} }

// IsNumber reports whether t is a scalar or a vector.
func (t Type) IsNumber() bool { return t.Bits > 0 }

// Fields returns the types of a structure's fields.
func (t Type) Fields() []Type {
	if t.fields == nil {
		return nil
	}
	return *t.fields
}

// Cells returns the number of cells that a value takes.
func (t Type) Cells() int {
	if t.fields == nil {
		return t.Lanes
	}
	return cellsOf(*t.fields)
}

func cellsOf(types []Type) (cells int) {
	for _, t := range types {
		cells += t.Cells()
	}
	return cells
}

func (t Type) String() string {
	if !t.IsNumber() {
		return t.name
	}
	name := [...]string{1: "char", 2: "short", 4: "int", 8: "long"}[t.Bits/8]
	switch t.Kind {
	case Unsigned:
		name = "u" + name
	case Floating:
		name = [...]string{4: "float", 8: "double"}[t.Bits/8]
	}
	if t.Lanes > 1 {
		name += strconv.Itoa(t.Lanes)
	}
	return name
}

// Wrap returns the integer of type t that has the low bits of v.
func (t Type) Wrap(v uint64) uint64 {
	unused := 64 - t.Bits
	if t.Kind == Signed {
		return uint64(int64(v<<unused) >> unused)
	}
	return v << unused >> unused
}

// Round returns the number of type t that is nearest to x.
func (t Type) Round(x float64) uint64 {
	require(!math.IsNaN(x), "a NaN, whose bits are not specified")
	if t.Bits == 32 {
		x = float64(float32(x))
	}
	return math.Float64bits(x)
}

// stored returns the bits that memory holds for a value.
func (t Type) stored(v uint64) uint64 {
	if t.Kind == Floating && t.Bits == 32 {
		return uint64(math.Float32bits(float32(math.Float64frombits(v))))
	}
	return v
}

func (t Type) less(a, b uint64) bool {
	switch t.Kind {
	case Signed:
		return int64(a) < int64(b)
	case Floating:
		return math.Float64frombits(a) < math.Float64frombits(b)
	}
	return a < b
}

// Slot is where a cell lies in memory.
type Slot struct {
	Type   Type
	Offset int
}

// Layout returns the slots of a value's cells, and its size in bytes.
func (t Type) Layout() (slots []Slot, size int) {
	if t.Kind != Record {
		for lane := range t.Lanes {
			slots = append(slots, Slot{t.By(1), lane * t.Bits / 8})
		}
		if t.Lanes == 3 {
			t.Lanes = 4
		}
		return slots, t.Lanes * t.Bits / 8
	}
	alignment := 1
	for _, field := range t.Fields() {
		inner, fieldSize := field.Layout()
		size, alignment = roundUp(size, fieldSize), max(alignment, fieldSize)
		for _, slot := range inner {
			slots = append(slots, Slot{slot.Type, size + slot.Offset})
		}
		size += fieldSize
	}
	return slots, roundUp(size, alignment)
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
