package random

import (
	"slices"

	m "trefoil/tests/generated/model"
)

// need is what an expression must be, and what it may use beyond the kernel's objects.
type need struct {
	uniform bool // the same for a whole group
	depth   int  // of operations
	visible
}

// visible is what the statements around an expression have defined.
type visible struct {
	counters []counter
	arrays   []*m.Object
}

type counter struct {
	bounded
	uniform bool
}

func (n need) deeper() need {
	n.depth--
	return n
}

var comparisons = []*m.Op{m.Less, m.Less, m.Greater, m.LessEqual, m.GreaterEqual, m.Equal, m.NotEqual}

func (g *generator) constant(t m.Type) *m.Node { return m.Literal(t, g.cell(t)) }

// spread returns a scalar in each lane of t.
func spread(scalar *m.Node, t m.Type) *m.Node {
	if t.Lanes == 1 {
		return scalar
	}
	return m.Vector.New(t, scalar)
}

func (g *generator) readable(n need) []variable {
	return slices.DeleteFunc(slices.Clone(g.variables), func(v variable) bool { return n.uniform && !v.uniform })
}

// leaf returns a scalar of any type that is read, not computed.
func (g *generator) leaf(n need) *m.Node {
	return g.choose(
		form{"id", 2, func() *m.Node { return g.affine(g.indexType(), n).node }},
		form{"argument", 1, func() *m.Node { return pick(g, g.arguments...) }},
		form{"wrapping id", 1, func() *m.Node { return g.wrapping(pick(g, m.Long, m.ULong), n) }},
		form{"guarded load", 1, func() *m.Node { return g.guardedLoad(n) }},
		form{"unspecified", 1, func() *m.Node {
			if !g.oneIn(8) {
				return nil
			}
			return g.unspecified(n)
		}},
		form{"load", 6, func() *m.Node { return g.scalarOf(g.element(n.deeper(), false)) }},
		form{"variable", 10, func() *m.Node {
			if from := g.readable(n); len(from) > 0 {
				return g.scalarOf(pick(g, from...).node)
			}
			return nil
		}},
	)
}

// vectorLeaf returns a vector of any type with the lanes of t.
func (g *generator) vectorLeaf(t m.Type, n need) *m.Node {
	swizzled := func(source *m.Node) *m.Node {
		if source.Type.Lanes == 1 {
			return nil
		}
		if source.Type.Lanes == t.Lanes && !g.oneIn(3) {
			return source
		}
		var lanes uint64
		for range t.Lanes {
			lanes = lanes<<4 | g.Uint64N(uint64(source.Type.Lanes))
		}
		return m.Swizzle.New(source.Type.By(t.Lanes), source).With(lanes)
	}
	return g.choose(
		form{"vector of scalars", 2, func() *m.Node {
			var lanes []*m.Node
			for range pick(g, 1, t.Lanes) {
				lanes = append(lanes, g.value(t.By(1), need{n.uniform, -1, n.visible}))
			}
			return m.Vector.New(t, lanes...)
		}},
		form{"vector variable", 8, func() *m.Node {
			if from := g.readable(n); len(from) > 0 {
				return swizzled(pick(g, from...).node)
			}
			return nil
		}},
		form{"vector load", 8, func() *m.Node { return swizzled(g.numberOf(g.element(n, false))) }},
		form{"vload", 1, func() *m.Node {
			if in := pick(g, g.inputs...); in.Type.Lanes == 1 {
				return m.LoadVector.New(in.Type.By(t.Lanes), in.At(g.index(in.Length-t.Lanes, n)))
			}
			return nil
		}},
	)
}

// value returns an expression of a numeric type.
func (g *generator) value(t m.Type, n need) *m.Node {
	switch {
	case n.depth > 0 && !g.oneIn(6):
		// Parts that the whole group shares take other paths through the compiler.
		n.uniform = n.uniform || g.oneIn(12)
		return g.operation(t, n.deeper())
	case t.Lanes > 1:
		return g.vectorLeaf(t, n).To(t)
	}
	return g.leaf(n).To(t)
}

func (g *generator) operand(t m.Type, n need) *m.Node {
	if g.oneIn(3) {
		return g.constant(t)
	}
	return g.value(t, n)
}

func (g *generator) operation(t m.Type, n need) *m.Node {
	return g.choose(
		form{"combination", 12, func() *m.Node { return g.combine(g.value(t, n), g.operand(t, n)) }},
		form{"conversion", 1, func() *m.Node { return g.value(g.numberType().By(t.Lanes), n).To(t) }},
		form{"conditional", 2, func() *m.Node {
			return m.Conditional.Of(g.condition(n), g.value(t, n), g.operand(t, n))
		}},
		form{"comparison", 1, func() *m.Node { return g.compare(t, n).To(t) }},
		form{"dialect", 1, func() *m.Node { return g.dialect(t, n) }},
		form{"division", 1, func() *m.Node { return g.division(t, n) }},
		form{"function", 3, func() *m.Node {
			if t.Kind == m.Floating {
				return g.floatFunction(t, n)
			}
			return g.integerFunction(t, n)
		}},
	)
}

// promoted returns the type in which C computes with t.
func promoted(t m.Type) m.Type {
	if t.Lanes == 1 && t.Bits < 32 {
		return m.Int
	}
	return t
}

