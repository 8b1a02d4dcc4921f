package random

import (
	"fmt"
	"math"
	"slices"

	m "trefoil/tests/generated/model"
)

// objects are what the kernel's statements may use.
type objects struct {
	variables   []variable
	arguments   []*m.Node
	inputs      []*m.Object
	private     []*m.Object
	owned       []owned
	pointers    []pointer
	shared      *m.Object // a group reads any of its part; a write has barriers around it
	stretch     int       // the length of that part
	totals      *counters // global
	localTotals *counters // local
	locks       *locks
	record      *record
	table       *m.Object
}

// variable is a number or a vector. All of a group have the same value in one that is uniform.
type variable struct {
	node    *m.Node
	uniform bool
	counter bool // only its loop assigns to it
}

// owned is an array of which each work-item has some elements to itself.
type owned struct {
	array       *m.Object
	alias       *m.Object // a buffer that may overlap it
	owner       *m.Node
	slots       int
	step, pitch int // between owners, and between an owner's slots
}

// pointer is a variable that points into one of its arrays, with at least pointerRoom elements left.
type pointer struct {
	variable *m.Object
	arrays   []*m.Object
}

const pointerRoom = 3

// counters is an array that gets atomic updates of one kind, so that their order does not matter.
type counters struct {
	array  *m.Object
	update *m.Op
}

// subBufferAlignment is a multiple of the base address alignment of CPU devices.
const subBufferAlignment = 128

func (g *generator) chooseTypes() {
	more := 1
	if !g.plain {
		g.types, more = []m.Type{m.UInt, m.Int}, 2
	}
	for range more + g.IntN(2) {
		t := pick(g, m.Char, m.UChar, m.Short, m.UShort, m.Int, m.UInt, m.Long, m.ULong, m.Float,
			m.Float, m.Float, m.Double)
		if g.oneIn(4) {
			g.types = append(g.types, t.By(pick(g, 2, 2, 3, 4, 4, 4, 8, 16)))
		}
		g.types = append(g.types, t)
	}
}

func (g *generator) numberType() m.Type { return pick(g, g.types...) }

func (g *generator) elementType() m.Type {
	if !g.oneIn(6) {
		return g.numberType()
	}
	for _, array := range slices.Concat(g.inputs, g.private) {
		if array.Type.Kind == m.Record && !g.oneIn(3) {
			return array.Type
		}
	}
	var fields []m.Type
	for range g.between(2, 4) {
		fields = append(fields, g.numberType())
	}
	g.serial++
	return m.Struct(fmt.Sprint("Record", g.serial), fields)
}

// cell returns a value for one lane of a type: often small, at times at a limit.
func (g *generator) cell(t m.Type) uint64 {
	if t.Kind == m.Floating {
		return t.Round(math.Round(g.NormFloat64()*40) / pick(g, 1.0, 8, 7, 100))
	}
	r := g.Uint64()
	return t.Wrap(pick(g, r%8, r%8, r%200, r, r, -(r % 8), 1<<(t.Bits-1)-r%2))
}

func (g *generator) argument(name string, t m.Type, value func(m.Launch) uint64) *m.Node {
	o := g.object(m.Object{Name: name, Space: m.Private, Type: t, Argument: true})
	for _, l := range g.launches {
		l.Values[o] = value(l)
	}
	return o.Place()
}

func (g *generator) buffer(name string, t m.Type, length int) *m.Object {
	o := g.object(m.Object{Name: name, Space: m.Global, Type: t, Length: length, Argument: true, Restrict: g.oneIn(5)})
	slots, _ := t.Layout()
	o.Data = make([]uint64, length*len(slots))
	for i := range o.Data {
		o.Data[i] = g.cell(slots[i%len(slots)].Type)
	}
	return o
}

func (g *generator) localArray(name string, t m.Type, length int) *m.Object {
	return g.object(m.Object{Name: name, Space: m.Local, Type: t, Length: length, Argument: g.oneIn(3)})
}

// defineObjects makes the objects in such an order that the first value of each uses only those before it.
func (g *generator) defineObjects() {
	for range 2 {
		t := g.numberType().By(1)
		g.arguments = append(g.arguments, g.argument("arg", t, func(m.Launch) uint64 { return g.cell(t) }))
	}
	g.defineInputs()
	if g.oneIn(6) {
		g.table = g.newTable()
	}
	variables, arrays, depth := g.between(2, min(2+g.budget/2, 7)), g.IntN(3), 1
	if g.budget < 6 {
		arrays, depth = pick(g, 0, 0, 1), g.IntN(2)
	}
	if g.plain {
		variables, arrays, depth = g.between(1, 2), 0, -1
	}
	for i := range variables {
		v := variable{uniform: i > 0 && g.oneIn(4)}
		if t := g.numberType(); g.sometimes("unspecified", 40) {
			v.node = g.variable("unset", t)
			v.node.Object.Unset = true
		} else {
			v.node = g.define("v", g.value(t, need{uniform: v.uniform, depth: depth}))
		}
		g.variables = append(g.variables, v)
	}
	for range arrays {
		array, fill := g.privateArray()
		g.private = append(g.private, array)
		g.fillFirst(array, fill)
	}
	for range g.between(1, 2) {
		g.defineOutput()
	}
	if !g.plain && g.oneIn(3) {
		g.definePointer(pick(g, g.inputs, g.private))
	}
	g.totals = &counters{g.buffer("totals", g.atomicType(), g.between(1, 20)),
		pick(g, append(m.Atomics, m.AtomicAdd)...)}
	if g.grouped {
		g.defineGroupObjects()
	}
}

func (g *generator) atomicType() m.Type {
	return pick(g, m.Int, m.UInt, m.Int, m.UInt, m.Long, m.ULong)
}

