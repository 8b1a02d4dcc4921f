// Package shape finds how values and branches differ between the work-items of a tile: strides, divergence, the
// predicates that would make more of them uniform, and the order in which a vector visits blocks. It changes no IR.
//
// It may import compiler/analysis, compiler/legal, compiler/llvm and compiler/cpu/target.
package shape

import (
	"fmt"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const mod32IsTruncated legal.Condition = "shapes/mod32: a stride modulo 2^32 has only 32 bits"

// Kind says how far a stride can be trusted.
type Kind uint8

// The kinds, from the most to the least that is known.
const (
	Affine      Kind = iota // in the value's own wrapping arithmetic
	AffineMod32             // in the low 32 bits only, as after the extension of an index that may wrap
	Speculated              // in most vectors, as after a clamp; code that relies on it must check
	Varying                 // no stride
)

// Axis says how a value changes from each work-item to the next, in one direction.
type Axis struct {
	Kind   Kind
	Stride int64
}

// NoStride is the axis of which nothing is known.
var NoStride = Axis{Kind: Varying}

// Uniform reports whether the value does not change.
func (a Axis) Uniform() bool { return a == Axis{} }

// Shape describes a value in a tile: UF vectors, called parts, of VF lanes each. The zero Shape is that of a value that
// is uniform in the tile.
type Shape struct {
	Lanes, Parts Axis
	// Align is how many low bits are zero in the first lane of a part, if the lanes are not uniform.
	Align int
}

// Uniform reports whether all work-items of the tile share the value.
func (s Shape) Uniform() bool { return s.Lanes.Uniform() && s.Parts.Uniform() }

// HasFirst reports whether vector code has the value as the scalar of its first lane.
func (s Shape) HasFirst() bool { return s.Lanes.Kind <= AffineMod32 }

// HasVector reports whether vector code may need the value as a vector that does not follow from its first lane.
func (s Shape) HasVector() bool { return s.Lanes.Kind >= AffineMod32 }

// PartsAreInferred reports whether the other parts of a value follow from the first by a stride. The lanes of the first
// may be inactive.
func (s Shape) PartsAreInferred() bool { return s.Parts.Kind <= AffineMod32 && !s.Parts.Uniform() }

func (a Axis) String() string {
	switch {
	case a.Uniform():
		return "uniform"
	case a.Kind == Varying:
		return "varying"
	}
	return fmt.Sprintf([...]string{"stride %d", "stride %d mod 2^32", "speculated stride %d"}[a.Kind], a.Stride)
}

func (a Axis) distance() int64 { return max(a.Stride, -a.Stride) }

// weakened returns the axis, trusted no further than kind.
func (a Axis) weakened(kind Kind) Axis {
	if kind == Varying {
		return NoStride
	}
	return Axis{max(a.Kind, kind), a.Stride}
}

func (a Axis) plus(b Axis) Axis {
	return Axis{Stride: a.Stride + b.Stride}.weakened(max(a.Kind, b.Kind))
}

func (a Axis) times(factor int64) Axis { return Axis{a.Kind, a.Stride * factor} }

// wrapped returns the axis of a value that has only so many bits.
func (a Axis) wrapped(bits int) Axis {
	if a.Kind == AffineMod32 && bits <= 32 {
		a.Kind = Affine
	}
	if bits > 64 && !a.Uniform() {
		return NoStride
	}
	if a.Kind == AffineMod32 && mod32IsTruncated.Applies() {
		bits = 32
	}
	return Axis{a.Kind, analysis.Wrap(a.Stride, bits)}
}

// either returns the axis of a value that is a in some tiles and b in others.
func (a Axis) either(b Axis) Axis {
	switch {
	case a.Stride == b.Stride:
		return a.weakened(b.Kind)
	case a.Stride == 0:
		return b.weakened(max(a.Kind, Speculated))
	case b.Stride == 0:
		return a.weakened(max(b.Kind, Speculated))
	}
	return NoStride
}

func (s Shape) either(other Shape) Shape {
	return Shape{s.Lanes.either(other.Lanes), s.Parts.either(other.Parts), min(s.Align, other.Align)}
}

// mixed returns the axis of a value that is a in some work-items and b in their neighbours. A choice
// between a stride and a constant is usually a clamp, which leaves most vectors alone.
func (a Axis) mixed(b Axis) Axis {
	if both := a.either(b); both.Stride != 0 {
		return both.weakened(Speculated)
	}
	return NoStride
}

// Axes is a set of the two axes.
type Axes uint8

// The members of Axes.
const (
	AcrossLanes Axes = 1 << iota
	AcrossParts
)

func (s Shape) axis(which Axes) Axis {
	if which == AcrossLanes {
		return s.Lanes
	}
	return s.Parts
}

// DiffersOn returns the axes along which the value is not uniform.
func (s Shape) DiffersOn() (axes Axes) {
	if !s.Lanes.Uniform() {
		axes |= AcrossLanes
	}
	if !s.Parts.Uniform() {
		axes |= AcrossParts
	}
	return axes
}

// IsScattered reports whether an instruction is a plain access whose lanes are not next to each other.
func IsScattered(s *Shapes, inst llvm.Value) bool {
	if !analysis.IsPlain(inst) || s.IsOnStack(analysis.Address(inst)) {
		return false
	}
	t := analysis.AccessedType(inst)
	size, lanes := int64(t.Elem().Bits()/8), s.Of(analysis.Address(inst)).Lanes
	holdsNumbers := !t.IsArray() && !t.Elem().IsPtr() && analysis.IsPlainScalar(t.Elem())
	return holdsNumbers && (lanes.Kind == Varying || lanes.distance() > size*int64(t.Len()))
}

// HasScatteredAccess reports whether there is anything for the coalescing of accesses to do.
func HasScatteredAccess(s *Shapes) bool {
	return len(s.Find(func(inst llvm.Value) bool { return IsScattered(s, inst) })) > 0
}

const selectIsAligned legal.Condition = "select/alignment: the access is to one whole element"

// SelectLength returns the length of the private array that an access indexes, if the lanes disagree on the
// index and it is faster to select among all elements than to gather or scatter. Otherwise it returns zero.
func (s *Shapes) SelectLength(access llvm.Value) int {
	if s.VF == 1 || !analysis.IsPlain(access) || s.Of(analysis.Address(access)).Lanes.Uniform() {
		return 0
	}
	array, t := analysis.Address(access), analysis.AccessedType(access)
	for array.Opcode() == llvm.GEP || array.Opcode() == llvm.AddrSpaceCast {
		array = array.Operand(0)
	}
	if array.Opcode() != llvm.Alloca || !array.AllocatedType().IsArray() || !t.IsInt() && !t.IsFloat() {
		return 0
	}
	element := array.AllocatedType()
	for element.IsArray() {
		element = element.Elem()
	}
	size := s.module.SizeOf(t)
	length := s.module.SizeOf(array.AllocatedType()) / size
	isElement := element == t && t.Bits() == 8*int(size) && selectIsAligned.Holds(access.Alignment() >= size)
	if !isElement || length*max(size, 4) > s.Thresholds.SelectBytesPerLane*uint64(s.VF) {
		return 0
	}
	return int(length)
}