// combine joins two values of one type by an operator that cannot overflow or fail.
func (g *generator) combine(a, b *m.Node) *m.Node {
	t := a.Type
	if t.Kind == m.Floating {
		return pick(g, m.Add, m.Add, m.Sub, m.Mul).Of(a, b)
	}
	op, inner := pick(g, m.Add, m.Add, m.Add, m.Sub, m.Mul, m.Mul, m.Shl), promoted(t).As(m.Unsigned)
	if g.oneIn(3) {
		op, inner = pick(g, m.Xor, m.Xor, m.Xor, m.And, m.Or, m.Shr), promoted(t)
	}
	return op.Of(a.To(inner), b.To(inner)).To(t)
}

func (g *generator) division(t m.Type, n need) *m.Node {
	if t.Kind == m.Floating {
		// Only doubles are divided with correct rounding.
		wide := m.Double.By(t.Lanes)
		divisor := m.Add.Of(m.Fabs.Of(g.operand(t, n).To(wide)), m.Number(wide, 1))
		return m.Div.Of(g.value(t, n).To(wide), divisor).To(t)
	}
	inner, op := promoted(t), pick(g, m.Div, m.Rem)
	dividend, divisor := g.value(t, n).To(inner), m.And.Of(g.value(inner, n), m.Number(inner, 63))
	if g.oneIn(2) { // a positive divisor of any size
		large := m.Shr.Of(g.operand(inner, n).To(inner.As(m.Unsigned)),
			m.Number(inner.As(m.Unsigned), g.between(1, inner.Bits-1)))
		return op.Of(dividend, m.Or.Of(large.To(inner), m.Number(inner, 1))).To(t)
	}
	if t.Lanes == 1 && g.oneIn(2) {
		return m.Conditional.Of(divisor, op.Of(dividend, divisor), dividend).To(t)
	}
	return op.Of(dividend, pick(g, m.Number(inner, g.between(2, 100)), m.Or.Of(divisor, m.Number(inner, 1)))).To(t)
}

func (g *generator) floatFunction(t m.Type, n need) *m.Node {
	a := g.value(t, n)
	return pick(g, m.Fabs.Of(a), m.Floor.Of(a), m.CopySign.Of(a, g.value(t, n)),
		m.Root.Of(a.To(m.Double.By(t.Lanes))).To(t))
}

// dialect computes with a long double, or with a function that the program defines under a name from C's library.
func (g *generator) dialect(t m.Type, n need) *m.Node {
	if t.Lanes > 1 {
		return nil
	}
	a := g.value(m.Float, n)
	if g.oneIn(2) {
		return m.LongProduct.Of(a).With(g.Uint64N(9)).To(t)
	}
	return pick(g, m.OwnFunctions...).Of(a, g.operand(m.Float, n)).To(t)
}

func (g *generator) integerFunction(t m.Type, n need) *m.Node {
	a, b, u := g.value(t, n), g.operand(t, n), t.As(m.Unsigned)
	switch g.IntN(5) {
	case 0:
		return pick(g, m.Popcount, m.Clz).Of(a.To(u)).To(t)
	case 1, 2:
		return pick(g, m.Rotate, m.MulHi, m.AddSat, m.SubSat).Of(a.To(u), b.To(u)).To(t)
	}
	return pick(g, m.Min, m.Max).Of(a, b)
}

func (g *generator) compare(t m.Type, n need) *m.Node {
	result := t.As(m.Signed)
	if t.Lanes == 1 {
		result = m.Int
	}
	return pick(g, comparisons...).New(result, g.value(t, n), g.operand(t, n))
}

// condition returns a scalar integer that is likely to hold for some work-items and not for others.
func (g *generator) condition(n need) *m.Node {
	t := g.indexType()
	return g.choose(
		form{"bit test", 4, func() *m.Node {
			return m.And.Of(g.value(m.UInt, n), m.Number(m.UInt, pick(g, 1, 2, 3, 4, 15)))
		}},
		form{"value test", 3, func() *m.Node { return g.compare(g.numberType().By(1), n) }},
		form{"id test", 5, func() *m.Node {
			b := g.affine(t, n)
			limit := pick(g, m.Number(t, g.IntN(b.limit+1)), m.Number(t, min(b.limit, g.IntN(4))), g.affine(t, n).node)
			return pick(g, comparisons...).New(m.Int, b.node, limit)
		}},
		form{"range test", 1, func() *m.Node {
			b := g.affine(t.As(m.Unsigned), n)
			u := b.node.Type
			return m.Less.New(m.Int, m.Sub.Of(b.node, m.Number(u, g.IntN(b.limit+1))), m.Number(u, g.IntN(b.limit+1)))
		}},
		form{"wrapping test", 1, func() *m.Node {
			return pick(g, comparisons...).New(m.Int, g.wrapping(t, n), pick(g, g.count.To(t), m.Number(t, 1<<31-1)))
		}},
		form{"compared pointers", 2, func() *m.Node { return g.pointerTest(n) }},
		form{"activity", 1, func() *m.Node {
			if n.uniform {
				return nil
			}
			return g.activity()
		}},
		form{"two tests", 2, func() *m.Node {
			if n.depth < 0 {
				return nil
			}
			return pick(g, m.Both, m.Either).New(m.Int, g.condition(n.deeper()), g.condition(n.deeper()))
		}},
	)
}
