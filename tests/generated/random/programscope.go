package random

import m "trefoil/tests/generated/model"

// keptPointer subtracts, compares and dereferences a program-scope pointer into a program-scope table. The setup
// kernel has left it there, or an earlier launch of this one, whose arguments may have given it another variant.
func (g *generator) keptPointer(s scope) *m.Node {
	table := g.newTable()
	table.Space, table.Argument = pick(g, m.Constant, m.Constant, m.Global), false
	table.ReadOnly = table.Space == m.Constant || g.oneIn(2)
	kept := g.object(m.Object{Name: "kept", Space: m.Global, Type: m.PointerInto(table)}).Place()
	zero := m.Number(m.Int, 0)
	g.setup = append(g.setup, m.Assign.Do(kept, addressOf(table, m.Number(m.Int, g.IntN(table.Length)))))
	somewhere := func() *m.Node { return addressOf(table, g.index(table.Length, s.any(0))) }
	distance := g.buffer("distance", m.Long, g.item.limit+1).At(g.item.node)
	use := m.Block.Do(m.Assign.Do(distance, m.Distance.New(m.Long, kept, addressOf(table, zero))),
		g.accumulateScalar(pick(g, m.SameAddress, m.Precedes).New(m.Int, kept, somewhere())),
		g.accumulateScalar(kept.Object.Through(table.Type, zero)))
	if len(g.launches) == 1 {
		return use
	}
	launchesLeft := uint64(len(g.launches))
	moves := g.argument("moves", m.Int, func(m.Launch) uint64 { launchesLeft--; return launchesLeft })
	isFirst := m.Equal.New(m.Int, g.item.node.To(m.Int), zero)
	return m.If.Do(moves, m.Block.Do(when(isFirst, m.Assign.Do(kept, somewhere()))), use)
}
