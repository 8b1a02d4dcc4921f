package random

import m "trefoil/tests/generated/model"

// locks is an array of locks with the data that they guard. All updates of that are of one kind, so they commute.
type locks struct {
	data    *m.Object
	combine *m.Op
	tickets bool
}

// form picks one that suits the kernel's version of OpenCL C, and the data that it guards, if any.
func (g *generator) form(forms []m.Form, data *m.Object) uint64 {
	for {
		i := g.IntN(len(forms))
		use := forms[i].Use
		if use == m.Always || use == m.Modern && g.modern || use == m.VolatileData && data.Volatile {
			return uint64(i)
		}
	}
}

// zeroed returns a new array that holds zeros at the kernel's start: a local one, or else a buffer.
func (g *generator) zeroed(name string, t m.Type, length int, local bool) *m.Object {
	if !local {
		array := g.buffer(name, t, length)
		array.Restrict = false
		clear(array.Data)
		return array
	}
	array, i := g.localArray(name, t, length), g.variable("i", g.local.node.Type)
	more, step := less(i, m.Number(i.Type, length)), m.Assign.Do(i, m.Add.Of(i, g.groupSize.node))
	loop := m.For.Do(more, step, m.Block.Do(m.Assign.Do(array.At(i), m.Number(t, 0))))
	g.prologue = append(g.prologue, m.Assign.Do(i, g.local.node), loop, g.barrier.Do())
	return array
}

// guarded returns a new array that has some elements for each of a number of locks or flags.
func (g *generator) guarded(guard string, t m.Type, guards, each int, local bool) *m.Object {
	data := g.zeroed("guarded", t, guards*each, local)
	data.Guard, data.Volatile = g.zeroed(guard, m.UInt, guards, local), g.oneIn(3)
	return data
}

func (g *generator) newLocks(t m.Type, count, each int, combine *m.Op) *locks {
	return &locks{g.guarded("lock", t, count, each, g.grouped && g.oneIn(2)), combine, g.oneIn(8)}
}

func (g *generator) locked(l *locks, which *m.Node, body ...*m.Node) *m.Node {
	form := uint64(m.TicketLock)
	for !l.tickets && form == m.TicketLock {
		form = g.form(m.LockForms, l.data)
	}
	return m.Locked.Do(l.data.Guard.At(which), m.Block.Do(body...)).With(form)
}

// criticalSection updates shared data under a lock, among other statements.
func (g *generator) criticalSection(s scope) *m.Node {
	if g.locks == nil {
		t := pick(g, m.UInt, m.UInt, m.ULong, m.UInt.By(4))
		g.locks = g.newLocks(t, pick(g, 1, 1, 2, 7), g.between(1, 3), pick(g, m.Add, m.Add, m.Add, m.Xor, m.Max))
	}
	l, which := g.locks, g.variable("which", m.Int)
	count := l.data.Guard.Length
	inside := scope{critical: true, depth: max(s.depth+1, deepest-1), loops: s.loops, visible: s.visible}
	var body []*m.Node
	for range g.between(1, 2) {
		place := l.data.At(m.Add.Of(which, m.Number(m.Int, count*g.IntN(l.data.Length/count))))
		update := m.Assign.Do(place, l.combine.Of(place, g.operand(place.Type, s.any(0)))).With(1)
		body = append(body, g.perhapsGuarded(s, update))
	}
	if g.oneIn(3) {
		body = append(body, g.statement(inside))
	}
	choice := m.Assign.Do(which, g.index(count, need{g.oneIn(4), 1, s.visible}).To(m.Int))
	return m.Block.Do(choice, g.locked(l, which, body...))
}

// perhapsGuarded returns a statement, at times under a condition.
func (g *generator) perhapsGuarded(s scope, statement *m.Node) *m.Node {
	if g.oneIn(3) {
		return when(g.condition(s.any(0)), statement)
	}
	return statement
}

// numberUnderLock has each work-item take a number from a plain counter, and keep it across barriers. Only the set
// of the numbers is certain, so the result is the sum of their squares.
func (g *generator) numberUnderLock(s scope) *m.Node {
	l, zero, mine := g.newLocks(m.UInt, 1, 1, m.Add), m.Number(m.Int, 0), g.variable("number", m.UInt)
	counter := l.data.At(zero)
	take := g.locked(l, zero, m.Assign.Do(mine, counter), m.Assign.Do(counter, m.Add.Of(mine, m.Number(m.UInt, 1))))
	statements := []*m.Node{take}
	if s.together {
		statements = append(statements, g.barrier.Do())
	}
	s.jumps, s.depth = nil, s.depth+1 // each number must reach the sum
	if g.budget > 0 {
		statements = append(statements, g.statement(s))
	}
	squares := g.buffer("squares", m.UInt, 1).At(zero)
	return m.Block.Do(append(statements, m.AtomicAdd.Do(squares, m.Mul.Of(mine, mine)))...)
}
