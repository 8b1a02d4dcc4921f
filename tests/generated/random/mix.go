package random

import (
	"slices"

	m "trefoil/tests/generated/model"
)

// Optional are the features that a program can be made without. Another runtime need not agree with the model on
// the first three.
var Optional = []string{
	"unspecified", "wait", "mixed widths", "lock", "components", "optional steps", "sub-groups", "aligned",
	"compared pointers", "long loop", "unroll", "dialect", "program scope", "denormals", "queries", "macros",
	"version guard",
}

// budgets are the numbers of statements in kernels that are not plain. The time to compile grows with them, so
// most are small.
var budgets = slices.Concat(slices.Repeat([]int{1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6}, 3), []int{8, 8, 10, 15, 25})

// focus is a form that a kernel favors, with what it needs. Small kernels would seldom have it otherwise.
type focus struct {
	name            string
	grouped, modern bool
	relaunched      bool // it has a second launch more often than not
	budget          int  // the least
}

var foci = []focus{
	{name: "lock"}, {name: "lock", grouped: true}, {name: "wait"}, {name: "wait", grouped: true},
	{name: "optional steps", grouped: true, modern: true}, {name: "sub-groups", grouped: true, modern: true},
	{name: "collective", grouped: true, modern: true}, {name: "atomic", grouped: true},
	{name: "components"}, {name: "mixed widths"}, {name: "unspecified"}, {name: "table loop"}, {name: "table loop"},
	{name: "compared pointers"}, {name: "release"}, {name: "benign race"}, {name: "idiom"},
	{name: "program scope", modern: true, relaunched: true}, {name: "denormals"}, {name: "queries", modern: true},
	{name: "macros"},
	{name: "loop", budget: 4}, {name: "loop", grouped: true, budget: 4}, {name: "if", budget: 4},
	{name: "call", budget: 3}, {name: "switch", budget: 2}, {name: "uneven loop", grouped: true, budget: 3},
}

// chooseMix decides how long the kernel is, and which forms it favors.
func (g *generator) chooseMix() {
	g.weights, g.budget = map[string]int{}, pick(g, budgets...)
	if g.plain = g.oneIn(3); g.plain {
		g.budget = pick(g, 1, 1, 1, 2, 2, 4)
		g.weights = map[string]int{"idiom": 20, "plain index": 5, "id test": 5, "tree": 5, "stage": 5, "combination": 5}
	}
	if !g.plain || g.oneIn(3) {
		g.focus = pick(g, foci...)
		g.budget = max(g.budget, g.focus.budget)
		g.weights[g.focus.name] = 60 / g.budget
	}
	for _, feature := range g.without {
		g.weights[feature] = 0
	}
}

// sometimes says whether to use an optional feature, in one case of n.
func (g *generator) sometimes(feature string, n int) bool {
	return g.oneIn(n) && !slices.Contains(g.without, feature)
}

// form is one way to make a node. It returns nil where it does not apply.
type form struct {
	name   string
	weight int
	make   func() *m.Node
}

// choose makes a node by one of the forms, of which the first must always apply. Each kernel has its own
// bias for and against each form, so that kernels differ more than a fixed mixture would let them.
func (g *generator) choose(forms ...form) *m.Node {
	total := 1
	for i, f := range forms {
		if _, known := g.weights[f.name]; !known {
			g.weights[f.name] = pick(g, 0, 1, 1, 1, 3)
		}
		forms[i].weight *= g.weights[f.name]
		total += forms[i].weight
	}
	for {
		i, draw := len(forms)-1, g.IntN(total)
		for ; i > 0 && draw >= forms[i].weight; i-- {
			draw -= forms[i].weight
		}
		if n := forms[i].make(); n != nil {
			return n
		}
	}
}
