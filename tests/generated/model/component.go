package model

import "strconv"

// The places that are parts of a vector, or other views of an array of bytes.
var (
	numbered = selection(numericSelector)
	lettered = selection(func(n *Node) (letters string) {
		for lane := range n.Type.Lanes {
			letters += string("xyzw"[nibble(n.Value, lane)])
		}
		return letters
	})
	halves = map[string]*Op{"lo": half("lo"), "hi": half("hi"), "even": half("even"), "odd": half("odd")}

	subscript = innerPlace("$0[$1]", func(w *workItem, n *Node) place {
		lane := w.eval(n.Kids[1], 0)
		require(lane < uint64(n.Kids[0].Type.Lanes), "an access out of bounds")
		return w.locate(n.Kids[0]).plus(int(lane))
	})
	view = innerPlace("(($S $T *)&$0)[$1]", locateView)
)

// Components returns distinct lanes of a place that is a vector. Short vectors may name them by letters.
func (n *Node) Components(lanes []int, letters bool) *Node {
	if letters && n.Type.Lanes <= 4 {
		return n.selected(lettered, lanes)
	}
	return n.selected(numbered, lanes)
}

// Half returns the lo, hi, even or odd half of a place that is a vector of even length.
func (n *Node) Half(name string) *Node {
	lanes := make([]int, n.Type.Lanes/2)
	for i := range lanes {
		lanes[i] = map[string]int{"lo": i, "hi": len(lanes) + i, "even": 2 * i, "odd": 2*i + 1}[name]
	}
	return n.selected(halves[name], lanes)
}

// IsSelection reports whether a place is some components of a vector, which C does not let one subscript.
func (n *Node) IsSelection() bool { return n.Op.selects }

// Subscript returns the lane of a vector place that an integer picks.
func (n *Node) Subscript(lane *Node) *Node { return subscript.New(n.Type.By(1), n, lane) }

// View returns an integer or a vector of them, counted from an element of an array of uchar.
func (n *Node) View(t Type, index *Node) *Node { return view.New(t, n, index) }

func (n *Node) selected(op *Op, lanes []int) *Node {
	var value uint64
	for i, lane := range lanes {
		value |= uint64(lane) << (4 * i)
	}
	return op.New(n.Type.By(len(lanes)), n).With(value)
}

func innerPlace(format string, locate func(*workItem, *Node) place) *Op {
	op := placeOp(format, locate)
	op.takesPlace = true
	return op
}

func half(name string) *Op { return selection(func(*Node) string { return name }) }

func selection(selector func(*Node) string) *Op {
	op := innerPlace("", locateSelection)
	op.selects = true
	op.print = func(p *printer, n *Node) string { return p.print(n.Kids[0]) + "." + selector(n) }
	return op
}

func numericSelector(n *Node) string {
	text := "s"
	for lane := range n.Type.Lanes {
		text += strconv.FormatInt(int64(nibble(n.Value, lane)), 16)
	}
	return text
}

func locateSelection(w *workItem, n *Node) place {
	p, lanes := w.locate(n.Kids[0]), n.Value
	if p.lanes != 0 {
		lanes = 0
		for i := range n.Type.Lanes {
			lanes |= uint64(nibble(p.lanes, nibble(n.Value, i))) << (4 * i)
		}
	}
	p.lanes = lanes
	return p
}

func locateView(w *workItem, n *Node) place {
	size, index := n.Type.Lanes*n.Type.Bits/8, w.eval(n.Kids[1], 0)
	require(Int.Wrap(index) == index, "an access out of bounds")
	p := w.locate(n.Kids[0]).plus(int(index) * size)
	require(p.cell%size == 0, "a misaligned access")
	p.view = &n.Type
	return p
}
