package model

import "math"

// ExactFunction is a math function whose result is exact or correctly rounded.
type ExactFunction struct {
	*Op
	// Operands has a letter for each: f for one of the result's type, i for an int with as many lanes.
	Operands string
	// Compute gives a number that Round takes to the result.
	Compute func(t Type, x [3]float64) float64
}

// ExactFunctions are those that may pass through a denormal on their way from normal operands to a normal result.
var ExactFunctions = []ExactFunction{
	exact("fmod($0, $1)", "ff", func(_ Type, x [3]float64) float64 { return math.Mod(x[0], x[1]) }),
	exact("remainder($0, $1)", "ff", func(_ Type, x [3]float64) float64 { return math.Remainder(x[0], x[1]) }),
	exact("fdim($0, $1)", "ff", func(_ Type, x [3]float64) float64 { return math.Dim(x[0], x[1]) }),
	exact("ldexp($0, $1)", "fi", func(_ Type, x [3]float64) float64 { return math.Ldexp(x[0], int(x[1])) }),
	exact("fma($0, $1, $2)", "fff", fusedMultiplyAdd),
}

func exact(format, operands string, compute func(Type, [3]float64) float64) ExactFunction {
	run := func(w *workItem, n *Node, lane int) uint64 {
		var x [3]float64
		for i, kid := range n.Kids {
			cell := w.eval(kid, lane)
			if x[i] = math.Float64frombits(cell); kid.Type.Kind == Signed {
				x[i] = float64(int64(cell))
			}
		}
		return n.Type.Round(compute(n.Type, x))
	}
	return ExactFunction{&Op{format: format, run: run}, operands, compute}
}

// fusedMultiplyAdd rounds a float's sum to odd, so that the second rounding gives what a single one would.
func fusedMultiplyAdd(t Type, x [3]float64) float64 {
	sum := math.FMA(x[0], x[1], x[2])
	if t.Bits == 64 || math.IsInf(sum, 0) || math.Float64bits(sum)&1 == 1 {
		return sum
	}
	product := x[0] * x[1] // exact, as it has 48 bits
	part := sum - product
	if lost := (product - (sum - part)) + (x[2] - part); lost != 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

// MaxExponent returns the exponent of a floating-point type's largest numbers. One less it is that of the smallest
// normal ones.
func (t Type) MaxExponent() int { return int(choose(t.Bits == 32, 127, 1023)) }

// MayBeFlushed reports whether x is a denormal, or the smallest normal number, to which one may have been rounded.
func (t Type) MayBeFlushed(x float64) bool {
	return x != 0 && math.Abs(x) <= math.Ldexp(1, 1-t.MaxExponent())
}

// refuseDenormal refuses a number that -cl-denorms-are-zero lets the runtime either keep or flush.
func (m *machine) refuseDenormal(t Type, x float64) {
	require(!m.flushes || !t.MayBeFlushed(x), "a denormal that may be flushed")
}
