package model

import (
	"fmt"
	"math"
)

// What programs bring along from C. These take and give a float.
var (
	// LongProduct multiplies by a long double, its value plus a half. With a small value, that is exact in a double.
	LongProduct = &Op{format: "(float)(($0) * $V.5L)", run: func(w *workItem, n *Node, _ int) uint64 {
		return Float.Round(math.Float64frombits(w.eval(n.Kids[0], 0)) * (float64(n.Value) + 0.5))
	}}
	// OwnFunctions are defined by the program, with names from C's library and other meanings.
	OwnFunctions = []*Op{own("fmodf"), own("fmaxf"), own("copysignf"), own("powf")}
)

func own(name string) *Op {
	op := function(name+"($0, $1)", nil, func(a, b float64) float64 { return math.Floor(a) - b })
	op.print = func(p *printer, n *Node) string {
		if !p.own[name] {
			p.own[name] = true
			fmt.Fprintf(&p.definitions, "\nfloat %s(float a, float b) {\nreturn floor(a) - b;\n}\n", name)
		}
		return p.expand(op.format, n)
	}
	return op
}

// Overloads are built-in functions that the program overloads for a structure. Each takes and gives an int.
var Overloads = []*Op{overload("clamp"), overload("min"), overload("popcount"), overload("fabs")}

var boxed = Struct("Boxed", []Type{Int})

func overload(name string) *Op {
	op := function(name+"((Boxed){$0})", func(_ Type, a, _ uint64) uint64 { return ^a }, nil)
	op.print = func(p *printer, n *Node) string {
		if !p.own[name] {
			p.own[name] = true
			p.define(boxed)
			head := "__attribute__((overloadable)) int " + name
			p.definitions.WriteString(definition(head, []string{"Boxed b"}, "return ~b.f0;\n"))
		}
		return p.expand(op.format, n)
	}
	return op
}
