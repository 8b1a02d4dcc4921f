package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// A dag is random straight-line code, with an interpreter. Its first nodes are the inputs.
type dag struct {
	t      *rapid.T
	nodes  []*node
	inputs int
	code   strings.Builder
}

// A node is an input, a constant or an instruction.
type node struct {
	name    string
	bits    int // or pointer
	value   int64
	compute func() int64 // or nil
}

const pointer = 0

func (n *node) width() int {
	if n.bits == pointer {
		return 64
	}
	return n.bits
}

func (n *node) typeName() string {
	if n.bits == pointer {
		return "ptr"
	}
	return fmt.Sprint("i", n.bits)
}

func (n *node) String() string { return n.typeName() + " " + n.name }

func (n *node) set(value int64) { n.value = signed(value, n.width()) }

// signed does not use analysis.Wrap, which is under test.
func signed(n int64, bits int) int64 {
	sign := int64(1) << (bits - 1)
	return (n&(2*sign-1) ^ sign) - sign
}

var boundaries = []int64{
	1, 0, -1, 2, 3, -2, 127, 128, 255, 256, 1<<15 - 1, 1 << 15, 1<<16 - 1, 1 << 16,
	1<<31 - 1, 1 << 31, 1<<32 - 1, 1 << 32, 1<<32 + 1, math.MaxInt64, math.MinInt64,
}

func newDAG(t *rapid.T, inputs ...int) *dag {
	d := &dag{t: t, inputs: len(inputs)}
	for i, bits := range inputs {
		d.nodes = append(d.nodes, &node{name: fmt.Sprintf("%%v%d", i), bits: bits})
	}
	return d
}

func (d *dag) emit(bits int, compute func() int64, format string, args ...any) *node {
	n := &node{name: fmt.Sprintf("%%v%d", len(d.nodes)), bits: bits, compute: compute}
	d.nodes = append(d.nodes, n)
	fmt.Fprintf(&d.code, "  %s = %s\n", n.name, fmt.Sprintf(format, args...))
	return n
}

func constant(bits int, value int64) *node {
	return &node{name: fmt.Sprint(signed(value, bits)), bits: bits, value: signed(value, bits)}
}

func (d *dag) drawConstant(bits int) *node {
	return constant(bits, rapid.OneOf(rapid.SampledFrom(boundaries), rapid.Int64()).Draw(d.t, "constant"))
}

// drawNode prefers the latest nodes, so that expressions get deep. It returns nil if none suits.
func (d *dag) drawNode(suits func(*node) bool) *node {
	found := slices.DeleteFunc(slices.Clone(d.nodes), func(n *node) bool { return !suits(n) })
	if len(found) == 0 {
		return nil
	}
	return found[len(found)-1-rapid.IntRange(0, len(found)-1).Draw(d.t, "age")]
}

func (d *dag) drawInteger() *node { return d.drawNode(func(n *node) bool { return n.bits != pointer }) }

func (d *dag) drawOperand(bits int) *node {
	if rapid.Bool().Draw(d.t, "constant") {
		return d.drawConstant(bits)
	}
	return d.drawNode(func(n *node) bool { return n.bits == bits })
}

var binaries = map[string]func(x, y int64) int64{
	"add": func(x, y int64) int64 { return x + y }, "sub": func(x, y int64) int64 { return x - y },
	"mul": func(x, y int64) int64 { return x * y }, "shl": func(x, y int64) int64 { return x << y },
	"and": func(x, y int64) int64 { return x & y }, "xor": func(x, y int64) int64 { return x ^ y },
	"or": func(x, y int64) int64 { return x | y }, "or disjoint": func(x, y int64) int64 { return x | y },
}

func (d *dag) binary(op string, x, y *node) *node {
	compute := binaries[op]
	return d.emit(x.bits, func() int64 { return compute(x.value, y.value) }, "%s %v, %s", op, x, y.name)
}

var (
	linearOps = []string{"add", "sub", "scale", "shl"}
	allOps    = []string{"cast", "add", "gep", "scale", "cast", "sub", "shl", "disjoint", "and", "mul", "xor", "or"}
)

// grow adds some operations, none of which can give poison.
func (d *dag) grow(ops []string, most int) {
	for range rapid.IntRange(1, most).Draw(d.t, "operations") {
		op, x := rapid.SampledFrom(ops).Draw(d.t, "op"), d.drawInteger()
		switch op {
		case "cast":
			d.cast(x)
		case "gep":
			d.gep(x)
		case "scale":
			d.binary("mul", x, d.drawConstant(x.bits))
		case "shl", "disjoint":
			count := rapid.Int64Range(0, int64(x.bits)-1).Draw(d.t, "count")
			low := d.drawOperand(x.bits)
			if high := d.binary("shl", x, constant(x.bits, count)); op == "disjoint" {
				d.binary("or disjoint", high, d.binary("and", low, constant(x.bits, 1<<count-1)))
			}
		default:
			operands := rapid.Permutation([]*node{x, d.drawOperand(x.bits)}).Draw(d.t, "order")
			d.binary(op, operands[0], operands[1])
		}
	}
}

