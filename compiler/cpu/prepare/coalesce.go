package prepare

import (
	"cmp"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/audit"
	"trefoil/compiler/cpu/shape"
	"trefoil/compiler/cpu/target"
	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	passesNoEffect      legal.Condition = "coalesce/effect: no access passes an atomic, a fence or a call"
	passesNoAlias       legal.Condition = "coalesce/alias: no access passes one that may alias it"
	loadPassesNoStore   legal.Condition = "coalesce/load: a load passes no store to its bytes"
	storePassesNoAccess legal.Condition = "coalesce/store: a store passes no access to its bytes"
	movesDoNotCross     legal.Condition = "coalesce/crossing: a rising load passes no sinking store to its bytes"
	elementsLineUp      legal.Condition = "coalesce/elements: a chain's accesses lie whole elements apart"
	storesLeaveNoGap    legal.Condition = "coalesce/gap: a chain of stores leaves no byte out"
)

// CoalesceAccesses joins the loads, or the stores, that a work-item makes to neighbouring elements into one access to a
// source vector:
//
//	sum = p[3*i] + p[3*i + 1] + p[3*i + 2];
//
// The vectorizer then moves that vector whole for each lane and transposes, in place of a gather for each element.
func CoalesceAccesses(fn *workitem.Function, s *shape.Shapes) {
	c := coalescer{
		Builder: fn.Index.Context().NewBuilder(), module: fn.IR(), shapes: s,
		classes: findAliasClasses(fn), memory: fn.Memory(fn.Func, 0), cpu: fn.Target,
	}
	for _, n := range s.Nodes {
		for _, inst := range n.Instructions {
			c.visit(inst)
		}
		c.open = nil
	}
	if fn.Audit != nil {
		c.auditChains(fn.Audit)
	}
	for _, group := range c.all {
		for _, chain := range group.chains(c.cpu) {
			c.join(group, chain)
		}
	}
}

// member is an access to the bytes from start up to end, counted from its group's address.
type member struct {
	inst       llvm.Value
	start, end int64
	order      int // in the block
}

// overlaps compares modulo 2^32, since the offsets of an affine form of 32 bits may wrap between two neighbours.
func (m member) overlaps(other member) bool {
	startsIn := func(x, y member) bool { return int64(uint32(x.start-y.start)) < y.end-y.start }
	return startsIn(m, other) || startsIn(other, m)
}

// accessGroup holds accesses at constant distances, which can all be made at the first load or at the last store.
type accessGroup struct {
	op      llvm.Opcode
	object  llvm.Value
	address analysis.AffineExpr // of the first member
	size    int64               // of an element
	members []member
	written []member // the stores that may come after the first load
}

type coalescer struct {
	llvm.Builder
	module    llvm.Module
	shapes    *shape.Shapes
	classes   aliasClasses
	memory    map[llvm.Value]workitem.Memory
	cpu       *target.Target
	open, all []*accessGroup // a later access may join the open ones
}

func (c *coalescer) visit(inst llvm.Value) {
	if !analysis.IsPlain(inst) {
		if passesNoEffect.Fails(inst.TouchesMemory() || inst.HasSideEffects()) && !analysis.IsAssertion(inst) {
			c.open = nil
		}
		return
	}
	scattered := shape.IsScattered(c.shapes, inst)
	if !scattered && c.open == nil {
		return
	}
	address, t := analysis.Address(inst), analysis.AccessedType(inst)
	object := c.shapes.Objects.Of(address)
	bits := 64
	if c.memory[object].Offsets32 {
		bits = 32
	}
	form := analysis.Decompose(c.module, address, bits)
	own := &accessGroup{op: inst.Opcode(), object: object, address: form, size: int64(t.Elem().Bits() / 8)}
	m := member{inst: inst, start: form.Constant, end: form.Constant + int64(c.module.StoreSizeOf(t))}
	c.open = slices.DeleteFunc(c.open, func(g *accessGroup) bool { return c.ends(g, own, m) })
	if scattered {
		c.addToGroup(own, m)
	}
}

