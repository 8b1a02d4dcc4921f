package random

import (
	"math/bits"
	"slices"

	m "trefoil/tests/generated/model"
)

// bounded is an integer expression whose value lies between zero and a limit.
type bounded struct {
	node  *m.Node
	limit int
}

func (g *generator) indexType() m.Type {
	return pick(g, m.Int, m.Int, m.Int, m.UInt, m.UInt, m.ULong, m.Long)
}

// term returns a small number of type t: an id, a size or a loop's counter.
func (g *generator) term(t m.Type, n need) bounded {
	from := g.sizes
	if !n.uniform && !g.oneIn(4) {
		from = g.ids
	}
	b := pick(g, from...)
	if len(n.counters) > 0 && g.oneIn(3) {
		if c := pick(g, n.counters...); c.uniform || !n.uniform {
			b = c.bounded
		}
	}
	return bounded{b.node.To(t), b.limit}
}

// idTransforms are what kernels do to ids, with a small constant k.
var idTransforms = []func(b bounded, k int, number func(int) *m.Node) bounded{
	func(b bounded, k int, number func(int) *m.Node) bounded {
		return bounded{m.Mul.Of(b.node, number(k)), b.limit * k}
	},
	func(b bounded, k int, number func(int) *m.Node) bounded {
		return bounded{m.Add.Of(b.node, number(k)), b.limit + k}
	},
	func(b bounded, _ int, number func(int) *m.Node) bounded {
		return bounded{m.Sub.Of(number(b.limit), b.node), b.limit}
	},
	func(b bounded, k int, number func(int) *m.Node) bounded {
		return bounded{m.Xor.Of(b.node, number(k)), 1<<bits.Len(uint(b.limit|k)) - 1}
	},
	func(b bounded, k int, number func(int) *m.Node) bounded {
		return bounded{m.Or.Of(b.node, number(k)), b.limit + k}
	},
	func(b bounded, k int, number func(int) *m.Node) bounded {
		return bounded{m.And.Of(b.node, number(-k)), b.limit}
	},
	func(b bounded, k int, number func(int) *m.Node) bounded {
		return bounded{m.Div.Of(b.node, number(k)), b.limit / k}
	},
	func(b bounded, k int, number func(int) *m.Node) bounded {
		return bounded{m.Rem.Of(b.node, number(k)), k - 1}
	},
	func(b bounded, k int, number func(int) *m.Node) bounded {
		return bounded{m.Shr.Of(b.node, number(k%5)), b.limit >> (k % 5)}
	},
	func(b bounded, k int, number func(int) *m.Node) bounded {
		return bounded{m.Shl.Of(b.node, number(k%3)), b.limit << (k % 3)}
	},
	func(b bounded, k int, number func(int) *m.Node) bounded {
		return bounded{m.And.Of(m.Add.Of(b.node, number(k)), number(63)), 63}
	},
	// The next two leave the low bits as they are, and give the others a stride.
	func(b bounded, k int, _ func(int) *m.Node) bounded {
		spilled := m.Mul.Of(b.node.To(m.ULong), m.Number(m.ULong, k<<32|1))
		return bounded{spilled.To(m.UInt).To(b.node.Type), b.limit}
	},
	func(b bounded, k int, _ func(int) *m.Node) bounded {
		spilled := m.Mul.Of(b.node.To(m.UInt), m.Number(m.UInt, k<<16|1))
		return bounded{spilled.To(m.UShort).To(b.node.Type), b.limit}
	},
	// These two wrap around in a narrow type, in the middle of a vector of work-items.
	func(b bounded, k int, number func(int) *m.Node) bounded {
		return bounded{m.Add.Of(b.node, number(250-k)).To(m.UChar).To(b.node.Type), 255}
	},
	func(b bounded, k int, number func(int) *m.Node) bounded {
		wrapped := m.Add.Of(b.node, number(125-k)).To(m.Char).To(b.node.Type)
		return bounded{m.Add.Of(wrapped, number(128)), 255}
	},
}

// affine returns a sum of ids and sizes, mostly with constant strides.
func (g *generator) affine(t m.Type, n need) bounded {
	b := g.term(t, n)
	for b.limit < 1<<16 && g.oneIn(2) {
		switch k := pick(g, 1, 2, 2, 3, 4, 4, 7, 8, 16, 32); g.IntN(5) {
		case 0:
			other := g.term(t, n)
			b = bounded{m.Add.Of(b.node, other.node), b.limit + other.limit}
		case 1:
			row, pitch := g.term(t, n), pick(g, g.sizes...)
			b = bounded{m.Add.Of(m.Mul.Of(row.node, pitch.node.To(t)), b.node), row.limit*pitch.limit + b.limit}
		default:
			b = pick(g, pick(g, idTransforms[:2], idTransforms)...)(b, k, func(k int) *m.Node { return m.Number(t, k) })
		}
	}
	return b
}

// wrapping returns a number of type t that passes a limit of 32 bits as the ids grow.
func (g *generator) wrapping(t m.Type, n need) *m.Node {
	narrow := pick(g, m.Int, m.UInt)
	if g.farOffsets && !n.uniform && g.oneIn(2) {
		return query(m.GlobalID, g.IntN(g.dimensions)).To(pick(g, narrow, m.ULong, m.Short)).To(t)
	}
	start := m.Number(m.UInt, pick(g, 1<<31, 1<<32)-g.between(1, 40))
	return m.Add.Of(g.affine(m.UInt, n).node, start).To(narrow).To(t)
}

