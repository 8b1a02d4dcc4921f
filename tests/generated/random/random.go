// Package random makes kernels from seeds. It builds them so that they nearly always have one right result,
// and leaves it to the model to refuse the rest. It may import tests/generated/model and tests/opencl.
package random

import (
	"fmt"
	"math/rand/v2"

	m "trefoil/tests/generated/model"
)

// Program returns the program of a seed with its right results.
func Program(seed uint64) (m.Program, m.Case) {
	r := rand.New(rand.NewPCG(seed, 0))
	for {
		g := &generator{Rand: r}
		p := g.program()
		if c, err := p.Case(); err == nil {
			return g.thinBarriers(p, c)
		}
	}
}

// thinBarriers removes some of the barriers that the program can do without.
func (g *generator) thinBarriers(p m.Program, c m.Case) (m.Program, m.Case) {
	for range 3 {
		thinner, rate := p, 2+g.IntN(5)
		thinner.Body = p.Body.Without(func(n *m.Node) bool { return n.Op == g.barrier && g.oneIn(rate) })
		if thinner.Body == p.Body {
			continue
		}
		if thinnerCase, err := thinner.Case(); err == nil {
			p, c = thinner, thinnerCase
		}
	}
	return p, c
}

// generator makes one program.
type generator struct {
	*rand.Rand
	shape
	objects
	launches []m.Launch
	ids      []bounded // small numbers that follow the work-item's place
	sizes    []bounded // small numbers that a group shares
	types    []m.Type  // the numeric types that this kernel favors
	barrier  *m.Op
	prologue []*m.Node
	helpers  []helper
	plain    bool // it is short and made mostly of idioms, as the kernels are that the compiler does most for
	budget   int  // of statements
	serial   int
	weights  map[string]int
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) between(low, high int) int { return low + g.IntN(high-low+1) }

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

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

// object gives an object its id, and a name that starts with the one it has.
func (g *generator) object(o m.Object) *m.Object {
	g.serial++
	o.ID, o.Name = g.serial, fmt.Sprint(o.Name, g.serial)
	return &o
}

func (g *generator) variable(name string, t m.Type) *m.Node {
	return g.object(m.Object{Name: name, Space: m.Private, Type: t}).Place()
}

// define returns a new variable to which the kernel's prologue gives a value.
func (g *generator) define(name string, value *m.Node) *m.Node {
	v := g.variable(name, value.Type)
	g.prologue = append(g.prologue, m.Assign.Do(v, value))
	return v
}

func (g *generator) program() m.Program {
	g.weights, g.budget = map[string]int{}, pick(g, 3, 6, 10, 15, 25)
	if g.plain = g.oneIn(3); g.plain {
		g.budget = g.between(1, 4)
		g.weights = map[string]int{"idiom": 20, "plain index": 5, "id test": 5, "tree": 5, "stage": 5, "combination": 5}
	}
	g.chooseShape()
	g.chooseTypes()
	g.defineIDs()
	g.defineObjects()
	body := g.body()
	p := m.Program{Body: m.Block.Do(append(g.prologue, body...)...), Launches: g.launches}
	if g.modern {
		p.Options = pick(g, "-cl-std=CL2.0", "-cl-std=CL3.0")
	}
	return p
}

// body has a part that the whole group runs, if the kernel uses groups, and then one that work-items may leave.
func (g *generator) body() (statements []*m.Node) {
	leave := m.Return.Do()
	if g.grouped {
		together := scope{together: true, jumps: []*m.Node{leave}}
		for rest := g.budget / 4; g.budget > rest; {
			statements = append(statements, g.statement(together))
		}
		if g.tally != nil {
			statements = append(statements, g.readTally())
		}
	}
	var tail []*m.Node
	for apart := (scope{jumps: []*m.Node{leave}}); g.budget > 0; {
		tail = append(tail, g.statement(apart))
	}
	tail = append(tail, g.digest()...)
	item := g.item.node.To(m.Int)
	switch g.IntN(3) {
	case 0:
		tail = []*m.Node{when(m.Less.New(m.Int, item, g.count), tail...)}
	case 1:
		statements = append(statements, when(m.GreaterEqual.New(m.Int, item, g.count), leave))
	}
	return append(statements, tail...)
}

// digest folds the variables into the work-item's result.
func (g *generator) digest() []*m.Node {
	t := pick(g, m.UInt, m.ULong)
	result := g.buffer("result", t, g.item.limit+1).At(g.item.node)
	sum := result
	for _, v := range g.variables {
		value := v.node
		if value.Type.Lanes > 1 {
			value = value.Lane(g.IntN(min(value.Type.Lanes, 10)))
		}
		if value.Type.Kind == m.Floating {
			value = m.Bits.New(value.Type.As(m.Unsigned), value)
		}
		if !g.oneIn(6) {
			sum = m.Add.Of(m.Mul.Of(sum, m.Number(t, 31)), value.To(t))
		}
	}
	return []*m.Node{m.Assign.Do(result, sum)}
}

func when(condition *m.Node, then ...*m.Node) *m.Node {
	return m.If.Do(condition, m.Block.Do(then...), m.Block.Do())
}
