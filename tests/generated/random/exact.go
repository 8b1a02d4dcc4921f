package random

import (
	"math"

	m "trefoil/tests/generated/model"
)

// extremeMath calls an exact function on numbers near the ends of the range, and has the program flush denormals.
func (g *generator) extremeMath(s scope) *m.Node {
	g.flushes = true
	f, t := pick(g, m.ExactFunctions...), pick(g, m.Float, m.Float, m.Double).By(pick(g, 1, 1, 1, 2, 3, 4))
	if g.oneIn(3) { // the remainders have the most intermediate results
		f = pick(g, m.ExactFunctions[:2]...)
	}
	const length = 48
	at := g.variable("at", m.Int)
	var inputs []*m.Object
	var operands []*m.Node
	for _, kind := range f.Operands {
		in := g.sized(map[rune]m.Type{'f': t, 'i': m.Int.By(t.Lanes)}[kind], bounded{limit: length - 1})
		inputs, operands = append(inputs, in), append(operands, in.At(at))
	}
	for cell := range length * t.Lanes {
		x := g.normalCase(f, t)
		for i, in := range inputs {
			if in.Data[cell] = math.Float64bits(x[i]); in.Type.Kind == m.Signed {
				in.Data[cell] = uint64(int64(x[i]))
			}
		}
	}
	index := pick(g, m.Rem.Of(g.item.node.To(m.Int), m.Number(m.Int, length)), g.index(length, s.any(0)).To(m.Int))
	result := g.buffer("exact", t, g.item.limit+1).At(g.item.node)
	return m.Block.Do(m.Assign.Do(at, index), m.Assign.Do(result, f.New(t, operands...)),
		g.accumulateScalar(m.Bits.New(t.By(1).As(m.Unsigned), g.scalarOf(result))))
}

// normalCase returns normal operands for which a function has a normal result.
func (g *generator) normalCase(f m.ExactFunction, t m.Type) (x [3]float64) {
	for {
		for i, kind := range f.Operands {
			if x[i] = g.extreme(t); kind == 'i' {
				x[i] = float64(math.Ilogb(x[i]) - math.Ilogb(x[0]))
			}
		}
		result := math.Float64frombits(t.Round(f.Compute(t, x)))
		if result != 0 && !math.IsInf(result, 0) && !t.MayBeFlushed(result) {
			return x
		}
	}
}

// extreme returns a normal number: mostly one whose last bits are worth less than the smallest, or a huge one.
func (g *generator) extreme(t m.Type) float64 {
	margin, top := g.between(1, pick(g, 4, t.Bits)), t.MaxExponent()
	exponent := pick(g, 1-top+margin, 1-top+margin, top-margin, g.between(-3, 3))
	return math.Float64frombits(t.Round(math.Ldexp(pick(g, 1.0, -1)*(1+g.Float64()), exponent)))
}
