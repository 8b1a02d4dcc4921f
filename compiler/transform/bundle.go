package transform

import (
	"cmp"
	"maps"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	passesNoEffect        legal.Condition = "bundle/effect: no access passes an atomic, a fence, a barrier or a call"
	passesNoAlias         legal.Condition = "bundle/alias: nor one at an unknown distance in memory that may overlap its own"
	loadPassesNoStore     legal.Condition = "bundle/load: a load passes no store to its bytes"
	storePassesNoAccess   legal.Condition = "bundle/store: a store passes no access to its bytes"
	loadPassesNoLateStore legal.Condition = "bundle/crossing: a load that moves up crosses no store to its bytes that moves down"
	elementsLineUp        legal.Condition = "bundle/elements: the accesses lie a whole number of elements apart"
	storesLeaveNoGap      legal.Condition = "bundle/gap: a joined store writes no byte that none of its members does"
)

// Bundle joins loads, or stores, that a work-item makes next to each other into one of a source vector.
// Where its neighbours' addresses are far off, that is moved whole and transposed, in place of a gather
// for each element.
func (it *Item) Bundle(s *analysis.Shapes, bounded func(root llvm.Value) bool) {
	b := bundler{
		Builder: it.Index.Context().NewBuilder(), module: it.Func.Module(), shapes: s,
		classes: it.aliasClasses(), bounded: bounded,
	}
	defer b.Dispose()
	for _, n := range s.Nodes {
		for _, inst := range n.Instructions {
			b.visit(inst)
		}
		b.open = nil
	}
	if it.Audit != nil {
		b.auditBundles(it.Audit)
	}
	for _, group := range b.all {
		for _, run := range group.runs() {
			b.join(group, run)
		}
	}
}

const (
	mostOpenGroups = 32
	longestBundle  = 16 // elements
)

// A member is an access to the bytes from start up to end, counted from its group's address.
type member struct {
	inst       llvm.Value
	start, end int64
	order      int
}

func (m member) overlaps(other member) bool { return m.start < other.end && other.start < m.end }

// A group is accesses at constant distances, which can all be made at the first load or the last store.
type group struct {
	op      llvm.Opcode
	root    llvm.Value
	terms   map[llvm.Value]int64
	size    int64 // of an element
	members []member
	written []member // the stores that may come after the first load
}

type bundler struct {
	llvm.Builder
	module    llvm.Module
	shapes    *analysis.Shapes
	classes   map[llvm.Value]int
	bounded   func(root llvm.Value) bool
	open, all []*group
}

func (b *bundler) visit(inst llvm.Value) {
	if !analysis.IsPlain(inst) {
		if passesNoEffect.Fails(inst.TouchesMemory() || inst.HasSideEffects()) && !analysis.IsAssertion(inst) {
			b.open = nil
		}
		return
	}
	scattered := isScattered(b.shapes, inst)
	if !scattered && b.open == nil {
		return
	}
	address, t := analysis.Address(inst), analysis.AccessedType(inst)
	root := b.shapes.Roots.Of(address)
	place := analysis.Decompose(b.module, address, b.bounded(root))
	own := &group{op: inst.Opcode(), root: root, terms: place.Terms, size: int64(t.Elem().Bits() / 8)}
	m := member{inst: inst, start: place.Constant, end: place.Constant + int64(b.module.StoreSizeOf(t))}
	b.open = slices.DeleteFunc(b.open, func(g *group) bool { return b.ends(g, own, m) })
	if scattered {
		b.enrol(own, m)
	}
}

// ends reports whether an access keeps later ones from joining a group.
func (b *bundler) ends(g, access *group, m member) bool {
	switch {
	case g.op == llvm.Load && access.op == llvm.Load:
		return false
	case !maps.Equal(g.terms, access.terms):
		return passesNoAlias.Fails(b.mayOverlap(g.root, access.root))
	case g.op == llvm.Load:
		g.written = append(g.written, m)
		return len(g.written) > 4*longestBundle
	}
	return storePassesNoAccess.Fails(slices.ContainsFunc(g.members, m.overlaps))
}

