package random

import m "trefoil/tests/generated/model"

// record is some bytes that belong to a work-item, which it takes for numbers of any width.
type record struct {
	start *m.Node // the first byte
	size  int
}

var viewTypes = []m.Type{
	m.UChar, m.UChar, m.Char, m.UShort, m.Short, m.UInt, m.UInt, m.Int, m.ULong, m.UChar.By(4), m.UInt.By(2),
}

func (g *generator) newRecord() *record {
	size, owner := pick(g, 8, 16, 16, 16, 24, 32), pick(g, g.owners...)
	var bytes *m.Object
	switch kind := g.IntN(5); {
	case kind == 0:
		bytes = g.object(m.Object{Name: "bytes", Space: m.Private, Type: m.UChar, Length: size})
		bytes.Zeroed, bytes.Aligned = true, 8
		return &record{bytes.At(m.Number(m.Int, 0)), size}
	case kind == 1 && g.grouped:
		owner = g.local
		bytes = g.zeroed("bytes", m.UChar, size*(owner.limit+1), true)
		bytes.Argument, bytes.Aligned = false, 8
	default:
		bytes = g.buffer("bytes", m.UChar, size*(owner.limit+1))
	}
	return &record{bytes.At(m.Mul.Of(owner.node, m.Number(owner.node.Type, size))), size}
}

// view returns a number that lies in the record, mostly at a constant place.
func (g *generator) view(t m.Type, n need) *m.Node {
	if g.oneIn(4) {
		return g.record.start.View(t, g.index(g.record.size/sizeOf(t), n))
	}
	return g.record.near(t, g.IntN(g.record.size))
}

// near returns the number that holds a byte of the record, or the nearest one.
func (r *record) near(t m.Type, offset int) *m.Node {
	return r.start.View(t, m.Number(m.Int, min(max(offset, 0), r.size-1)/sizeOf(t)))
}

func sizeOf(t m.Type) int { return t.Lanes * t.Bits / 8 }

// mixedWidths has stores of one width walk along the record, between loads of another width from around them.
// Nothing else accesses memory meanwhile, so that the compiler may join them.
func (g *generator) mixedWidths(scope) *m.Node {
	if g.record == nil {
		g.record = g.newRecord()
	}
	loaded, stored := pick(g, viewTypes...), pick(g, viewTypes...)
	if sizeOf(loaded) < sizeOf(stored) && !g.oneIn(4) {
		loaded, stored = stored, loaded
	}
	if g.oneIn(2) {
		loaded, stored = pick(g, m.UShort, m.UInt, m.Int), pick(g, m.UChar, m.Char)
	}
	sum, direction := g.variable("sum", m.UInt), pick(g, 1, 1, -1)
	statements := []*m.Node{m.Assign.Do(sum, pick(g, g.ids...).node.To(m.UInt))}
	// The walk starts just before the edge between two loaded numbers.
	step := direction * sizeOf(stored)
	at := g.between(1, max(g.record.size/sizeOf(loaded)-1, 1))*sizeOf(loaded) - max(step, 0)
	for range g.between(2, 4) {
		value := pick(g, spread(sum.To(stored.By(1)), stored), g.constant(stored))
		statements = append(statements, m.Assign.Do(g.record.near(stored, at), value))
		for range pick(g, 0, 1, 1, 1, 1, 1, 2) {
			t := pick(g, loaded, loaded, loaded, loaded, pick(g, viewTypes...))
			read := g.scalarOf(g.record.near(t, at+direction*pick(g, -1, -1, -1, 0, 1, 2)*sizeOf(t))).To(m.UInt)
			statements = append(statements, m.Assign.Do(sum, m.Add.Of(m.Mul.Of(sum, m.Number(m.UInt, 31)), read)))
		}
		at += step
	}
	return m.Block.Do(append(statements, g.accumulateScalar(sum))...)
}
