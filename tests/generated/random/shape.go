package random

import (
	"math"
	"slices"

	m "trefoil/tests/generated/model"
	"trefoil/tests/opencl"
)

// shape is what the kernel knows of its launches.
type shape struct {
	dimensions int
	mostItems  int
	grouped    bool // it uses local ids, local memory or barriers
	ported     bool // it computes its global ids from those of its group, as in CUDA
	modern     bool // it is OpenCL C 2.0 or later, which has non-uniform groups and collectives
	latest     bool // it needs OpenCL C 3.0
	farOffsets bool // its global ids are near a limit of their types

	item, local, group, groupSize bounded   // linear numbers, from zero
	owners                        []bounded // numberings of the work-items, which may be transposes of one another
	count                         *m.Node   // an argument: about the number of work-items
}

func (g *generator) chooseShape() {
	g.dimensions = pick(g, 1, 1, 1, 2, 2, 3)
	g.grouped, g.modern = g.focus.grouped || g.oneIn(3), g.focus.modern || g.oneIn(2)
	g.farOffsets, g.ported = g.oneIn(8), g.oneIn(4)
	g.mostItems = pick(g, 150, 300, 300, 700)
	if g.plain {
		g.mostItems = pick(g, 300, 700, 2000)
	}
	g.barrier = pick(g, m.LocalBarrier, m.FullBarrier)
	launches := pick(g, 1, 1, 1, 1, 1, 1, 1, 2)
	if g.focus.relaunched && g.oneIn(2) {
		launches = 2
	}
	for range launches {
		g.launches = append(g.launches,
			m.Launch{Range: g.indexSpace(), Values: map[*m.Object]uint64{}, Overlap: !g.oneIn(4)})
	}
	if len(g.launches) > 1 && g.oneIn(2) {
		g.launches[1].Range = g.launches[0].Range
	}
}

func product(sizes [3]uint64) int { return int(max(sizes[0], 1) * max(sizes[1], 1) * max(sizes[2], 1)) }

func (g *generator) indexSpace() opencl.Range {
	r := opencl.Range{Dimensions: g.dimensions}
	uneven, offset, square := g.modern && g.oneIn(3), g.oneIn(5), g.mostItems > 1000 && g.dimensions == 2 && !g.oneIn(4)
	for d := range g.dimensions {
		local := pick(g, 1, 2, 3, 4, 5, 8, 8, 16, 16, g.between(1, 20))
		if d == 0 && (g.dimensions == 1 || g.oneIn(4)) {
			local = pick(g, local, 16, 32, 32, 64, 64, 128, 256, g.between(17, 100))
		}
		r.Local[d], r.Global[d] = uint64(local), uint64(local*pick(g, 1, 2, 2, 3, 5, 9, g.between(1, 20)))
		if square {
			r.Global[d] = uint64(local * (g.between(24, 44)/local + 1))
		}
		if uneven {
			r.Global[d] -= g.Uint64N(r.Local[d])
		}
		if g.farOffsets {
			r.Offset[d] = pick[uint64](g, 1<<15, 1<<16, 1<<31, 1<<31, 1<<32, 1<<40) - g.Uint64N(r.Global[d]+8)
		} else if offset {
			r.Offset[d] = g.Uint64N(20)
		}
	}
	if product(r.Global) > g.mostItems || product(r.Local) > 256 {
		return g.indexSpace()
	}
	if !g.grouped && !g.ported && g.oneIn(2) {
		r.Local = [3]uint64{}
	}
	return r
}

// most returns the largest value of a figure in any launch.
func (g *generator) most(figure func(m.Launch) int) (most int) {
	for _, l := range g.launches {
		most = max(most, figure(l))
	}
	return most
}

func query(op *m.Op, dimension int) *m.Node { return op.New(m.ULong).With(uint64(dimension)) }

