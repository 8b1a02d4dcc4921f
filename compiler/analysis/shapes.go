package analysis

import (
	"math/bits"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	joinMixesLanes    legal.Condition = "shapes/join-lanes: a phi has no stride across lanes that arrive by different ways"
	joinMixesParts    legal.Condition = "shapes/join-parts: nor across such parts"
	atomicLoadsDiffer legal.Condition = "shapes/atomic-load: an atomic or volatile load may give each vector another value"
)

// Block describes the work-items that run together.
type Block struct {
	Lanes, Parts int
	Params       map[llvm.Value]Shape // of the parameters that are not uniform
	// Guardable holds the parameters from which a Guard may be computed. Without any, none is made.
	Guardable map[llvm.Value]bool
	// Unstable holds the loads between whose parts memory may change, if those do not run in step.
	Unstable map[llvm.Value]bool
}

// Shapes knows how the values and the branches of a function differ within a block of work-items.
type Shapes struct {
	*Graph
	Block
	Roots Roots
	// Guards and Periods must all hold for the shapes to be true.
	Guards  []Guard
	Periods []Period
	// UsesAlignment says that some shape rests on where vectors start, and may not hold for longer ones.
	UsesAlignment bool

	module     llvm.Module
	shapes     map[llvm.Value]Shape
	guarded    map[llvm.Value]llvm.Value // what each guarded instruction comes to
	early      map[llvm.Value]bool
	periodic   map[llvm.Value]bool
	slides     map[llvm.Value]Slide
	divergence divergence
}

// FindShapes analyses a function whose loops have one latch and their own exit blocks, in LCSSA form.
func FindShapes(g *Graph, block Block) *Shapes {
	s := &Shapes{
		Graph: g, Block: block, Roots: FindRoots(g), module: g.Func.Module(), divergence: newDivergence(),
		shapes: map[llvm.Value]Shape{}, guarded: map[llvm.Value]llvm.Value{}, early: map[llvm.Value]bool{},
		slides: map[llvm.Value]Slide{}, periodic: map[llvm.Value]bool{},
	}
	for param, shape := range block.Params {
		s.shapes[param] = s.fit(shape)
	}
	if len(s.shapes) > 0 && block.Lanes*block.Parts > 1 {
		s.solve()
	}
	return s
}

// Of returns the shape of a value.
func (s *Shapes) Of(v llvm.Value) Shape { return s.shapes[v] }

// IsOnStack reports whether a pointer is into an alloca. Its shape is then that of the offset, so the
// shapes of a function that still has allocas serve estimates only.
func (s *Shapes) IsOnStack(p llvm.Value) bool {
	root := s.Roots.Of(p)
	return !root.IsNil() && root.Opcode() == llvm.Alloca
}

// solve starts from the hope that everything is uniform, and weakens it until it holds.
func (s *Shapes) solve() {
	for first, changed := true, true; changed; first = false {
		changed = first && len(s.Loops) > 0
		for _, n := range s.Nodes {
			for _, inst := range n.Instructions {
				if first {
					s.tryGuard(n, inst)
				}
				changed = s.update(n, inst) && !first || changed
			}
			if condition := n.Block.Condition(); !condition.IsNil() {
				changed = s.divergence.branch(n.Loop, n.Step, s.Of(condition).DiffersOn()) || changed
			}
		}
	}
}

func (s *Shapes) update(n *Node, inst llvm.Value) bool {
	old, seen := s.shapes[inst]
	if old.Lanes == Irregular && (old.Parts == Irregular || s.Parts == 1) {
		return false
	}
	shape := s.fit(s.derive(n, inst))
	if seen {
		shape = Shape{old.Lanes.either(shape.Lanes), old.Parts.either(shape.Parts), min(old.Align, shape.Align)}
	}
	s.shapes[inst] = shape
	return shape != old
}

// fit removes differences along an axis that holds only one work-item.
func (s *Shapes) fit(shape Shape) Shape {
	if s.Lanes == 1 {
		shape.Lanes = Axis{}
	}
	if s.Parts == 1 {
		shape.Parts = Axis{}
	}
	if shape.Lanes.Kind != Exact || shape.Lanes.Uniform() {
		shape.Align = 0
	}
	return shape
}