func (g *generator) defineInputs() {
	for t := g.numberType(); len(g.inputs) < 3; {
		in := g.buffer("in", t, pick(g, 1, 1, 2, 4)*(g.item.limit+1)+pick(g, 20, 300))
		in.ReadOnly = true
		if _, size := t.Layout(); size*in.Length < 16<<10 && g.oneIn(6) {
			in.Space = m.Constant
		}
		if g.inputs = append(g.inputs, in); !g.oneIn(3) {
			t = g.elementType()
		}
	}
}

// privateArray returns a new array, and the statement that gives it values.
func (g *generator) privateArray() (*m.Object, *m.Node) {
	o := m.Object{Name: "mine", Space: m.Private, Type: g.elementType(),
		Length: pick(g, 1, 3, 4, 4, 8, 13, 32), Zeroed: g.oneIn(3)}
	if len(g.private) > 0 && g.oneIn(2) {
		o.Type = g.private[0].Type
	}
	array := g.object(o)
	if array.Zeroed {
		return array, m.Block.Do()
	}
	return array, g.fill(m.Number(m.Int, 0), m.Number(m.Int, 1), array.Length, array.At)
}

// fill makes a loop that gives a value to the places from first on, a step apart, up to an end.
func (g *generator) fill(first, step *m.Node, end int, at func(index *m.Node) *m.Node) *m.Node {
	i := g.variable("i", first.Type)
	body := g.initialize(at(i), func(t m.Type) *m.Node {
		if g.budget < 6 && !g.oneIn(4) { // a small kernel spends its time to compile on its statements
			return g.combine(spread(pick(g, g.ids...).node.To(t.By(1)), t), spread(i.To(t.By(1)), t))
		}
		return g.combine(g.value(t, need{}), spread(i.To(t.By(1)), t))
	})
	loop := m.For.Do(m.Less.New(m.Int, i, m.Number(i.Type, end)), m.Assign.Do(i, m.Add.Of(i, step)), body)
	return m.Block.Do(m.Assign.Do(i, first), loop)
}

// initialize assigns to a place, or to each of its fields.
func (g *generator) initialize(place *m.Node, value func(m.Type) *m.Node) *m.Node {
	var statements []*m.Node
	for i, t := range place.Type.Fields() {
		statements = append(statements, m.Assign.Do(place.Field(i), value(t)))
	}
	if statements == nil {
		return m.Block.Do(m.Assign.Do(place, value(place.Type)))
	}
	return m.Block.Do(statements...)
}

// divide gives each owner some slots, which lie side by side or a whole row apart.
func (g *generator) divide(owner bounded) (o owned, length int) {
	t := owner.node.Type
	switch g.IntN(6) {
	case 0:
		owner.node = m.Sub.Of(m.Number(t, owner.limit), owner.node)
	case 1:
		owner = bounded{m.Xor.Of(owner.node, m.Number(t, g.between(1, 31))), owner.limit | 31}
	}
	o = owned{owner: owner.node, slots: pick(g, 1, 1, 2, 3, 4), step: 1, pitch: owner.limit + 1}
	if g.oneIn(2) {
		o.step, o.pitch = o.slots, 1
	}
	return o, o.slots * (owner.limit + 1)
}

func (g *generator) defineOutput() {
	t := g.elementType()
	o, length := g.divide(pick(g, g.owners...))
	origin := 0
	if _, size := t.Layout(); g.oneIn(3) && subBufferAlignment%size == 0 {
		o.alias = g.buffer("alias", t, length)
		origin = g.IntN(3) * subBufferAlignment / size
	}
	o.array = g.buffer("out", t, origin+length)
	if o.alias != nil {
		o.alias.Host, o.alias.Origin, o.alias.Restrict, o.array.Restrict = o.array, origin, false, false
	}
	g.owned = append(g.owned, o)
}

func (g *generator) definePointer(from []*m.Object) {
	if len(from) == 0 {
		return
	}
	t := m.PointerInto(pick(g, from...))
	arrays := slices.DeleteFunc(slices.Clone(from), func(o *m.Object) bool {
		return m.PointerInto(o) != t || o.Length < pointerRoom
	})
	if len(arrays) > 0 {
		p := pointer{arrays: arrays}
		p.variable = g.define("p", g.address(p)).Object
		g.pointers = append(g.pointers, p)
	}
}

func (g *generator) defineGroupObjects() {
	if g.oneIn(4) {
		o, length := g.divide(g.local)
		o.array = g.localArray("own", g.numberType(), length)
		g.fillFirst(o.array, g.fill(m.Number(m.Int, 0), m.Number(m.Int, 1), o.slots, func(slot *m.Node) *m.Node {
			return o.array.At(o.index(slot, 0))
		}))
		g.owned = append(g.owned, o)
	}
	if g.focus.name == "atomic" || g.oneIn(2) {
		g.localTotals = &counters{g.localArray("tally", g.atomicType(), g.between(1, 20)),
			pick(g, append(m.Atomics, m.AtomicAdd)...)}
		g.fillFirst(g.localTotals.array,
			g.fill(g.local.node, g.groupSize.node, g.localTotals.array.Length, g.localTotals.array.At))
	}
	g.stretch = pick(g, 1, 1, 2)*g.groupSize.limit + g.IntN(4)
	if g.barrier == m.FullBarrier && g.oneIn(2) {
		g.shared = g.buffer("shared", g.numberType(), g.stretch*(g.group.limit+1))
	} else {
		shared := g.localArray("shared", g.elementType(), g.stretch)
		g.fillFirst(shared, g.fill(g.local.node, g.groupSize.node, g.stretch, shared.At))
		g.shared = shared
	}
	g.prologue = append(g.prologue, g.barrier.Do())
}