// ends reports whether an access keeps later ones from joining a group.
func (c *coalescer) ends(g, access *accessGroup, m member) bool {
	switch {
	case g.op == llvm.Load && access.op == llvm.Load:
		return false
	case !g.address.SameTerms(access.address):
		return passesNoAlias.Fails(c.mayOverlap(g.object, access.object))
	case g.op == llvm.Load:
		g.written = append(g.written, m)
		return len(g.written) > analysis.MaxPassedStores
	}
	return storePassesNoAccess.Fails(slices.ContainsFunc(g.members, m.overlaps))
}

func (c *coalescer) mayOverlap(x, y llvm.Value) bool {
	first, firstKnown := c.classes.of(x)
	second, secondKnown := c.classes.of(y)
	return !firstKnown || !secondKnown || first == second
}

func (c *coalescer) addToGroup(own *accessGroup, m member) {
	for _, g := range c.open {
		isAlike := g.op == own.op && g.size == own.size && g.address.SameTerms(own.address)
		if isAlike && g.admits(m) {
			m.order = len(g.members)
			g.members = append(g.members, m)
			return
		}
	}
	own.members = []member{m}
	for _, g := range c.open { // their stores may yet move past this load
		if own.op == llvm.Load && g.op == llvm.Store && g.address.SameTerms(own.address) && movesDoNotCross.Applies() {
			own.written = append(own.written, g.members...)
		}
	}
	c.open, c.all = append(c.open[max(len(c.open)-analysis.MaxOpenAccessGroups, 0):], own), append(c.all, own)
}

func (g *accessGroup) admits(m member) bool {
	isAligned := elementsLineUp.Holds((m.start-g.members[0].start)%g.size == 0)
	isOverwritten := loadPassesNoStore.Fails(slices.ContainsFunc(g.written, m.overlaps))
	return isAligned && !isOverwritten && len(g.members) < analysis.MaxAccessesInGroup
}

// chains cuts a group into the members that become one access. Loads may leave small gaps.
func (g *accessGroup) chains(cpu *target.Target) (chains [][]member) {
	maxBytes := min(int64(cpu.MaxChainElements)*g.size, cpu.MaxChainBytes)
	byStart := func(x, y member) int { return cmp.Compare(x.start, y.start) }
	sorted, gap := slices.SortedStableFunc(slices.Values(g.members), byStart), int64(0)
	if storesLeaveNoGap.Holds(g.op == llvm.Load) {
		gap = g.size
	}
	for len(sorted) > 0 {
		n, end := 1, sorted[0].end
		for ; n < len(sorted) && sorted[n].start <= end+gap && sorted[n].end-sorted[0].start <= maxBytes; n++ {
			end = max(end, sorted[n].end)
		}
		if n > 1 {
			chains = append(chains, sorted[:n])
		}
		sorted = sorted[n:]
	}
	return chains
}

// anchor returns the member at whose position the access of a whole chain is made.
func (g *accessGroup) anchor(chain []member) member {
	byOrder := func(x, y member) int { return x.order - y.order }
	if g.op == llvm.Store {
		return slices.MaxFunc(chain, byOrder)
	}
	return slices.MinFunc(chain, byOrder)
}

func (c *coalescer) join(g *accessGroup, chain []member) {
	anchor := g.anchor(chain)
	start, end := chain[0].start, slices.MaxFunc(chain, func(x, y member) int { return cmp.Compare(x.end, y.end) }).end
	element := analysis.AccessedType(anchor.inst).Elem()
	t := element.Vector(int((end - start) / g.size))
	address := c.Before(anchor.inst).Offset(analysis.Address(anchor.inst), c.Int(64).Const(start-anchor.start))
	var joined llvm.Value
	if g.op == llvm.Load {
		joined = c.Load(t, address)
	} else {
		joined = c.Store(c.buildVector(t, chain, g.size), address)
	}
	joined.SetAlignment(1)
	joined.CopyAliasInfo(anchor.inst)
	for _, m := range chain {
		if g.op == llvm.Load {
			m.inst.ReplaceUses(extract(c.Before(m.inst), joined, m.inst.Type(), int((m.start-start)/g.size)))
		}
		m.inst.Erase()
	}
}

