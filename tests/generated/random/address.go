package random

import m "trefoil/tests/generated/model"

func addressOf(array *m.Object, index *m.Node) *m.Node {
	return m.Address.New(m.PointerInto(array), array.At(index))
}

// advance returns a pointer variable's value plus a number of elements.
func advance(p *m.Node, element m.Type, by *m.Node) *m.Node {
	return m.Address.New(p.Type, p.Object.Through(element, by))
}

// comparedPointers copies between private arrays, unless both pointers are the same.
func (g *generator) comparedPointers(s scope) *m.Node {
	t, length, zero := g.numberType().By(1), pick(g, 4, 8, 30, 40), m.Number(m.Int, 0)
	var arrays [2]*m.Object
	for i := range arrays {
		arrays[i] = g.object(m.Object{Name: "twin", Space: m.Private, Type: t, Length: length, Zeroed: i > 0})
	}
	to, from := g.variable("to", m.PointerInto(arrays[0])), g.variable("from", m.PointerInto(arrays[0]))
	target := addressOf(arrays[1], zero)
	if g.oneIn(3) {
		target = m.Conditional.Of(g.condition(s.any(0)), target, addressOf(arrays[0], zero))
	}
	k, one := g.variable("k", m.Int), m.Number(m.Int, 1)
	copied := m.Assign.Do(to.Object.Through(t, zero), from.Object.Through(t, zero))
	loop := countUp(k, g.extent(m.Int, length-g.IntN(3)).node,
		m.If.Do(m.SameAddress.New(m.Int, to, from), m.Block.Do(g.accumulateScalar(k)), m.Block.Do(copied)),
		m.Assign.Do(to, advance(to, t, one)), m.Assign.Do(from, advance(from, t, one)))
	return m.Block.Do(g.fill(zero, one, length, arrays[0].At), m.Assign.Do(to, target),
		m.Assign.Do(from, addressOf(arrays[0], zero)), loop,
		g.accumulateScalar(arrays[1].At(g.index(length, s.any(0)))))
}

// pointerTest compares one of the kernel's pointers with an address that it may hold.
func (g *generator) pointerTest(n need) *m.Node {
	if n.uniform || len(g.pointers) == 0 {
		return nil
	}
	p := pick(g, g.pointers...)
	return m.SameAddress.New(m.Int, p.variable.Place(), addressOf(pick(g, p.arrays...), m.Number(m.Int, g.IntN(2))))
}

// alignedArray uses an array that asks for an alignment, and looks at its address. The modulus is an argument,
// or the compiler would answer from the attribute.
func (g *generator) alignedArray(s scope) *m.Node {
	t, own := g.numberType(), g.index(5, s.any(-1))
	array := g.object(m.Object{Name: "placed", Space: m.Private, Type: t, Length: 5, Zeroed: true})
	if g.grouped && g.oneIn(2) {
		array, own = g.zeroed("placed", t, g.groupSize.limit, true), g.local.node
		array.Argument = false
	}
	array.Aligned = pick(g, 128, 256, 256, 1024, 4096)
	modulus := g.argument("n", m.ULong, func(m.Launch) uint64 { return uint64(array.Aligned) })
	rest := m.AddressModulo.New(m.ULong, array.At(m.Number(m.Int, 0)), modulus)
	return m.Block.Do(g.change(array.At(own), s.any(0)), g.accumulateScalar(g.scalarOf(array.At(own))),
		g.accumulateScalar(rest))
}

// packedCursors keeps two indices in the halves of a long, and moves both with one addition.
func (g *generator) packedCursors(_ scope, t m.Type) *m.Node {
	low, high, trips := pick(g, g.ids...).to(m.ULong), pick(g, g.ids...).to(m.ULong), g.extent(t, g.between(2, 4))
	half, both := m.Number(m.ULong, 32), g.variable("packed", m.ULong)
	in := g.sized(g.numberType().By(1), bounded{limit: max(low.limit, high.limit) + 3*trips.limit})
	step := g.extent(m.ULong, g.IntN(4)<<32|g.IntN(4)).node
	lower := pick(g, both.To(m.UInt), both.To(m.Int), m.And.Of(both, m.Number(m.ULong, 1<<32-1)))
	loop := countUp(g.variable("k", t), trips.node, g.accumulate(g.target(), in.At(lower)),
		g.accumulate(g.target(), in.At(m.Shr.Of(both, half))), m.Assign.Do(both, m.Add.Of(both, step)))
	return m.Block.Do(m.Assign.Do(both, pick(g, m.Or, m.Add).Of(m.Shl.Of(high.node, half), low.node)), loop)
}

// activity returns a condition that is loaded: for each work-item, or for each row.
func (g *generator) activity() *m.Node {
	id := pick(g, g.item, g.item, g.row(m.Int))
	return m.And.Of(g.sized(m.UChar, id).At(id.node).To(m.Int), m.Number(m.Int, pick(g, 1, 3)))
}

// along returns the id in a dimension.
func (g *generator) along(d int, t m.Type) bounded {
	return bounded{g.coordinate(d).To(t), g.most(func(l m.Launch) int { return int(l.Global[d]) - 1 })}
}

func (g *generator) row(t m.Type) bounded { return g.along(min(1, g.dimensions-1), t) }

// rowCursor runs a matrix product in only some of the work-items. Meanwhile a cursor, an index or a pointer, moves
// from the start of the row by amounts that depend on the column.
func (g *generator) rowCursor(_ scope, t m.Type) *m.Node {
	depth := g.extent(t, g.between(3, 16))
	k, x := bounded{g.variable("k", t), depth.limit - 1}, g.along(0, t)
	first, down := g.row(t).times(fixed(t, 16)), k.times(g.extent(t, x.limit+1)).plus(x)
	a, b := g.sized(m.Float, first.plus(fixed(t, 64))), g.sized(m.Float, down).At(down.node)
	amount := m.And.Of(g.sized(t, k).At(k.node), m.Number(t, 3))
	start, cursor := first.node, g.variable("cursor", t)
	next, moved := m.Add.Of(cursor, amount), m.Sub.Of(cursor, start)
	if g.oneIn(3) {
		start, cursor = addressOf(a, first.node), g.variable("cursor", m.PointerInto(a))
		next = advance(cursor, m.Float, amount)
		moved = pick(g, m.Distance.New(m.Long, cursor, start), m.Precedes.New(m.Int, start, cursor))
	}
	sum := g.variable("sum", m.Float)
	loop := countUp(k.node, depth.node, m.Assign.Do(sum, m.Add.Of(sum, m.Mul.Of(a.At(first.plus(k).node), b))),
		when(less(m.Number(m.Float, 1), b), m.Assign.Do(cursor, next)))
	return when(g.activity(), m.Assign.Do(sum, m.Number(m.Float, 0)), m.Assign.Do(cursor, start), loop,
		g.accumulateScalar(sum), m.Assign.Do(g.buffer("moved", moved.Type, g.item.limit+1).At(g.item.node), moved))
}

// pointerDistance subtracts or compares two addresses in an input, and reads at their distance.
func (g *generator) pointerDistance(s scope, _ m.Type) *m.Node {
	in := pick(g, g.inputs...)
	a := addressOf(in, g.index(in.Length, s.any(0)))
	b := addressOf(in, g.index(in.Length, need{g.oneIn(2), 0, s.visible}))
	gap := m.Distance.New(m.Long, b, a).To(pick(g, m.Int, m.Long))
	return m.If.Do(m.Precedes.New(m.Int, a, b), m.Block.Do(g.accumulateScalar(g.scalarOf(in.At(gap)))),
		m.Block.Do(g.accumulateScalar(gap)))
}