func (d *dag) cast(x *node) {
	others := slices.DeleteFunc([]int{64, 32, 16, 8}, func(bits int) bool { return bits == x.bits })
	op, bits, mask := "trunc", rapid.SampledFrom(others).Draw(d.t, "bits"), int64(-1)
	if bits > x.bits {
		op = rapid.SampledFrom([]string{"zext", "sext"}).Draw(d.t, "extension")
	}
	if op == "zext" {
		mask = 1<<x.bits - 1
	}
	d.emit(bits, func() int64 { return x.value & mask }, "%s %v to i%d", op, x, bits)
}

// layouts holds GEPs of a base and two indices, with the bytes of each index and of the fields between them.
var layouts = []struct {
	format               string
	first, second, field int64
}{
	{"i32, %[1]v, %[2]v", 4, 0, 0},
	{"[3 x i16], %v, %v, %v", 6, 2, 0},
	{"{ i8, [5 x i64] }, %v, %v, i32 1, %v", 48, 8, 8},
	{"[2 x { i8, i16, i32 }], %v, %v, %v, i32 2", 16, 8, 4},
}

func (d *dag) gep(x *node) {
	base := d.drawNode(func(n *node) bool { return n.bits == pointer })
	y, l := d.drawOperand(d.drawInteger().bits), rapid.SampledFrom(layouts).Draw(d.t, "layout")
	compute := func() int64 { return base.value + x.value*l.first + y.value*l.second + l.field }
	d.emit(pointer, compute, "getelementptr "+l.format, base, x, y)
}

// params spells the first so many nodes as parameters.
func (d *dag) params(count int) string {
	var list []string
	for _, n := range d.nodes[:count] {
		list = append(list, n.String())
	}
	return strings.Join(list, ", ")
}

// drawInputs returns a function that gives each input a small value, one near a boundary, or any.
func (d *dag) drawInputs() func() {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(d.t, "seed"), 0))
	return func() {
		for _, n := range d.nodes[:d.inputs] {
			near := boundaries[random.IntN(len(boundaries))] + random.Int64N(5) - 2
			n.set([]int64{random.Int64N(8), near, int64(random.Uint64())}[random.IntN(3)])
		}
	}
}

func (d *dag) run() {
	for _, n := range d.nodes[d.inputs:] {
		n.set(n.compute())
	}
}

func (d *dag) String() string {
	text := d.code.String()
	for _, n := range d.nodes[:d.inputs] {
		text += fmt.Sprintf("  %v is %d\n", n, n.value)
	}
	return text
}

// A parsedDAG knows the node of each value in the IR.
type parsedDAG struct {
	*analysis.Graph
	valueOf map[*node]llvm.Value
	nodeOf  map[llvm.Value]*node
}

func (d *dag) parse(params int, body string) parsedDAG {
	p := parsedDAG{parse(d.t, d.params(params), body), map[*node]llvm.Value{}, map[llvm.Value]*node{}}
	for _, n := range d.nodes {
		v := named(p.Graph, n.name[1:])
		p.valueOf[n], p.nodeOf[v] = v, n
	}
	return p
}

// A form is an AffineExpr over nodes.
type form struct {
	constant int64
	nodes    []*node
	factors  []int64
}

func (p parsedDAG) form(e analysis.AffineExpr) form {
	f := form{constant: e.Constant}
	for _, term := range e.Terms {
		f.nodes, f.factors = append(f.nodes, p.nodeOf[term.Value]), append(f.factors, term.Factor)
	}
	return f
}

func (f form) String() string { return fmt.Sprintf("%d + %v * %v", f.constant, f.factors, f.nodes) }

// sum returns the form's value modulo 2^64.
func (f form) sum() int64 {
	sum := f.constant
	for i, n := range f.nodes {
		sum += f.factors[i] * n.value
	}
	return sum
}

// fits reports whether the sum, without wrapping, lies from 0 up to 2^(bits-1). Floats show whether it has wrapped.
func (f form) fits(bits int) bool {
	rough := float64(f.constant)
	for i, n := range f.nodes {
		rough += float64(f.factors[i]) * float64(n.value)
	}
	return math.Abs(rough) < 1<<62 && uint64(f.sum()) < 1<<(bits-1)
}
