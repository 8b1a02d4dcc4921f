package random

import (
	"math"

	m "trefoil/tests/generated/model"
)

// unspecified returns a scalar that OpenCL may leave open, and Trefoil does not. Often it is made of arguments and
// constants alone, which specialization folds.
func (g *generator) unspecified(n need) *m.Node {
	source := func(t m.Type) *m.Node {
		switch kind := g.IntN(3); {
		case kind == 0:
			return g.argument("edge", t, func(m.Launch) uint64 { return g.edge(t) })
		case kind == 1 && n.depth >= 0:
			return g.leaf(n.deeper()).To(t)
		}
		return g.term(t, n).node
	}
	t := pick(g, m.Char, m.UChar, m.Short, m.UShort, m.Int, m.Int, m.UInt, m.UInt, m.Long, m.ULong)
	switch g.IntN(8) {
	case 0:
		special := pick(g, math.NaN(), math.Inf(1), math.Inf(-1), 3e9, -1.5)
		bits := m.Number(m.UInt, uint64(math.Float32bits(float32(special))))
		return m.CastOfBits.New(t, pick(g, bits, m.Xor.Of(bits, source(m.UInt))))
	case 1:
		three := m.Vector.New(t.By(3), source(t), source(t), g.constant(t))
		return m.Swizzle.New(t, m.AsFour.New(t.By(4), three)).With(pick[uint64](g, 3, 3, 1))
	case 2, 3, 4:
		return g.totalDivision(promoted(t), source)
	}
	from := pick(g, m.Float, m.Float, m.Double)
	x := m.Literal(from, from.Round(pick(g, 1e7, -1e7, 300, -1, 5e9, 1e19, -3e18)))
	if !g.oneIn(5) {
		x = m.Mul.Of(source(m.Int).To(from), x)
	}
	if g.oneIn(4) {
		lanes := pick(g, 2, 4)
		return m.Swizzle.New(t, m.Casts[0].New(t.By(lanes), spread(x, from.By(lanes)))).With(1)
	}
	return pick(g, m.Casts...).New(t, x)
}

// edge returns an integer that is an edge case of a division or a conversion.
func (g *generator) edge(t m.Type) uint64 {
	return t.Wrap(pick(g, 0, 0, math.MaxUint64, 1<<(t.Bits-1), 1000, g.Uint64()))
}

func (g *generator) totalDivision(t m.Type, source func(m.Type) *m.Node) *m.Node {
	a, b := source(t), source(t)
	switch g.IntN(5) {
	case 0:
		b = m.Number(t, pick(g, 0, -1))
	case 1:
		a, b = m.Literal(t, t.Wrap(1<<(t.Bits-1))), m.Sub.Of(m.And.Of(b, m.Number(t, 1)), m.Number(t, 1))
	case 2:
		b = m.And.Of(b, m.Number(t, 3))
	}
	op := pick(g, m.TotalDiv, m.TotalRem)
	if g.oneIn(5) {
		return m.Swizzle.New(t, op.Of(spread(a, t.By(2)), m.Vector.New(t.By(2), b, source(t)))).With(g.Uint64N(2))
	}
	return op.Of(a, b)
}

// unspecifiedUse lets such a value decide a branch or an index, or stores it.
func (g *generator) unspecifiedUse(s scope) *m.Node {
	value := g.unspecified(need{!g.oneIn(3), 0, s.visible})
	switch g.IntN(3) {
	case 0:
		value = value.To(promoted(value.Type))
		large := m.Greater.New(m.Int, value, m.Number(value.Type, 5))
		return m.If.Do(large, m.Block.Do(g.store(s)), m.Block.Do(g.assignment(s.apart())))
	case 1:
		in := pick(g, g.inputs...)
		return g.accumulateScalar(g.scalarOf(in.At(m.Rem.Of(value.To(m.UInt), m.Number(m.UInt, in.Length)))))
	}
	place := g.scalarOf(g.ownedElement(s.any(-1)))
	return m.Assign.Do(place, value.To(place.Type))
}
