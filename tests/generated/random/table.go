package random

import m "trefoil/tests/generated/model"

// newTable returns a short array of known integers: in constant memory, in private memory, or in a structure that
// is passed by value.
func (g *generator) newTable() *m.Object {
	t := pick(g, m.UChar, m.Short, m.Int, m.UInt, m.UInt, m.ULong)
	table := g.object(m.Object{Name: "table", Space: m.Private, Type: t, Length: pick(g, 2, 4, 5, 8, 9, 16)})
	for range table.Length {
		table.Data = append(table.Data, g.cell(t))
	}
	switch g.IntN(4) {
	case 0:
		table.Space, table.ReadOnly = m.Constant, true
	case 1:
		table.ReadOnly = true
	default:
		table.Argument = true
	}
	return table
}

// tableLoop takes the elements of a short table or private array in turn, with a counter that may be narrow.
// A very long loop is run by one work-item, or the model would take too long.
func (g *generator) tableLoop(s scope) *m.Node {
	t, trips := pick(g, m.Int, m.UInt, m.UChar, m.UShort), g.between(5, 40)
	if s.loops == 0 && g.sometimes("long loop", 2) {
		trips = pick(g, 255, 255, 1000, 4096, 20000, 65535)
	}
	if t == m.UChar {
		trips = min(trips, 255)
	}
	i, x := g.variable("round", t), g.variable("stirred", m.UInt)
	wide := i.To(promoted(t))
	start, body := g.mixingLoop(x, wide)
	step := m.Assign.Do(i, m.Add.Of(wide, m.Number(wide.Type, 1)).To(t))
	loop := m.For.Do(less(wide, m.Number(wide.Type, trips)), step, body).With(g.unrolling(3))
	whole := m.Block.Do(m.Assign.Do(x, pick(g, g.ids...).node.To(m.UInt)), start, m.Assign.Do(i, m.Number(t, 0)), loop,
		g.accumulateScalar(x))
	if trips*g.item.limit < 10_000 {
		return whole
	}
	return when(m.Equal.New(m.Int, g.item.node, m.Number(g.item.node.Type, g.IntN(min(g.item.limit+1, 20)))), whole)
}

// mixingLoop returns the start and the body of a loop that mixes a table into x.
func (g *generator) mixingLoop(x, round *m.Node) (start, body *m.Node) {
	number := func(k int) *m.Node { return m.Number(round.Type, k) }
	mix := func(with *m.Node) *m.Node {
		return m.Assign.Do(x, m.Add.Of(m.Mul.Of(x, m.Number(m.UInt, 69069)), with.To(m.UInt)))
	}
	if g.oneIn(3) {
		state := g.object(m.Object{Name: "state", Space: m.Private, Type: m.UInt, Length: 4, Zeroed: true})
		own, next := state.At(m.And.Of(round, number(3))), state.At(m.And.Of(m.Add.Of(round, number(1)), number(3)))
		return m.Block.Do(), m.Block.Do(m.Assign.Do(own, m.Xor.Of(own, x)), mix(next))
	}
	table, j := g.newTable(), g.variable("j", round.Type)
	if g.oneIn(2) {
		return m.Block.Do(), m.Block.Do(mix(table.At(m.Rem.Of(round, number(table.Length)))))
	}
	start = m.Assign.Do(j, number(0))
	wrap := when(m.Equal.New(m.Int, j, number(table.Length)), start)
	return start, m.Block.Do(mix(table.At(j)), m.Assign.Do(j, m.Add.Of(j, number(1))), wrap)
}

// unrolling returns the value of a loop, which in one case of n asks for it to be unrolled.
func (g *generator) unrolling(n int) uint64 {
	if !g.sometimes("unroll", n) {
		return 0
	}
	return pick[uint64](g, m.UnrollFully, m.UnrollFully, 1, 2, 3, 4)
}