// linear numbers the points of a box, with the first dimension running fastest or, at times, the last.
func (g *generator) linear(name string, coordinate func(d int) *m.Node, size *m.Op, count int) bounded {
	t, order := g.indexType(), []int{0, 1, 2}[:g.dimensions]
	if !g.oneIn(4) {
		slices.Reverse(order)
	}
	n := coordinate(order[0]).To(t)
	for _, d := range order[1:] {
		n = m.Add.Of(m.Mul.Of(n, query(size, d).To(t)), coordinate(d).To(t))
	}
	number := g.define(name, n)
	number.Object.Volatile = g.oneIn(12)
	return bounded{number, count - 1}
}

// coordinate returns the global id, less the offset if there is one.
func (g *generator) coordinate(d int) *m.Node {
	if g.ported && g.isUniform() {
		t := g.indexType()
		return m.Add.Of(m.Mul.Of(query(m.GroupID, d).To(t), query(m.LocalSize, d).To(t)), query(m.LocalID, d).To(t))
	}
	if g.most(func(l m.Launch) int { return int(l.Offset[d]) }) == 0 {
		return query(m.GlobalID, d)
	}
	t := pick(g, m.UInt, m.ULong)
	return m.Sub.Of(query(m.GlobalID, d).To(t), query(m.GlobalOffset, d).To(t))
}

func (g *generator) isUniform() bool {
	return g.most(func(l m.Launch) (rest int) {
		for d := range l.Dimensions {
			rest += int(l.Global[d] % l.Local[d])
		}
		return rest
	}) == 0
}

func (g *generator) defineIDs() {
	g.item = g.linear("item", g.coordinate, m.GlobalSize, g.most(func(l m.Launch) int { return product(l.Global) }))
	g.ids = []bounded{g.item, g.item}
	g.owners = []bounded{g.item, g.item, g.linear("item", g.coordinate, m.GlobalSize, g.item.limit+1)}
	for d := range g.dimensions {
		size := g.most(func(l m.Launch) int { return int(l.Global[d]) })
		g.ids = append(g.ids, bounded{g.coordinate(d), size - 1})
		g.sizes = append(g.sizes, bounded{query(m.GlobalSize, d), size})
	}
	g.count = g.argument("count", m.Int, func(l m.Launch) uint64 {
		return uint64(max(product(l.Global)-pick(g, 0, 1, g.IntN(40)), 1))
	})
	g.sizes = append(g.sizes, bounded{g.count, g.item.limit + 1})
	for range 2 {
		g.sizes = append(g.sizes, bounded{g.argument("few", pick(g, m.Int, m.UInt), func(m.Launch) uint64 {
			return g.Uint64N(6)
		}), 5})
	}
	if g.grouped {
		g.defineGroupIDs()
	}
}

func groupCounts(l m.Launch) (counts [3]uint64) {
	for d := range l.Dimensions {
		counts[d] = uint64(math.Ceil(float64(l.Global[d]) / float64(l.Local[d])))
	}
	return counts
}

func (g *generator) defineGroupIDs() {
	each := func(op *m.Op) func(int) *m.Node { return func(d int) *m.Node { return query(op, d) } }
	g.local = g.linear("lid", each(m.LocalID), m.LocalSize, g.most(func(l m.Launch) int { return product(l.Local) }))
	g.group = g.linear("group", each(m.GroupID), m.GroupCount, g.most(func(l m.Launch) int {
		return product(groupCounts(l))
	}))
	size := query(m.LocalSize, 0)
	for d := range g.dimensions {
		if d > 0 {
			size = m.Mul.Of(size, query(m.LocalSize, d))
		}
		g.ids = append(g.ids, bounded{query(m.LocalID, d), g.most(func(l m.Launch) int { return int(l.Local[d]) - 1 })})
	}
	g.groupSize = bounded{g.define("size", size.To(g.local.node.Type)), g.local.limit + 1}
	g.ids = append(g.ids, g.local, g.local)
	// The last is the same for a whole group, though neither of its terms is.
	first := bounded{m.Sub.Of(g.coordinate(0).To(m.ULong), query(m.LocalID, 0)), g.item.limit}
	g.sizes = append(g.sizes, g.group, g.groupSize, first)
}
