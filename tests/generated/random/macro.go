package random

import m "trefoil/tests/generated/model"

// macro returns an int that the build options define.
func (g *generator) macro() *m.Node {
	op := pick(g, m.Macros...)
	if g.macros[op] == nil {
		g.macros[op] = op.New(m.Int).With(g.Uint64N(100))
	}
	return g.macros[op]
}

// macroUse computes with macros, often in a program that overloads a built-in function. A runtime may declare
// the built-ins in another way for such a program, with names that the macros could replace.
func (g *generator) macroUse(s scope) *m.Node {
	value := g.value(m.Int, s.any(1))
	for range g.between(1, 3) {
		value = g.combine(value, g.macro())
	}
	if !g.oneIn(3) {
		value = pick(g, m.Overloads...).Of(value)
	}
	return g.accumulateScalar(value)
}

func (g *generator) versionGuard(s scope) *m.Node {
	return m.VersionGuard.Do(m.Block.Do(g.store(s)), m.Block.Do(pick(g, g.store, g.assignment)(s)))
}
