package model

import "fmt"

// The places, and the operations that take one.
var (
	variable       = &Op{format: "$N", run: runVariable, locate: locateVariable}
	sharedVariable = placeOp("$N", locateVariable)
	element        = placeOp("$N[$0]", locateElement)
	field          = partOp("$0.f$V", func(n *Node) int { return cellsOf(n.Kids[0].Type.Fields()[:n.Value]) })
	lane           = partOp("$0.s$V", func(n *Node) int { return int(n.Value) })

	// Assign takes a place and a value of its type. With the value 1, it is a compound assignment where it can be.
	Assign = &Op{print: printAssign, takesPlace: true, run: runAssign}
	// AssignSame assigns a scalar to a place that work-items share. All that do so in a launch store the same value.
	AssignSame = &Op{format: "$0 = $1", takesPlace: true, run: runAssignSame}
	// LoadVector loads the scalars that start at an element.
	LoadVector = &Op{takesPlace: true,
		print: func(p *printer, n *Node) string {
			return fmt.Sprintf("vload%d(0, &%s)", n.Type.Lanes, p.print(n.Kids[0]))
		},
		run: func(w *workItem, n *Node, lane int) uint64 { return w.load(w.locate(n.Kids[0]).plus(lane)) },
	}
)

// Place returns a variable as a place.
func (o *Object) Place() *Node {
	if o.Space != Private {
		return sharedVariable.New(o.Type).On(o)
	}
	return variable.New(o.Type).On(o)
}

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

func locateVariable(w *workItem, n *Node) place { return w.start(n.Object) }

// runVariable is most of what the model does. These variables are private, so they cannot race.
func runVariable(w *workItem, n *Node, lane int) uint64 {
	s := w.private.get(n.Object)
	require(s.defined[lane], "a read of an undefined value")
	return s.cells[lane]
}

func partOp(format string, offset func(*Node) int) *Op {
	return innerPlace(format, func(w *workItem, n *Node) place { return w.locate(n.Kids[0]).plus(offset(n)) })
}

func locateElement(w *workItem, n *Node) place {
	base, index := w.start(n.Object), w.eval(n.Kids[0], 0)
	require(Int.Wrap(index) == index, "an access out of bounds")
	if n.Object.Type.Kind == Pointer {
		pointer := w.load(base)
		base = w.start(w.pointee(pointer)).plus(int(uint32(pointer)))
	}
	return base.plus(int(index) * n.Type.Cells())
}

func runAssign(w *workItem, n *Node, _ int) uint64 {
	if n.Kids[0].Op == variable && n.Kids[0].Type.Lanes == 1 {
		value, s := w.eval(n.Kids[1], 0), w.private.get(n.Kids[0].Object)
		s.cells[0], s.defined[0] = value, true
		return onward
	}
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

// printAssign writes a compound assignment if the node's value asks for one and its operands allow it.
func printAssign(p *printer, n *Node) string {
	if value := n.Kids[1]; n.Value != 0 && value.Op.symbol != "" && value.Kids[0] == n.Kids[0] {
		return fmt.Sprintf("%s %s= %s", p.print(n.Kids[0]), value.Op.symbol, p.print(value.Kids[1]))
	}
	return p.expand("$0 = $1", n)
}

func runAssignSame(w *workItem, n *Node, _ int) uint64 {
	value, p := w.eval(n.Kids[1], 0), w.locate(n.Kids[0])
	require(p.cell >= p.first && p.cell < len(p.cells), "an access out of bounds")
	require(p.uses[p.cell][repeated].first < w.launchEpoch || p.cells[p.cell] == value, "a data race")
	w.touch(p, repeated)
	p.cells[p.cell] = value
	return onward
}