func extract(b llvm.Builder, joined llvm.Value, t llvm.Type, first int) llvm.Value {
	return splitter{b}.build(t, func(i int) llvm.Value {
		return b.Cast(llvm.BitCast, b.Member(joined, first+i), t.Elem())
	})
}

func (c *coalescer) buildVector(t llvm.Type, chain []member, size int64) llvm.Value {
	joined, s := t.Poison(), splitter{c.Builder}
	for _, m := range chain {
		value, first := m.inst.Operand(0), int((m.start-chain[0].start)/size)
		for i := range value.Type().Len() {
			joined = c.WithMember(joined, c.Cast(llvm.BitCast, s.element(value, i), t.Elem()), first+i)
		}
	}
	return joined
}

// move is an access to memory, and its position among the instructions once the chains are joined.
type move struct {
	access llvm.Value
	to     int
}

// auditChains tests the distances within each chain, and that no two accesses overlap if they change order.
func (c *coalescer) auditChains(log *audit.Log) {
	positions, anchors := map[llvm.Value]int{}, map[llvm.Value]llvm.Value{}
	for _, inst := range c.shapes.Instructions() {
		positions[inst] = len(positions)
	}
	byPosition := func(x, y llvm.Value) int { return positions[x] - positions[y] }
	for _, g := range c.all {
		for _, chain := range g.chains(c.cpu) {
			anchor := g.anchor(chain)
			for _, m := range chain {
				anchors[m.inst] = anchor.inst
				c.Before(slices.MaxFunc([]llvm.Value{m.inst, anchor.inst}, byPosition))
				joined := c.addressIn(anchor.inst, chain[0].start-anchor.start+(m.start-chain[0].start)/g.size*g.size)
				log.Assert(c.Builder, c.Compare(llvm.EQ, c.addressIn(m.inst, 0), joined), m.inst, "coalesce-accesses",
					"two accesses lie a constant number of elements apart")
			}
		}
	}
	for _, n := range c.shapes.Nodes {
		var earlier []move
		for _, access := range analysis.Filter(n.Instructions, isAccess) {
			next := move{access, positions[cmp.Or(anchors[access], access)]}
			c.auditCrossings(log, earlier, next)
			earlier = append(earlier, next)
		}
	}
}

func (c *coalescer) auditCrossings(log *audit.Log, earlier []move, next move) {
	object := func(m move) llvm.Value { return c.shapes.Objects.Of(analysis.Address(m.access)) }
	isBelow := func(x, y move) llvm.Value {
		end := c.addressIn(x.access, int64(c.module.StoreSizeOf(analysis.AccessedType(x.access))))
		return c.Compare(llvm.ULE, end, c.addressIn(y.access, 0))
	}
	for _, first := range earlier {
		writes := analysis.IsWrite(first.access) || analysis.IsWrite(next.access)
		if first.to > next.to && writes && c.mayOverlap(object(first), object(next)) {
			log.Assert(c.Before(next.access), c.Or(isBelow(first, next), isBelow(next, first)), next.access,
				"coalesce-accesses", "an access does not overlap a store that it passes")
		}
	}
}

// addressIn returns the address of an access plus some bytes, in a form that can be compared with any other.
func (c *coalescer) addressIn(access llvm.Value, bytes int64) llvm.Value {
	address := c.Cast(llvm.AddrSpaceCast, analysis.Address(access), c.Ptr(analysis.GenericSpace))
	return c.Offset(address, c.Int(64).Const(bytes))
}