func (b *bundler) mayOverlap(x, y llvm.Value) bool {
	class := func(root llvm.Value) (int, bool) {
		if !root.IsNil() && root.Opcode() == llvm.Alloca {
			return privateClass, true
		}
		c, known := b.classes[root]
		return c, known
	}
	first, firstKnown := class(x)
	second, secondKnown := class(y)
	return !firstKnown || !secondKnown || first == second
}

func (b *bundler) enrol(own *group, m member) {
	for _, g := range b.open {
		if g.op == own.op && g.size == own.size && maps.Equal(g.terms, own.terms) && len(g.members) < 8*longestBundle &&
			elementsLineUp.Holds((m.start-g.members[0].start)%g.size == 0) &&
			!loadPassesNoStore.Fails(slices.ContainsFunc(g.written, m.overlaps)) {
			m.order = len(g.members)
			g.members = append(g.members, m)
			return
		}
	}
	own.members = []member{m}
	for _, g := range b.open { // their stores may yet move past this load
		if own.op == llvm.Load && g.op == llvm.Store && maps.Equal(g.terms, own.terms) && loadPassesNoLateStore.Applies() {
			own.written = append(own.written, g.members...)
		}
	}
	b.open, b.all = append(b.open[max(len(b.open)-mostOpenGroups, 0):], own), append(b.all, own)
}

// runs cuts a group into the members that become one access. Loads may leave small gaps.
func (g *group) runs() (runs [][]member) {
	sorted := slices.SortedStableFunc(slices.Values(g.members), func(x, y member) int { return cmp.Compare(x.start, y.start) })
	gap := int64(0)
	if storesLeaveNoGap.Holds(g.op == llvm.Load) {
		gap = g.size
	}
	for len(sorted) > 0 {
		n, end := 1, sorted[0].end
		for ; n < len(sorted) && sorted[n].start <= end+gap && sorted[n].end-sorted[0].start <= min(longestBundle*g.size, 64); n++ {
			end = max(end, sorted[n].end)
		}
		if n > 1 {
			runs = append(runs, sorted[:n])
		}
		sorted = sorted[n:]
	}
	return runs
}

// anchor returns the member at whose place a run is made.
func (g *group) anchor(run []member) member {
	byOrder := func(x, y member) int { return x.order - y.order }
	if g.op == llvm.Store {
		return slices.MaxFunc(run, byOrder)
	}
	return slices.MinFunc(run, byOrder)
}

func (b *bundler) join(g *group, run []member) {
	anchor := g.anchor(run)
	start, end := run[0].start, slices.MaxFunc(run, func(x, y member) int { return cmp.Compare(x.end, y.end) }).end
	element := analysis.AccessedType(anchor.inst).Elem()
	t := element.Vector(int((end - start) / g.size))
	address := b.Before(anchor.inst).Offset(analysis.Address(anchor.inst), b.Int(64).Const(start-anchor.start))
	var whole llvm.Value
	if g.op == llvm.Load {
		whole = b.Load(t, address)
	} else {
		whole = b.Store(b.gather(t, run, g.size), address)
	}
	whole.SetAlignment(1)
	whole.CopyAliasInfo(anchor.inst)
	for _, m := range run {
		if g.op == llvm.Load {
			b.Before(m.inst)
			m.inst.ReplaceUses(b.extract(whole, m.inst.Type(), int((m.start-start)/g.size)))
		}
		m.inst.Erase()
	}
}

func (b *bundler) extract(whole llvm.Value, t llvm.Type, first int) llvm.Value {
	return splitter{b.Builder, b.module}.build(t, func(i int) llvm.Value {
		return b.Cast(llvm.BitCast, b.Member(whole, first+i), t.Elem())
	})
}

func (b *bundler) gather(t llvm.Type, run []member, size int64) llvm.Value {
	whole, s := t.Poison(), splitter{b.Builder, b.module}
	for _, m := range run {
		value := m.inst.Operand(0)
		for i := range value.Type().Len() {
			whole = b.WithMember(whole, b.Cast(llvm.BitCast, s.element(value, i), t.Elem()), int((m.start-run[0].start)/size)+i)
		}
	}
	return whole
}
