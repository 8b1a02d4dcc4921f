package random

import m "trefoil/tests/generated/model"

// benignRace has many work-items store the same value in one place: a flag that is only ever set, or a function of
// the place's index.
func (g *generator) benignRace(s scope) *m.Node {
	t, local := pick(g, m.UChar, m.Short, m.Int, m.Int, m.ULong, m.Float), s.together && g.oneIn(2)
	array, at := g.zeroed("same", t, pick(g, 1, 1, 3, 40), local), g.variable("at", m.Int)
	value := pick(g, m.Number(t, 1), m.Add.Of(at, g.count).To(t))
	store := m.Block.Do(m.Assign.Do(at, g.index(array.Length, s.any(1)).To(m.Int)),
		m.AssignSame.Do(array.At(at), value))
	if !g.oneIn(4) {
		store = when(g.condition(s.any(0)), store)
	}
	if !local {
		return store
	}
	return m.Block.Do(store, g.barrier.Do(),
		g.accumulateScalar(array.At(g.index(array.Length, s.any(0)))), g.barrier.Do())
}

// release writes an output that nothing reads, or adds to counters that nothing reads, and then has a fence or sets
// a flag. The compiler delays such writes where it may.
func (g *generator) release(s scope) *m.Node {
	t := pick(g, m.UInt, m.Int, m.Float)
	write := m.Assign.Do(g.buffer("written", t, g.item.limit+1).At(g.item.node), g.value(t, s.any(0)))
	if g.oneIn(2) {
		counts := g.buffer("counts", m.UInt, g.between(1, 20))
		write = m.AtomicAdd.Do(counts.At(g.index(counts.Length, s.any(0))), g.operand(m.UInt, s.any(-1)))
	}
	after := m.Fence.Do().With(g.form(m.FenceForms, nil))
	if g.oneIn(2) {
		flag := g.buffer("done", m.UInt, 1).At(m.Number(m.Int, 0))
		raise := m.AtomicMax.Do(flag, g.item.node.To(m.UInt)).With(g.form(m.AtomicForms, nil))
		after = m.Block.Do(after, raise)
	}
	return m.Block.Do(write, g.perhapsGuarded(s, after))
}
