package random

import m "trefoil/tests/generated/model"

func (g *generator) collective(s scope) *m.Node {
	return g.collectiveOf(g.value(pick(g, m.UInt, m.UInt, m.ULong), s.any(1)))
}

func (g *generator) collectiveOf(value *m.Node) *m.Node {
	result := g.variable("all", value.Type)
	return m.Block.Do(m.Assign.Do(result, pick(g, m.Collectives...).Of(value)), g.accumulateScalar(result))
}

// optionalSteps makes a run of steps, each with a barrier that the whole group takes or skips. The last, and at times
// others, decide which work-items take the branch that comes before a collective or an exchange.
func (g *generator) optionalSteps(s scope) *m.Node {
	mark, sum, lid := g.variable("mark", m.Int), g.variable("sum", m.UInt), g.local.node.To(m.UInt)
	statements := []*m.Node{m.Assign.Do(mark, m.Number(m.Int, pick(g, 0, 1, 1, 1))), m.Assign.Do(sum, lid)}
	for left := pick(g, 4, 4, 4, 5, 6, 7, 8, 8); left > 0; left-- {
		read := g.scalarOf(g.sharedElement(g.index(g.stretch, s.any(-1)))).To(m.UInt)
		step := m.Assign.Do(sum, m.Add.Of(sum, read))
		if left == 1 || g.oneIn(8) {
			step = m.Assign.Do(mark, m.Rem.Of(m.Add.Of(read, lid), m.Number(m.UInt, 3)).To(m.Int))
		}
		taken := g.argument("step", m.Int, func(m.Launch) uint64 { return pick[uint64](g, 0, 1, 1, 1) })
		if g.oneIn(6) {
			taken = g.condition(need{true, -1, s.visible})
		}
		statements = append(statements, when(taken, g.barrier.Do().With(kept), step))
	}
	marked := m.Assign.Do(g.buffer("marks", m.UInt, g.item.limit+1).At(g.item.node), lid)
	statements = append(statements, when(mark, pick(g, marked, g.store(s))))
	if g.modern {
		return m.Block.Do(append(statements, g.collectiveOf(sum))...)
	}
	return m.Block.Do(append(statements, g.accumulateScalar(sum), g.exchange(s))...)
}

// subGroups uses sub-groups in ways whose results are the same for every size of them.
func (g *generator) subGroups(s scope) *m.Node {
	g.latest = true
	t, lane := pick(g, m.UInt, m.UInt, m.ULong), m.SubGroupLocalID.New(m.UInt)
	own, part := g.variable("own", t), g.variable("part", t)
	start := m.Assign.Do(own, g.value(t, s.any(1)))
	if g.oneIn(4) {
		before := g.variable("before", t)
		return m.Block.Do(start, m.Assign.Do(part, m.SubGroupInclusiveSum.Of(own)),
			m.Assign.Do(before, m.SubGroupExclusiveSum.Of(own)), g.accumulateScalar(m.Sub.Of(part, before)))
	}
	reduce, combine, atomic, leader := m.SubGroupSum, m.Add, m.AtomicAdd, m.Number(m.UInt, 0)
	switch g.IntN(4) {
	case 0:
		reduce, combine, atomic = m.SubGroupMax, m.Max, m.AtomicMax
	case 1:
		reduce, leader = m.SubGroupInclusiveSum, m.Sub.Of(m.SubGroupSize.New(m.UInt), m.Number(m.UInt, 1))
	}
	zero := m.Number(m.Int, 0)
	commit := atomic.Do(g.buffer("sums", t, 1).At(zero), part)
	if g.sometimes("lock", 2) {
		l := &locks{data: g.guarded("lock", t, 1, 1, false)} // no tickets, which would count the sub-groups
		commit = g.locked(l, zero, m.Assign.Do(l.data.At(zero), combine.Of(l.data.At(zero), part)))
	}
	return m.Block.Do(start, m.Assign.Do(part, reduce.Of(own)), when(m.Equal.New(m.Int, lane, leader), commit))
}
