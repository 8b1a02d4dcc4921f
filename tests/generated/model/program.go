// Package model holds a kernel as a tree, prints it as OpenCL C, and runs it without a compiler. A run
// refuses a kernel whose result the specification leaves open. The package may import tests/opencl and
// tests/worker.
package model

import (
	"slices"

	"trefoil/tests/opencl"
)

// Program is a kernel with its launches, which run one after another on the same memory.
type Program struct {
	Body     *Node
	Options  string
	Launches []Launch
}

// Launch is an index space, and the values of the arguments.
type Launch struct {
	opencl.Range
	Values  map[*Object]uint64
	Overlap bool // an object that has a Host lies inside it
}

// Space is where an object lives.
type Space string

// The spaces.
const (
	Private  Space = "private"
	Local    Space = "local"
	Global   Space = "global"
	Constant Space = "constant"
)

// Object is a variable, an array or a buffer.
type Object struct {
	ID       int // small, and its own
	Name     string
	Space    Space
	Type     Type
	Length   int      // of an array; zero for a variable
	Data     []uint64 // a buffer's first contents, a value for each cell
	Argument bool
	ReadOnly bool
	Restrict bool
	Volatile bool
	Zeroed   bool    // its declaration has an initializer
	Scoped   bool    // a Scope declares it
	Host     *Object // the buffer that it may overlap
	Origin   int     // the element of Host at which it then starts
}

func (o *Object) cells() int { return max(o.Length, 1) * o.Type.Cells() }

// Node is an expression or a statement. It does not change once it is made, so trees may share it.
// Expressions have no side effects.
type Node struct {
	Op     *Op
	Type   Type
	Kids   []*Node
	Object *Object
	Value  uint64
}

// Op is how a kind of node is written, and what it does.
type Op struct {
	// In format, $0 is the first operand and so on, $T the type, $N the object's name and $V the value.
	format string
	print  func(*printer, *Node) string // in place of format
	infix  bool                         // it needs parentheses inside another such operator

	// run gives one lane of an expression, or a statement's flow.
	run func(w *workItem, n *Node, lane int) uint64
	// integer is set for arithmetic, and is what it does to integers.
	integer integerFunc
	// locate is set for a place, which can be assigned to.
	locate func(w *workItem, n *Node) place
	// takesPlace says that the first operand must be a place.
	takesPlace bool
}

// New makes a node of the given type.
func (op *Op) New(t Type, kids ...*Node) *Node { return &Node{Op: op, Type: t, Kids: kids} }

// Of makes a node that has the type of its last operand.
func (op *Op) Of(kids ...*Node) *Node { return op.New(kids[len(kids)-1].Type, kids...) }

// Do makes a statement.
func (op *Op) Do(kids ...*Node) *Node { return op.New(Void, kids...) }

// With returns a copy of n that has a value.
func (n Node) With(value uint64) *Node {
	n.Value = value
	return &n
}

// On returns a copy of n that has an object.
func (n Node) On(o *Object) *Node {
	n.Object = o
	return &n
}

// freeObjects returns the objects that n uses and does not declare, in the order of their ids.
func (n *Node) freeObjects() (objects []*Object) {
	for _, kid := range n.Kids {
		objects = append(objects, kid.freeObjects()...)
	}
	if n.Op == Scope {
		objects = slices.DeleteFunc(objects, func(o *Object) bool { return o == n.Object })
	} else if n.Object != nil {
		objects = append(objects, n.Object)
	}
	slices.SortFunc(objects, func(a, b *Object) int { return a.ID - b.ID })
	return slices.Compact(objects)
}
