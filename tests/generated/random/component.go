package random

import m "trefoil/tests/generated/model"

// selection returns some components of a place that is a vector.
func (g *generator) selection(place *m.Node, n need) *m.Node {
	lanes := place.Type.Lanes
	switch kind := g.IntN(4); {
	case lanes == 1:
		return place
	case kind == 0 && !place.IsSelection():
		return place.Subscript(g.index(lanes, n))
	case kind == 1 && lanes != 3:
		place = place.Half(pick(g, "lo", "hi", "even", "odd"))
	default:
		place = place.Components(g.Perm(lanes)[:min(lanes, pick(g, 1, 2, 2, 3, 4))], g.oneIn(2))
	}
	if g.oneIn(4) {
		return g.selection(place, n)
	}
	return place
}

// sharedVectors is an array in which the components of each vector belong to several work-items.
type sharedVectors struct {
	array         *m.Object
	vector, share *m.Node // the work-item's vector, and its number among those that have a part in that
	shares        int
}

func (g *generator) newSharedVectors(local bool) sharedVectors {
	t, owner := g.numberType().By(pick(g, 2, 2, 3, 4, 4, 4, 8)), pick(g, g.owners...)
	if local {
		owner = g.local
	}
	v := sharedVectors{shares: t.Lanes}
	if t.Lanes != 3 && g.oneIn(2) {
		v.shares = 2
	}
	length := owner.limit/v.shares + 1
	shares, vectors := m.Number(owner.node.Type, v.shares), m.Number(owner.node.Type, length)
	v.vector, v.share = m.Div.Of(owner.node, shares), m.Rem.Of(owner.node, shares)
	if g.oneIn(4) { // the work-items that share a vector are far apart
		v.vector, v.share = m.Rem.Of(owner.node, vectors), m.Div.Of(owner.node, vectors)
	}
	if local {
		v.array = g.zeroed("vectors", t, length, true)
	} else {
		v.array = g.buffer("vectors", t, length)
	}
	return v
}

// componentStores has work-items assign to different components of the same vectors.
func (g *generator) componentStores(s scope) *m.Node {
	local := s.together && g.oneIn(2)
	v := g.newSharedVectors(local)
	vector := v.array.At(v.vector)
	var stores *m.Node
	if v.shares == vector.Type.Lanes && (v.shares > 4 || g.oneIn(2)) {
		stores = g.perhapsGuarded(s, g.change(vector.Subscript(v.share), s.any(0)))
	} else {
		stores = m.Block.Do()
		for share, part := range g.partition(vector, v.shares) {
			isOwn := m.Equal.New(m.Int, v.share, m.Number(v.share.Type, share))
			stores = m.If.Do(isOwn, m.Block.Do(g.change(part, s.any(0))), m.Block.Do(stores))
		}
	}
	if !local {
		return stores
	}
	read := g.accumulateScalar(g.scalarOf(v.array.At(g.index(v.array.Length, s.any(0)))))
	return m.Block.Do(stores, g.barrier.Do(), read, g.barrier.Do())
}

// partition cuts a vector into parts of equal length.
func (g *generator) partition(vector *m.Node, count int) (parts []*m.Node) {
	if count == 2 && g.oneIn(2) {
		names := pick(g, [2]string{"lo", "hi"}, [2]string{"odd", "even"})
		return []*m.Node{vector.Half(names[0]), vector.Half(names[1])}
	}
	lanes, each := g.Perm(vector.Type.Lanes), vector.Type.Lanes/count
	for i := range count {
		parts = append(parts, vector.Components(lanes[i*each:][:each], g.oneIn(2)))
	}
	return parts
}
