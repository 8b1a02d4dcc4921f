package random

import (
	"slices"

	m "trefoil/tests/generated/model"
)

// progression is how a loop's counter moves.
type progression struct {
	counter
	start, condition, step *m.Node
}

// newCounter returns a variable that stays readable after its loop, where work-items left it at different
// iterations.
func (g *generator) newCounter(limit int, uniform bool) counter {
	c := counter{bounded{g.variable("i", g.indexType()), limit}, uniform}
	if g.oneIn(2) {
		c.node.Object.Zeroed = true
		g.variables = append(g.variables, variable{node: c.node, counter: true})
	}
	return c
}

// trips returns a small number of type t.
func (g *generator) trips(t m.Type, n need) *m.Node {
	return pick(g, m.Number(t, g.between(1, 5)), g.index(6, n).To(t), g.index(6, n).To(t))
}

func (g *generator) progression(s scope, n need) progression {
	c := g.newCounter(0, s.together)
	i, t := c.node, c.node.Type
	zero, one := m.Number(t, 0), m.Number(t, 1)
	made := func(limit int, start, condition, next *m.Node) progression {
		c.limit = limit
		return progression{c, m.Assign.Do(i, start), condition, m.Assign.Do(i, next)}
	}
	// A bound is computed once, as the body may change what it was computed from.
	bound := g.variable("end", t)
	until := func(p progression, end *m.Node) progression {
		p.start = m.Block.Do(m.Assign.Do(bound, end), p.start)
		return p
	}
	below := m.Less.New(m.Int, i, bound)
	switch kind := g.IntN(8); {
	case kind == 0:
		return made(6, m.Add.Of(g.trips(t, n), one), m.Greater.New(m.Int, i, zero), m.Sub.Of(i, one))
	case kind == 1:
		return made(32, m.Shl.Of(one, g.trips(t, n)), m.Greater.New(m.Int, i, zero), m.Shr.Of(i, one))
	case kind == 2 && !n.uniform && s.loops == 0:
		size := g.item.limit + 1
		end := m.Mul.Of(g.count.To(t), m.Number(t, g.between(1, 3)))
		return until(made(5*size, g.item.node.To(t), below, m.Add.Of(i, pick(g, g.count.To(t), m.Number(t, size)))),
			end)
	case kind == 3 && s.loops == 0:
		return until(made(41, zero, below, m.Add.Of(i, one)), g.index(40, n).To(t))
	case kind == 4:
		return until(made(14, g.trips(t, n), below, m.Add.Of(i, m.Number(t, 2))),
			m.Add.Of(g.trips(t, n), m.Number(t, 6)))
	}
	return until(made(6, zero, below, m.Add.Of(i, one)), g.trips(t, n))
}

func (s scope) counting(c counter) scope {
	s.loops++
	s.counters = append(slices.Clone(s.counters), c)
	return s
}

func (g *generator) loop(s scope) *m.Node {
	s, n := g.inner(s)
	p := g.progression(s, n)
	s = s.counting(p.counter)
	if g.oneIn(5) {
		p.condition = m.Both.New(m.Int, p.condition, g.condition(need{n.uniform, 1, s.visible}))
	}
	if g.oneIn(6) {
		tangle := m.IrreducibleLoop.Do(g.condition(n), g.block(s), m.Block.Do(p.step, g.block(s)), p.condition)
		return m.Block.Do(p.start, tangle.With(g.label()))
	}
	body := g.block(s.with(m.Break.Do(), m.Continue.Do()))
	if s.together && g.oneIn(3) {
		body = m.Block.Do(body, g.block(s.apart().with(m.Continue.Do())))
	}
	if g.oneIn(5) {
		return m.Block.Do(p.start, m.DoWhile.Do(p.condition, m.Block.Do(p.step, body)))
	}
	return m.Block.Do(p.start, m.For.Do(p.condition, p.step, body).With(g.unrolling(8)))
}

// countUp makes a loop from zero up to an end.
func countUp(i, end *m.Node, body ...*m.Node) *m.Node {
	step := m.Assign.Do(i, m.Add.Of(i, m.Number(i.Type, 1)))
	return m.Block.Do(m.Assign.Do(i, m.Number(i.Type, 0)),
		m.For.Do(m.Less.New(m.Int, i, end), step, m.Block.Do(body...)))
}

// unevenLoop makes a loop that work-items leave at different times, with barriers in the iterations that all run.
func (g *generator) unevenLoop(s scope) *m.Node {
	c := g.newCounter(10, true)
	t := c.node.Type
	common, end := g.variable("common", t), g.variable("end", t)
	bounds := m.Block.Do(
		m.Assign.Do(common, g.trips(t, need{true, 0, s.visible})),
		m.Assign.Do(end, m.Add.Of(common, g.trips(t, s.any(0)))))
	s = s.counting(c)
	s.jumps, s.depth = nil, s.depth+1
	together := when(m.Less.New(m.Int, c.node, common), g.exchange(s), g.block(s))
	return m.Block.Do(bounds, countUp(c.node, end, together, g.block(s.apart().with(m.Continue.Do()))))
}

// pointerLoop walks a pointer through an input.
func (g *generator) pointerLoop(s scope) *m.Node {
	in, stride, i := pick(g, g.inputs...), g.between(1, 3), g.variable("i", g.indexType())
	p := g.variable("p", m.PointerInto(in))
	current := p.Object.Through(in.Type, m.Number(m.Int, 0))
	start := m.Assign.Do(p, addressOf(in, g.index(in.Length-5*stride, s.any(0))))
	step := g.perhapsGuarded(s, m.Assign.Do(p, advance(p, in.Type, m.Number(m.Int, stride))))
	loop := countUp(i, g.trips(i.Type, need{g.oneIn(2), 0, s.visible}), g.accumulateScalar(g.scalarOf(current)), step)
	return m.Block.Do(start, loop, g.accumulateScalar(g.scalarOf(current)))
}
