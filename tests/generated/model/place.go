package model

import "fmt"

// The places, and the operations that take one.
var (
	variable = placeOp("$N", func(w *workItem, n *Node) place { return w.start(n.Object) })
	element  = placeOp("$N[$0]", locateElement)
	field    = partOp("$0.f$V", func(n *Node) int { return cellsOf(n.Kids[0].Type.Fields()[:n.Value]) })
	lane     = partOp("$0.s$V", func(n *Node) int { return int(n.Value) })

	// Assign takes a place and a value of its type.
	Assign = &Op{format: "$0 = $1", takesPlace: true, run: runAssign}
	// Address gives a pointer to an element of an array that has no Host. Its value holds the array's id and a cell.
	Address = &Op{format: "&$0", takesPlace: true, run: func(w *workItem, n *Node, _ int) uint64 {
		p := w.locate(n.Kids[0])
		require(p.cell >= 0 && p.cell <= len(p.cells), "a pointer out of bounds")
		w.pointees[p.object.ID] = p.object
		return uint64(p.object.ID)<<32 | uint64(p.cell)
	}}
	// LoadVector loads the scalars that start at an element.
	LoadVector = &Op{takesPlace: true,
		print: func(p *printer, n *Node) string {
			return fmt.Sprintf("vload%d(0, &%s)", n.Type.Lanes, p.print(n.Kids[0]))
		},
		run: func(w *workItem, n *Node, lane int) uint64 { return w.load(w.locate(n.Kids[0]).plus(lane)) },
	}
)

// Atomics update a place with a value, and give the old one. An atomic is a statement of its own, or the
// last operand of an assignment or of another atomic.
var (
	AtomicAdd = atomic("add", Add)
	Atomics   = []*Op{AtomicAdd, atomic("sub", Sub), atomic("min", Min), atomic("max", Max), atomic("and", And), atomic("or", Or), atomic("xor", Xor)}
)

// Place returns a variable as a place.
func (o *Object) Place() *Node { return variable.New(o.Type).On(o) }

// At returns an element of an array.
func (o *Object) At(index *Node) *Node { return o.Through(o.Type, index) }

// Through returns an element of type t, counted from where a pointer variable points.
func (o *Object) Through(t Type, index *Node) *Node { return element.New(t, index).On(o) }

// Field returns a field of a place that is a structure.
func (n *Node) Field(i int) *Node { return field.New(n.Type.Fields()[i], n).With(uint64(i)) }

// Lane returns one of the first ten lanes of a place that is a vector.
func (n *Node) Lane(i int) *Node { return lane.New(n.Type.By(1), n).With(uint64(i)) }

func (w *workItem) locate(n *Node) place { return n.Op.locate(w, n) }

func placeOp(format string, locate func(*workItem, *Node) place) *Op {
	return &Op{format: format, locate: locate, run: func(w *workItem, n *Node, lane int) uint64 {
		return w.load(locate(w, n).plus(lane))
	}}
}

func partOp(format string, offset func(*Node) int) *Op {
	op := placeOp(format, func(w *workItem, n *Node) place { return w.locate(n.Kids[0]).plus(offset(n)) })
	op.takesPlace = true
	return op
}

func locateElement(w *workItem, n *Node) place {
	base, index := w.start(n.Object), w.eval(n.Kids[0], 0)
	require(Int.Wrap(index) == index, "an access out of bounds")
	if n.Object.Type.Kind == Pointer {
		pointer := w.load(base)
		base = w.start(w.pointees[int(pointer>>32)]).plus(int(uint32(pointer)))
	}
	return base.plus(int(index) * n.Type.Cells())
}

func runAssign(w *workItem, n *Node, _ int) uint64 {
	values := make([]uint64, 0, 16)
	for lane := range n.Kids[0].Type.Cells() {
		values = append(values, w.eval(n.Kids[1], lane))
	}
	target := w.locate(n.Kids[0])
	for lane, value := range values {
		w.store(target.plus(lane), value)
	}
	return onward
}

func atomic(name string, combine *Op) *Op {
	return &Op{takesPlace: true,
		print: func(p *printer, n *Node) string {
			prefix := map[int]string{32: "atomic_", 64: "atom_"}[n.Kids[0].Type.Bits]
			return p.expand(prefix+name+"(&$0, $1)", n)
		},
		run: func(w *workItem, n *Node, _ int) uint64 {
			t, value, p := n.Kids[0].Type, w.eval(n.Kids[1], 0), w.locate(n.Kids[0])
			w.touch(p, update)
			old, as := p.cells[p.cell], t
			if combine == Add || combine == Sub {
				as = t.As(Unsigned) // atomic sums wrap around
			}
			p.cells[p.cell] = t.Wrap(combine.integer(as, old, value))
			return choose(n.Type == Void, onward, old)
		},
	}
}
