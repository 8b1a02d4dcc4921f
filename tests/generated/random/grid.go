package random

import m "trefoil/tests/generated/model"

// The idioms of kernels that take their ids for places in a grid.

// triangle compares the first two ids, also where they wrap, before it reads a matrix and its transpose.
func (g *generator) triangle(_ scope, t m.Type) *m.Node {
	origin := pick(g, 0, 0, 1<<31-g.between(1, 30), -g.between(1, 30))
	side := func(d int) *m.Node {
		return m.Add.Of(g.coordinate(d).To(m.UInt), m.Number(m.UInt, origin+g.IntN(9))).To(t)
	}
	n, first := g.extent(t, g.most(func(l m.Launch) int { return int(max(l.Global[0], l.Global[1])) })), g.IntN(2)
	read := func(d int) *m.Node {
		index := bounded{g.coordinate(d).To(t), n.limit}.times(n).plus(bounded{g.coordinate(1 - d).To(t), n.limit})
		return g.accumulate(g.target(), g.sized(pick(g, m.Int, m.Float), index).At(index.node))
	}
	return when(pick(g, comparisons...).New(m.Int, side(first), side(1-first)), read(0), read(1))
}

// window compares, clamps, mirrors or divides an id plus or minus a counter that runs over a radius, also
// where the sum wraps.
func (g *generator) window(s scope, _ m.Type) *m.Node {
	t, k, radius := pick(g, m.Int, m.Int, m.UInt), g.variable("k", m.Int), g.extent(m.Int, g.between(1, 12)).node
	id := bounded{query(m.GlobalID, 0).To(m.UInt), g.most(func(l m.Launch) int { return int(l.Global[0]) })}
	origin := pick(g, 0, 0, 1<<31-g.between(1, 60), -g.between(1, 60))
	at := pick(g, m.Add, m.Add, m.Sub).Of(m.Add.Of(id.node, m.Number(m.UInt, origin)), k.To(m.UInt)).To(t)
	bound := m.Add.Of(g.extent(m.UInt, g.IntN(id.limit+2)).node, m.Number(m.UInt, pick(g, origin, 0))).To(t)
	mirrored := m.Conditional.Of(pick(g, comparisons...).New(m.Int, at, bound),
		m.Sub.Of(bound.To(m.UInt), at.To(m.UInt)).To(t), at)
	body := pick(g, g.accumulateScalar(pick(g, m.Min, m.Max).Of(at, bound)), g.accumulateScalar(mirrored),
		when(pick(g, comparisons...).New(m.Int, at, bound), g.accumulateScalar(k), g.assignment(s.apart())))
	if g.oneIn(3) {
		period := g.extent(t, pick(g, 128, g.between(20, 150))).node
		body = when(g.condition(s.any(0)), g.accumulateScalar(pick(g, m.Div, m.Rem).Of(at, period)))
	}
	step := m.Assign.Do(k, m.Add.Of(k, m.Number(m.Int, 1)))
	loop := m.For.Do(pick(g, m.Less, m.LessEqual).New(m.Int, k, radius), step, m.Block.Do(body))
	return m.Block.Do(m.Assign.Do(k, m.Sub.Of(m.Number(m.Int, 0), radius)), loop)
}

// rows cuts an id into a row and a column, for some of the work-items.
func (g *generator) rows(s scope, t m.Type) *m.Node {
	length := g.extent(t, pick(g, 128, g.between(20, 150)))
	id := m.Add.Of(g.coordinate(0).To(t), m.Number(t, g.IntN(100)))
	column := m.Rem.Of(id, length.node)
	read := g.accumulate(g.target(), g.sized(g.numberType(), length).At(column))
	inside := m.Greater.New(m.Int, column, m.Number(t, g.IntN(3)))
	return when(pick(g, inside, g.condition(s.any(0))), read, g.accumulateScalar(m.Div.Of(id, length.node)))
}

// matrix takes the first id for a place in a matrix, which it compares with a bound and reads transposed.
func (g *generator) matrix(_ scope, t m.Type) *m.Node {
	id := bounded{g.coordinate(0).To(t), g.most(func(l m.Launch) int { return int(l.Global[0]) })}
	length := g.extent(t, pick(g, 16, 32, g.between(14, max(id.limit/7, 20))))
	row, column := bounded{m.Div.Of(id.node, length.node), id.limit / length.limit},
		bounded{m.Rem.Of(id.node, length.node), length.limit}
	index := column.times(g.extent(t, row.limit+1)).plus(row)
	sides := []*m.Node{id.node, m.Sub.Of(g.extent(t, g.IntN(id.limit+20)).node, m.Number(t, 10))}
	first := g.IntN(2)
	return m.Block.Do(g.accumulate(g.target(), g.sized(g.numberType(), index).At(index.node)),
		when(pick(g, comparisons...).New(m.Int, sides[first], sides[1-first]), g.accumulateScalar(row.node)))
}

// stencil reads the points around the work-item's own in a grid whose edges repeat, or in its transpose.
func (g *generator) stencil(_ scope, t m.Type) *m.Node {
	t = t.As(m.Signed)
	sizes := make([]bounded, g.dimensions)
	whole := fixed(t, 1)
	for d := range sizes {
		sizes[d] = g.extent(t, max(g.most(func(l m.Launch) int { return int(l.Global[d]) })-pick(g, 0, 0, 1, 5), 1))
		whole = whole.times(sizes[d])
	}
	in, order, k := g.sized(g.numberType(), bounded{limit: whole.limit - 1}), g.Perm(g.dimensions), g.variable("k", t)
	read := func(shift func() *m.Node) *m.Node {
		index := m.Number(t, 0)
		for _, d := range order {
			at, last := m.Add.Of(g.coordinate(d).To(t), shift()), m.Sub.Of(sizes[d].node, m.Number(t, 1))
			index = m.Add.Of(m.Mul.Of(index, sizes[d].node), m.Min.Of(m.Max.Of(at, m.Number(t, 0)), last))
		}
		return g.accumulate(g.target(), in.At(index))
	}
	near := func() *m.Node { return m.Number(t, pick(g, 0, 0, -1, 1, -2, 9)) }
	if g.oneIn(2) {
		return m.Block.Do(read(near), read(near), read(near))
	}
	side := g.extent(t, g.between(2, 5))
	return countUp(k, side.node, read(func() *m.Node {
		return pick(g, near(), m.Sub.Of(k, m.Number(t, side.limit/2)))
	}))
}