// index returns a number from zero up to length.
func (g *generator) index(length int, n need) *m.Node {
	t := g.indexType()
	b, last := g.affine(t, n), m.Number(t, length-1)
	return g.choose(
		form{"plain index", 10, func() *m.Node {
			if b.limit < length {
				return b.node
			}
			return pick(g, m.Rem.Of(b.node, m.Number(t, length)), m.Min.Of(b.node, last))
		}},
		form{"constant index", 1, func() *m.Node { return m.Number(t, g.IntN(length)) }},
		form{"clamped index", 2, func() *m.Node {
			t := t.As(m.Signed)
			shifted := m.Sub.Of(b.node.To(t), m.Number(t, g.between(1, 9)))
			return m.Min.Of(m.Max.Of(shifted, m.Number(t, 0)), last.To(t))
		}},
		form{"masked index", 1, func() *m.Node {
			return m.And.Of(b.node, m.Number(t, 1<<(bits.Len(uint(length))-1)-1))
		}},
		form{"wrapping index", 1, func() *m.Node {
			return m.Rem.Of(g.wrapping(m.ULong, n), m.Number(m.ULong, length))
		}},
		form{"indirect index", 2, func() *m.Node {
			if n.depth < 0 {
				return nil
			}
			return m.Rem.Of(g.leaf(n.deeper()).To(m.UInt), m.Number(m.UInt, length))
		}},
	)
}

// guardedLoad reads an input only if the index, which may be far outside it, is inside.
func (g *generator) guardedLoad(n need) *m.Node {
	in, t := pick(g, g.inputs...), pick(g, m.UInt, m.ULong)
	index := pick(g, g.wrapping(t, n), m.Sub.Of(g.affine(t, n).node, m.Number(t, g.IntN(20))),
		m.Mul.Of(g.affine(t, n).node, m.Number(t, pick(g, 5, 1<<20, 1<<29))))
	value := g.scalarOf(in.At(index))
	return m.Conditional.Of(m.Less.New(m.Int, index, m.Number(t, in.Length)), value, g.constant(value.Type))
}

func (o owned) index(slot *m.Node, origin int) *m.Node {
	t, index := o.owner.Type, o.owner
	if o.step > 1 {
		index = m.Mul.Of(index, m.Number(t, o.step))
	}
	if origin > 0 {
		index = m.Add.Of(index, m.Number(t, origin))
	}
	if o.slots == 1 {
		return index
	}
	return m.Add.Of(index, m.Mul.Of(slot.To(t), m.Number(t, o.pitch)))
}

func (g *generator) ownedElement(n need) *m.Node {
	o := pick(g, g.owned...)
	return o.at(g, pick(g, m.Number(o.owner.Type, g.IntN(o.slots)), g.index(o.slots, n)))
}

// at returns one of the work-item's slots, through either name of the memory.
func (o owned) at(g *generator, slot *m.Node) *m.Node {
	switch {
	case o.alias == nil:
		return o.array.At(o.index(slot, 0))
	case g.oneIn(2):
		return o.alias.At(o.index(slot, 0))
	}
	return o.array.At(o.index(slot, o.alias.Origin))
}

func (g *generator) sharedElement(index *m.Node) *m.Node {
	if g.shared.Space == m.Global {
		index = m.Add.Of(m.Mul.Of(g.group.node.To(index.Type), m.Number(index.Type, g.stretch)), index)
	}
	return g.shared.At(index)
}

func (g *generator) address(p pointer) *m.Node {
	array := pick(g, p.arrays...)
	return addressOf(array, g.index(array.Length-pointerRoom+1, need{}))
}

// element returns an element of an array that the work-item may read now, and write if that is asked for.
func (g *generator) element(n need, writable bool) *m.Node {
	at := func(array *m.Object) *m.Node { return array.At(g.index(array.Length, n)) }
	private := slices.Concat(g.private, n.arrays)
	var ways []func() *m.Node
	add := func(allowed bool, way func() *m.Node) {
		if allowed {
			ways = append(ways, way)
		}
	}
	add(!writable, func() *m.Node { return at(pick(g, g.inputs...)) })
	add(!writable && g.shared != nil, func() *m.Node { return g.sharedElement(g.index(g.stretch, n)) })
	add(!n.uniform && len(private) > 0, func() *m.Node { return at(pick(g, private...)) })
	add(!n.uniform && len(g.owned) > 0, func() *m.Node { return g.ownedElement(n) })
	add(!n.uniform && g.record != nil, func() *m.Node { return g.view(pick(g, viewTypes...), n) })
	// Only what the whole group has left alone is the same for all of it.
	add(g.table != nil && (g.table.ReadOnly && !writable || !g.table.ReadOnly && !n.uniform), func() *m.Node {
		return at(g.table)
	})
	for _, p := range g.pointers {
		add(!n.uniform && (!writable || !p.arrays[0].ReadOnly), func() *m.Node {
			return p.variable.Through(p.arrays[0].Type, g.index(pointerRoom, n))
		})
	}
	return pick(g, ways...)()
}

// numberOf returns a place, or one of its fields.
func (g *generator) numberOf(place *m.Node) *m.Node {
	if fields := place.Type.Fields(); fields != nil {
		return place.Field(g.IntN(len(fields)))
	}
	return place
}

// scalarOf returns a place, or one of its fields or lanes.
func (g *generator) scalarOf(place *m.Node) *m.Node {
	if place = g.numberOf(place); place.Type.Lanes > 1 {
		return place.Lane(g.IntN(min(place.Type.Lanes, 10)))
	}
	return place
}
