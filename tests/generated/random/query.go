package random

import m "trefoil/tests/generated/model"

// hostQueries compares the kernel's answers to some queries with the host's, which it gets as arguments.
func (g *generator) hostQueries(s scope) *m.Node {
	g.latest = true
	var statements []*m.Node
	for _, i := range g.Perm(len(m.Disagreements))[:g.between(2, 4)] {
		d := m.Disagreements[i]
		answer := g.object(m.Object{Name: "host", Space: m.Private, Type: m.UInt, Argument: true, Query: d.Query})
		difference := d.New(m.UInt).On(answer)
		record := m.Assign.Do(g.buffer("disagreement", m.UInt, g.item.limit+1).At(g.item.node), difference)
		if g.oneIn(3) {
			record = m.If.Do(difference, m.Block.Do(record), m.Block.Do(g.assignment(s.apart())))
		}
		statements = append(statements, record)
	}
	return m.Block.Do(statements...)
}
