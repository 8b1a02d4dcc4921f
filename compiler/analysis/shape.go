package analysis

import (
	"fmt"

	"trefoil/compiler/legal"
)

const looseIsTruncated legal.Condition = "shapes/loose: a stride that is true in the low 32 bits has no others"

// Kind says how far a stride can be trusted.
type Kind uint8

// The kinds, from the most to the least that is known.
const (
	Exact   Kind = iota // in the value's own wrapping arithmetic
	Loose               // in the low 32 bits only, as after the extension of an index that may wrap
	Likely              // in most vectors, as after a clamp; code that relies on it must check
	Varying             // no stride
)

// Axis says how a value changes from each work-item to the next, in one direction.
type Axis struct {
	Kind   Kind
	Stride int64
}

// Irregular is the axis of which nothing is known.
var Irregular = Axis{Kind: Varying}

// Uniform reports whether the value does not change.
func (a Axis) Uniform() bool { return a == Axis{} }

// Shape describes a value in a block of work-items that run together: several vectors, called parts,
// of several lanes each. The zero Shape is that of a value that all of them share.
type Shape struct {
	Lanes, Parts Axis
	// Align is how many low bits are zero in the first lane of a part, if the lanes are not uniform.
	Align int
}

// Uniform reports whether all work-items of the block share the value.
func (s Shape) Uniform() bool { return s.Lanes.Uniform() && s.Parts.Uniform() }

func (a Axis) String() string {
	switch {
	case a.Uniform():
		return "uniform"
	case a.Kind == Varying:
		return "varying"
	}
	return fmt.Sprintf("%sstride %d", [...]string{"", "loose ", "likely "}[a.Kind], a.Stride)
}

// weakened returns the axis, trusted no further than kind.
func (a Axis) weakened(kind Kind) Axis {
	if kind == Varying {
		return Irregular
	}
	return Axis{max(a.Kind, kind), a.Stride}
}

func (a Axis) plus(b Axis) Axis {
	return Axis{Stride: a.Stride + b.Stride}.weakened(max(a.Kind, b.Kind))
}

func (a Axis) times(factor int64) Axis { return Axis{a.Kind, a.Stride * factor} }

// wrapped returns the axis of a value that has only so many bits.
func (a Axis) wrapped(bits int) Axis {
	if a.Kind == Loose && bits <= 32 {
		a.Kind = Exact
	}
	if bits > 64 && !a.Uniform() {
		return Irregular
	}
	if a.Kind == Loose && looseIsTruncated.Applies() {
		bits = 32
	}
	unused := max(64-bits, 0)
	return Axis{a.Kind, a.Stride << unused >> unused}
}

// either returns the axis of a value that is a in some blocks of work-items and b in others.
func (a Axis) either(b Axis) Axis {
	switch {
	case a.Stride == b.Stride:
		return a.weakened(b.Kind)
	case a.Stride == 0:
		return b.weakened(max(a.Kind, Likely))
	case b.Stride == 0:
		return a.weakened(max(b.Kind, Likely))
	}
	return Irregular
}

// mixed returns the axis of a value that is a in some work-items and b in their neighbours. A choice
// between a stride and a constant is usually a clamp, which leaves most vectors alone.
func (a Axis) mixed(b Axis) Axis {
	if both := a.either(b); both.Stride != 0 {
		return both.weakened(Likely)
	}
	return Irregular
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