func (s *Shapes) derive(n *Node, inst llvm.Value) Shape {
	if outcome, ok := s.guarded[inst]; ok {
		return s.Of(outcome)
	}
	switch op := inst.Opcode(); {
	case inst.Type().IsVoid():
		return Shape{}
	case s.periodic[inst]:
		return s.periodicShape(inst)
	case op == llvm.Phi:
		return s.phi(n, inst)
	case op == llvm.AtomicRMW, op == llvm.CmpXchg, op == llvm.Load && s.IsOnStack(inst.Operand(0)):
		return Shape{Lanes: Irregular, Parts: Irregular}
	case op == llvm.Load && (atomicLoadsDiffer.Fails(!IsPlain(inst)) || s.Unstable[inst]):
		return Shape{Lanes: s.rule(AcrossLanes, inst).opaque(), Parts: Irregular}
	case op == llvm.Call && inst.Intrinsic() == 0 && !IsElementwiseName(inst.CalleeName()):
		return s.call(inst)
	}
	lanes := s.rule(AcrossLanes, inst)
	if lanes.allUniform() {
		return Shape{Parts: s.rule(AcrossParts, inst).apply()}
	}
	return Shape{lanes.apply(), s.rule(AcrossParts, inst).apply(), s.alignAfter(inst)}
}

func (s *Shapes) call(inst llvm.Value) Shape {
	number := func(i int) int64 { n, _ := inst.Operand(i).Int(); return n }
	switch name := inst.CalleeName(); {
	case IsShaped(inst):
		return Shape{Axis{Kind(number(1)), number(2)}, Irregular, int(number(3))}
	case name == Always:
		return Shape{}
	case name == SubGroupBallot, name == SubGroupShuffle && s.Of(inst.Operand(1)).Lanes.Uniform():
		return Shape{Parts: Irregular}
	}
	return Shape{Lanes: Irregular, Parts: Irregular}
}

func (s *Shapes) phi(n *Node, phi llvm.Value) Shape {
	var shape Shape
	count := 0
	for _, incoming := range phi.Operands() {
		other, seen := s.shapes[incoming]
		if incoming.IsUndef() || !seen && incoming.IsInstruction() {
			continue
		}
		if count++; count == 1 {
			shape = Shape{other.Lanes, other.Parts, s.alignOf(incoming)}
		}
		shape = Shape{shape.Lanes.either(other.Lanes), shape.Parts.either(other.Parts), min(shape.Align, s.alignOf(incoming))}
	}
	if joinMixesLanes.Fails(s.Joins(n)&AcrossLanes != 0) {
		shape.Lanes = shape.Lanes.mixed(shape.Lanes)
	}
	if joinMixesParts.Fails(s.Joins(n)&AcrossParts != 0) {
		shape.Parts = Irregular
	}
	return shape
}

// alignOf returns how many low bits of an integer are zero in the first lane.
func (s *Shapes) alignOf(v llvm.Value) int {
	if shape := s.Of(v); !shape.Lanes.Uniform() || !v.Type().IsInt() {
		return shape.Align
	}
	zeros, _ := s.module.KnownBits(v)
	return bits.TrailingZeros64(^zeros)
}

func (s *Shapes) alignAfter(inst llvm.Value) int {
	op := inst.Opcode()
	if !op.IsBinary() && !op.IsCast() || s.Of(inst.Operand(0)).Lanes.Kind != Exact {
		return 0
	}
	x := s.alignOf(inst.Operand(0))
	if op.IsCast() {
		return x
	}
	amount, _ := inst.Operand(1).Int()
	switch op {
	case llvm.Add, llvm.Sub, llvm.Or, llvm.Xor:
		return min(x, s.alignOf(inst.Operand(1)))
	case llvm.And:
		return max(x, s.alignOf(inst.Operand(1)))
	case llvm.Mul:
		return min(x+s.alignOf(inst.Operand(1)), 64)
	case llvm.Shl:
		return min(x+int(amount), 64)
	}
	return 0
}
