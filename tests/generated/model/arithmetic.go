package model

import (
	"math"
	"math/bits"
)

type (
	integerFunc func(t Type, a, b uint64) uint64
	floatFunc   func(a, b float64) float64
)

// Both operands of these have the type of the result. C promotes narrow scalars, so an operator's scalar
// operands have at least 32 bits.
var (
	Add = operator("+", checked(func(_ Type, a, b uint64) uint64 { return a + b }),
		func(a, b float64) float64 { return a + b })
	Sub = operator("-", checked(func(_ Type, a, b uint64) uint64 { return a - b }),
		func(a, b float64) float64 { return a - b })
	Mul = operator("*", checked(func(_ Type, a, b uint64) uint64 { return a * b }),
		func(a, b float64) float64 { return a * b })
	Div = operator("/", quotient, func(a, b float64) float64 { return a / b })
	Rem = operator("%", func(t Type, a, b uint64) uint64 { return a - quotient(t, a, b)*b }, nil)
	And = operator("&", func(_ Type, a, b uint64) uint64 { return a & b }, nil)
	Or  = operator("|", func(_ Type, a, b uint64) uint64 { return a | b }, nil)
	Xor = operator("^", func(_ Type, a, b uint64) uint64 { return a ^ b }, nil)
	Shl = operator("<<", checked(func(t Type, a, b uint64) uint64 { return a << (b % uint64(t.Bits)) }), nil)
	Shr = operator(">>", shiftRight, nil)

	Min = function("min($0, $1)", func(t Type, a, b uint64) uint64 { return choose(t.less(a, b), a, b) }, nil)
	Max = function("max($0, $1)", func(t Type, a, b uint64) uint64 { return choose(t.less(a, b), b, a) }, nil)

	// These are for unsigned types.
	Rotate   = function("rotate($0, $1)", rotate, nil)
	MulHi    = function("mul_hi($0, $1)", mulHi, nil)
	AddSat   = function("add_sat($0, $1)", func(t Type, a, b uint64) uint64 { return a + min(b, t.Wrap(^a)) }, nil)
	SubSat   = function("sub_sat($0, $1)", func(_ Type, a, b uint64) uint64 { return a - min(a, b) }, nil)
	Popcount = function("popcount($0)", func(_ Type, a, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }, nil)
	Clz      = function("clz($0)", func(t Type, a, _ uint64) uint64 { return uint64(t.Bits - bits.Len64(a)) }, nil)

	Fabs     = function("fabs($0)", nil, func(a, _ float64) float64 { return math.Abs(a) })
	Floor    = function("floor($0)", nil, func(a, _ float64) float64 { return math.Floor(a) })
	Root     = function("sqrt(fabs($0))", nil, func(a, _ float64) float64 { return math.Sqrt(math.Abs(a)) })
	CopySign = function("copysign($0, $1)", nil, math.Copysign)
)

// A comparison of scalars is an int, and one of vectors is a signed vector of their size.
var (
	Less         = comparison("<", func(below, _ bool) bool { return below })
	Greater      = comparison(">", func(_, above bool) bool { return above })
	LessEqual    = comparison("<=", func(_, above bool) bool { return !above })
	GreaterEqual = comparison(">=", func(below, _ bool) bool { return !below })
	Equal        = comparison("==", func(below, above bool) bool { return below == above })
	NotEqual     = comparison("!=", func(below, above bool) bool { return below != above })
)

// These take scalar conditions, and leave an operand alone if they do not need it.
var (
	Both = &Op{format: "$0 && $1", infix: true, run: func(w *workItem, n *Node, _ int) uint64 {
		return choose(w.holds(n.Kids[0]) && w.holds(n.Kids[1]), 1, 0)
	}}
	Either = &Op{format: "$0 || $1", infix: true, run: func(w *workItem, n *Node, _ int) uint64 {
		return choose(w.holds(n.Kids[0]) || w.holds(n.Kids[1]), 1, 0)
	}}
	Conditional = &Op{print: printConditional, infix: true, run: func(w *workItem, n *Node, lane int) uint64 {
		return w.eval(n.Kids[choose(w.holds(n.Kids[0]), 1, 2)], lane)
	}}
)

// printConditional undoes the promotion of narrow scalars, which would make a call of min ambiguous.
func printConditional(p *printer, n *Node) string {
	if n.Type.Lanes == 1 && n.Type.IsNumber() && n.Type.Bits < 32 {
		return p.expand("($T)($0 ? $1 : $2)", n)
	}
	return p.expand("$0 ? $1 : $2", n)
}

func choose(condition bool, a, b uint64) uint64 {
	if condition {
		return a
	}
	return b
}

func function(format string, integer integerFunc, float floatFunc) *Op {
	return &Op{format: format, integer: integer, run: func(w *workItem, n *Node, lane int) uint64 {
		a, b := w.eval(n.Kids[0], lane), uint64(0)
		if len(n.Kids) > 1 {
			b = w.eval(n.Kids[1], lane)
		}
		if n.Type.Kind == Floating {
			return n.Type.Round(float(math.Float64frombits(a), math.Float64frombits(b)))
		}
		return n.Type.Wrap(integer(n.Type, a, b))
	}}
}

func operator(symbol string, integer integerFunc, float floatFunc) *Op {
	op := function("$0 "+symbol+" $1", integer, float)
	op.infix, op.symbol = true, symbol
	return op
}

// checked refuses signed overflow. Operands of 32 bits cannot overflow the 64 in which it looks for that.
func checked(f integerFunc) integerFunc {
	return func(t Type, a, b uint64) uint64 {
		result := f(t, a, b)
		require(t.Kind != Signed || Int.Wrap(a) == a && Int.Wrap(b) == b && t.Wrap(result) == result, "signed overflow")
		return result
	}
}

func quotient(t Type, a, b uint64) uint64 {
	require(b != 0, "division by zero")
	if t.Kind == Unsigned {
		return a / b
	}
	require(int64(b) != -1 || a != t.Wrap(1<<(t.Bits-1)), "signed overflow")
	return uint64(int64(a) / int64(b))
}

func shiftRight(t Type, a, b uint64) uint64 {
	b %= uint64(t.Bits)
	return choose(t.Kind == Signed, uint64(int64(a)>>b), a>>b)
}

func rotate(t Type, a, b uint64) uint64 {
	b %= uint64(t.Bits)
	return a<<b | a>>(uint64(t.Bits)-b)
}

func mulHi(t Type, a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high | low>>t.Bits
}

func comparison(symbol string, holds func(below, above bool) bool) *Op {
	return &Op{format: "$0 " + symbol + " $1", infix: true, run: func(w *workItem, n *Node, lane int) uint64 {
		t, a, b := n.Kids[0].Type, w.eval(n.Kids[0], lane), w.eval(n.Kids[1], lane)
		return choose(holds(t.less(a, b), t.less(b, a)), choose(t.Lanes > 1, math.MaxUint64, 1), 0)
	}}
}
