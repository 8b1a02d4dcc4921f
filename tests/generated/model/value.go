package model

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The operations that make, convert and rearrange values.
var (
	literal = &Op{print: printLiteral, run: func(_ *workItem, n *Node, _ int) uint64 { return n.Value }}
	cast    = &Op{format: "($T)$0", infix: true, run: runConversion}
	convert = &Op{format: "convert_$T($0)", run: runConversion}
	// A number too large for an integer has a specified result only with saturation.
	saturate = &Op{format: "convert_${T}_sat($0)", run: runConversion}

	// Bits gives the bits of a floating-point number, as an unsigned one.
	Bits = &Op{format: "as_$T($0)", run: func(w *workItem, n *Node, lane int) uint64 {
		return n.Kids[0].Type.stored(w.eval(n.Kids[0], lane))
	}}
	// Vector takes a scalar for each lane, or one for all.
	Vector = &Op{print: printVector, run: func(w *workItem, n *Node, lane int) uint64 {
		return w.eval(n.Kids[lane%len(n.Kids)], 0)
	}}
	// Swizzle picks lanes of its operand. Each takes four bits of its value, from the lowest up.
	Swizzle = &Op{print: printSwizzle, run: func(w *workItem, n *Node, lane int) uint64 {
		return w.eval(n.Kids[0], nibble(n.Value, lane))
	}}
)

// Number returns a constant that has the value of an integer in each lane, wrapped or rounded to the type.
func Number[N int | uint64](t Type, value N) *Node {
	if t.Kind == Floating {
		return Literal(t, t.Round(float64(value)))
	}
	return Literal(t, t.Wrap(uint64(value)))
}

// Literal returns a constant that has a cell's value in each lane.
func Literal(t Type, cell uint64) *Node { return literal.New(t).With(cell) }

// To converts n to a type with as many lanes.
func (n *Node) To(t Type) *Node {
	switch {
	case n.Type == t:
		return n
	case n.Type.Kind == Floating && t.Kind != Floating:
		return saturate.New(t, n)
	case t.Lanes > 1:
		return convert.New(t, n)
	}
	return cast.New(t, n)
}

func runConversion(w *workItem, n *Node, lane int) uint64 {
	from, to, v := n.Kids[0].Type, n.Type, w.eval(n.Kids[0], lane)
	switch {
	case from.Kind == Floating && to.Kind == Floating:
		return to.Round(math.Float64frombits(v))
	case from.Kind == Floating:
		return truncate(to, math.Float64frombits(v))
	case to.Kind == Floating && from.Kind == Signed:
		return roundInteger(to, int64(v))
	case to.Kind == Floating:
		return roundInteger(to, v)
	}
	return to.Wrap(v)
}

// roundInteger rounds once: a way to float through double would round twice.
func roundInteger[N int64 | uint64](t Type, v N) uint64 {
	if t.Bits == 32 {
		return t.Round(float64(float32(v)))
	}
	return t.Round(float64(v))
}

func truncate(t Type, x float64) uint64 {
	if math.IsNaN(x) {
		return 0
	}
	digits, lowest := t.Bits, 0.0
	if t.Kind == Signed {
		digits--
		lowest = -math.Ldexp(1, digits)
	}
	if x >= math.Ldexp(1, digits) {
		return 1<<digits - 1
	}
	return choose(x < 0, uint64(int64(max(x, lowest))), uint64(x))
}

func printLiteral(_ *printer, n *Node) string {
	t := n.Type.By(1)
	text := fmt.Sprint(n.Value) + map[Type]string{UInt: "u", Long: "l", ULong: "ul"}[t]
	switch {
	case t.Kind == Floating:
		text = strconv.FormatFloat(math.Float64frombits(n.Value), 'x', -1, 64) + map[Type]string{Float: "f"}[t]
	case t.Kind == Signed && int64(n.Value) < 0:
		text = fmt.Sprintf("(%v)%#x", t, t.As(Unsigned).Wrap(n.Value))
	case t.Bits < 32:
		text = fmt.Sprintf("(%v)%s", t, text)
	}
	if n.Type.Lanes > 1 {
		return fmt.Sprintf("((%v)(%s))", n.Type, text)
	}
	return text
}

func printVector(p *printer, n *Node) string {
	var lanes []string
	for _, kid := range n.Kids {
		lanes = append(lanes, p.print(kid))
	}
	return fmt.Sprintf("((%v)(%s))", n.Type, strings.Join(lanes, ", "))
}

func printSwizzle(p *printer, n *Node) string {
	return "(" + p.print(n.Kids[0]) + ")." + numericSelector(n)
}
