package random

import m "trefoil/tests/generated/model"

// flatten numbers a point of a box, with the first dimension running fastest.
func flatten(point []*m.Node, size *m.Op) *m.Node {
	n := point[len(point)-1]
	for d := len(point) - 2; d >= 0; d-- {
		n = m.Add.Of(m.Mul.Of(n, query(size, d).To(m.UInt)), point[d])
	}
	return n
}

// chain has each work-item, or one of each group, wait for the results of earlier ones and then publish its own.
// Earlier means a smaller id in one dimension, which is so however a range is cut into groups.
func (g *generator) chain(s scope) *m.Node {
	if !s.together || g.oneIn(2) {
		value := g.variable("value", m.UInt)
		return m.Block.Do(g.links(s, value, g.coordinate, m.GlobalSize, g.item.limit+1), g.accumulateScalar(value))
	}
	carry := g.localArray("carry", m.UInt, 1).At(m.Number(m.Int, 0))
	links := g.links(s, carry, func(d int) *m.Node { return query(m.GroupID, d) }, m.GroupCount, g.group.limit+1)
	return m.Block.Do(when(g.isLeader(), links), g.barrier.Do(), g.accumulateScalar(carry))
}

func (g *generator) isLeader() *m.Node {
	t := g.local.node.Type
	return m.Equal.New(m.Int, g.local.node, pick(g, m.Number(t, 0), m.Sub.Of(g.groupSize.node, m.Number(t, 1))))
}

func (g *generator) links(s scope, value *m.Node, coordinate func(int) *m.Node, size *m.Op, count int) *m.Node {
	data, launch := g.guarded("ready", m.UInt, count, 1, false), uint64(0)
	stamp := g.argument("stamp", m.UInt, func(m.Launch) uint64 { launch++; return launch })
	point := func() (ids []*m.Node) {
		for d := range g.dimensions {
			ids = append(ids, coordinate(d).To(m.UInt))
		}
		return ids
	}
	statements := []*m.Node{m.Assign.Do(value, g.value(m.UInt, s.any(1)))}
	for range g.between(1, 2) {
		gap, earlier, d := g.variable("gap", m.UInt), point(), g.IntN(g.dimensions)
		exists := m.LessEqual.New(m.Int, gap, earlier[d])
		earlier[d] = m.Sub.Of(earlier[d], gap)
		distance := m.Add.Of(g.index(pick(g, 1, 3, 40), s.any(1)).To(m.UInt), m.Number(m.UInt, 1))
		wait := g.await(data, flatten(earlier, size), stamp, value)
		statements = append(statements, m.Assign.Do(gap, distance), when(exists, wait))
	}
	return m.Block.Do(append(statements, g.publish(data, flatten(point(), size), stamp, value))...)
}

func (g *generator) publish(data *m.Object, index, stamp, value *m.Node) *m.Node {
	store := m.Block.Do(m.Assign.Do(data.At(index), value))
	return m.Publish.Do(data.Guard.At(index), store, stamp).With(g.form(m.PublishForms, data))
}

// await waits for an element, and accumulates it into a place.
func (g *generator) await(data *m.Object, index, stamp, into *m.Node) *m.Node {
	read := m.Block.Do(m.Assign.Do(into, m.Add.Of(into, m.Mul.Of(data.At(index), m.Number(m.UInt, 3)))))
	return m.Await.Do(data.Guard.At(index), read, stamp).With(g.form(m.AwaitForms, data))
}

// handshake has work-items wait for any others of their group, with no barrier in between. It clears its flags
// first, so it may run again.
func (g *generator) handshake(s scope) *m.Node {
	lid, size, one := g.local.node.To(m.UInt), g.groupSize.node.To(m.UInt), m.Number(m.UInt, 1)
	local, count, barrier := !g.oneIn(3), g.groupSize.limit, g.barrier
	at := func(id *m.Node) *m.Node { return id }
	if !local {
		first := m.Mul.Of(g.group.node.To(m.UInt), m.Number(m.UInt, count))
		at = func(id *m.Node) *m.Node { return m.Add.Of(first, id) }
		count, barrier = count*(g.group.limit+1), m.FullBarrier
	}
	data, value := g.guarded("posted", m.UInt, count, 1, local), g.variable("value", m.UInt)
	other := g.variable("other", m.UInt)
	send, receive := g.publish(data, at(lid), one, value), g.await(data, at(other), one, value)
	partner := m.Rem.Of(pick(g, m.Add.Of(lid, one), g.index(g.groupSize.limit, s.any(1)).To(m.UInt)), size)
	steps := m.Block.Do(send, g.perhapsGuarded(s, receive))
	if g.oneIn(3) { // a chain from the last work-item to the first
		partner = m.Add.Of(lid, m.Number(m.UInt, pick(g, 1, 1, 5, 16)))
		steps = m.Block.Do(when(less(other, size), receive), send)
	}
	return m.Block.Do(m.Assign.Do(value, g.value(m.UInt, s.any(1))), m.Assign.Do(other, partner),
		barrier.Do(), m.Assign.Do(data.Guard.At(at(lid)), m.Number(m.UInt, 0)), barrier.Do(), steps,
		g.accumulateScalar(value))
}
