package model

import (
	"math"
	"slices"
)

// OpenCL leaves some results of these open. The model gives those that Trefoil has chosen.
var (
	// Casts take a floating-point number to an integer, which saturates. Only the first takes vectors.
	Casts = []*Op{convert, cast}
	// CastOfBits casts the float that has the bits of a uint. A NaN gives zero.
	CastOfBits = &Op{format: "($T)as_float($0)", infix: true, run: func(w *workItem, n *Node, _ int) uint64 {
		x := float64(math.Float32frombits(uint32(w.eval(n.Kids[0], 0))))
		w.refuseDenormal(Float, x)
		return truncate(n.Type, x)
	}}
	// TotalDiv and TotalRem take any integers. Where there is no quotient, the remainder is zero.
	TotalDiv = total(Div, func(t Type, a, b uint64) uint64 { return choose(t.Kind == Signed && b == 0, 0, a) })
	TotalRem = total(Rem, func(Type, uint64, uint64) uint64 { return 0 })
	// AsFour takes a vector of three for one of four, whose last lane is zero.
	AsFour = &Op{format: "as_$T($0)", run: func(w *workItem, n *Node, lane int) uint64 {
		if lane == 3 {
			return 0
		}
		return w.eval(n.Kids[0], lane)
	}}
)

func total(partial *Op, otherwise integerFunc) *Op {
	return &Op{format: partial.format, infix: true, run: func(w *workItem, n *Node, lane int) uint64 {
		t, a, b := n.Type, w.eval(n.Kids[0], lane), w.eval(n.Kids[1], lane)
		if overflows := t.Kind == Signed && int64(b) == -1 && a == t.Wrap(1<<(t.Bits-1)); b != 0 && !overflows {
			return t.Wrap(partial.integer(t, a, b))
		}
		require(!n.mayBeFolded(), "a division by zero that Clang folds")
		return otherwise(t, a, b)
	}}
}

// mayBeFolded reports whether Clang might take an expression for a constant.
func (n *Node) mayBeFolded() bool {
	switch {
	case n.Op.locate != nil:
		return n.root().Space == Constant
	case len(n.Kids) == 0:
		return n.Op == literal || n.isMacro()
	case n.Op == Conditional || n.Op == Both || n.Op == Either:
		return slices.ContainsFunc(n.Kids, (*Node).mayBeFolded)
	}
	return !slices.ContainsFunc(n.Kids, func(kid *Node) bool { return !kid.mayBeFolded() })
}
