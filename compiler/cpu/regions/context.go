package regions

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/shape"
	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

// ContextLayout lays out the private memory of one vector of work-items. Each object holds the copies of all
// lanes together, so that they can be moved with one access.
type ContextLayout struct {
	VF          int
	size, align uint64
}

// PerItem returns the bytes that one work-item adds to the context.
func (c *ContextLayout) PerItem() uint64 { return workitem.RoundUp(c.size, max(c.align, 4)) }

// Alignment returns that of the most demanding object.
func (c *ContextLayout) Alignment() uint64 { return c.align }

// reserve returns the offset of a new object, whose copies lie size bytes apart.
func (c *ContextLayout) reserve(size, align uint64) int64 {
	align = max(align, 4)
	offset := workitem.RoundUp(c.size, align)
	c.size, c.align = offset+size, max(c.align, align)
	return int64(offset) * int64(c.VF)
}

// laneAddress returns the address of a work-item's copy of an object in the context.
func laneAddress(b llvm.Builder, offset int64, size uint64) llvm.Value {
	f, i64 := b.Block().Function(), b.Int(64)
	object := b.Offset(f.Param(int(workitem.Context)), i64.Const(offset))
	return b.Offset(object, b.Mul(b.Resize(f.Param(int(workitem.Lane)), i64, false), i64.Const(int64(size))))
}

const slotsAreFree legal.Condition = "barriers/slots: values live across one barrier have different slots"

// slotAllocator assigns context slots to the values that live across barriers. Values that phis connect are one
// variable of the source. They share a slot unless they cross the same barrier, and so need no copying between regions.
type slotAllocator struct {
	context *ContextLayout
	crosses map[llvm.Value][]*analysis.Node
	joined  map[llvm.Value]llvm.Value    // the parent links of a union-find, whose sets are the variables
	known   map[llvm.Value][]contextSlot // of each variable
}

type contextSlot struct {
	offset int64
	size   uint64
	taken  []*analysis.Node // the starts of the regions at which the slot holds a value
}

func newSlotAllocator(g *analysis.Graph, context *ContextLayout, live map[*analysis.Node][]llvm.Value) *slotAllocator {
	a := &slotAllocator{context: context, crosses: map[llvm.Value][]*analysis.Node{}}
	a.joined, a.known = map[llvm.Value]llvm.Value{}, map[llvm.Value][]contextSlot{}
	for start, values := range live {
		for _, v := range values {
			a.crosses[v] = append(a.crosses[v], start)
		}
	}
	for _, n := range g.Nodes {
		for _, phi := range n.Block.Phis() {
			for _, operand := range phi.Operands() {
				if one, other := a.variable(phi), a.variable(operand); operand.IsInstruction() && one != other {
					a.joined[one] = other
				}
			}
		}
	}
	return a
}

func (a *slotAllocator) variable(v llvm.Value) llvm.Value {
	next, ok := a.joined[v]
	if !ok {
		return v
	}
	a.joined[v] = a.variable(next)
	return a.joined[v]
}

// reserve returns the offset of a value in the context.
func (a *slotAllocator) reserve(v llvm.Value, size uint64) int64 {
	variable := a.variable(v)
	i := slices.IndexFunc(a.known[variable], func(at contextSlot) bool {
		isTaken := func(start *analysis.Node) bool { return slices.Contains(at.taken, start) }
		return at.size == size && !slotsAreFree.Fails(slices.ContainsFunc(a.crosses[v], isTaken))
	})
	if i < 0 {
		i = len(a.known[variable])
		a.known[variable] = append(a.known[variable], contextSlot{offset: a.context.reserve(size, 1), size: size})
	}
	slot := &a.known[variable][i]
	slot.taken = append(slot.taken, a.crosses[v]...)
	return slot.offset
}

// liveValues returns, for each of the blocks, the values that are defined before it and used after.
func liveValues(g *analysis.Graph, at []*analysis.Node) map[*analysis.Node][]llvm.Value {
	live := map[*analysis.Node][]llvm.Value{}
	for _, n := range at {
		live[n] = nil
	}
	visited := make([]llvm.Value, len(g.Nodes))
	for home, inst := range g.Instructions() {
		for work := usingBlocks(g, inst); len(work) > 0; work = work[1:] {
			n := work[0]
			if n == nil || n == home || visited[n.Index] == inst {
				continue
			}
			visited[n.Index] = inst
			if values, wanted := live[n]; wanted {
				live[n] = append(values, inst)
			}
			work = append(work, n.Preds...)
		}
	}
	return live
}

// usingBlocks lists the blocks that need a value. A phi needs it at the end of a predecessor.
func usingBlocks(g *analysis.Graph, v llvm.Value) (blocks []*analysis.Node) {
	for _, user := range v.Users() {
		if user.Opcode() != llvm.Phi {
			blocks = append(blocks, g.Node(user.Block()))
			continue
		}
		for i, operand := range user.Operands() {
			if operand == v {
				blocks = append(blocks, g.Node(user.IncomingBlock(i)))
			}
		}
	}
	return blocks
}

const (
	recomputedIsPure legal.Condition = "barriers/rematerialize: a rematerialized value reads no mutable memory"
	yieldsDiffer     legal.Condition = "barriers/yield-values: no value stays uniform across a yield"
	firstLaneSaves   legal.Condition = "barriers/stride: a saved stride needs every first lane to save it"
)

// liveAcross is a value that lives across a barrier and is not rematerialized. It is saved in a uniform slot if all
// work-items of the group agree on it, and in a context slot of each work-item otherwise.
type liveAcross struct {
	value  llvm.Value
	object llvm.Value // or nil; a pointer is saved as an offset from this parameter, so its object stays known
	shape  shape.Shape
	offset int64
	size   uint64
}

// UniformSlot is where a group saves one uniform value across barriers.
type UniformSlot struct {
	Offset int64
	Type   llvm.Type
}

// rematerializationCost returns the cost of computing v from parameters alone, or more than the threshold.
func (s *splitter) rematerializationCost(v llvm.Value) int {
	if !v.IsInstruction() {
		return 0
	}
	if cost, ok := s.costs[v]; ok {
		return cost
	}
	cost := s.fn.Target.MaxRematerialization + 1
	isSlow := v.Opcode() == llvm.FDiv || analysis.IsElementwiseName(v.CalleeName())
	isPure := recomputedIsPure.Holds(v.IsSpeculatable() || v.IsAnnotated(analysis.Invariant))
	if v.Opcode() != llvm.Phi && isPure && !isSlow {
		cost = 1
		if !s.shapes.Of(v).Uniform() {
			cost = s.fn.Target.VaryingCost
		}
		for _, operand := range v.Operands() {
			cost = min(cost+s.rematerializationCost(operand), s.fn.Target.MaxRematerialization+1)
		}
	}
	s.costs[v] = cost
	return cost
}

func (s *splitter) isRematerialized(v llvm.Value) bool {
	return s.rematerializationCost(v) <= s.fn.Target.MaxRematerialization
}

func (s *splitter) liveAcross(v llvm.Value) *liveAcross {
	if known := s.saved[v]; known != nil {
		return known
	}
	saved := &liveAcross{value: v, shape: s.shapes.Of(v)}
	if yieldsDiffer.Fails(s.Resumable > 0) {
		saved.shape = shape.Shape{Lanes: shape.NoStride, Parts: shape.NoStride}
	}
	object := s.shapes.Objects.Of(v)
	if object.IsParam() && object.Type() == v.Type() && s.shapes.Of(object).Uniform() {
		saved.object = object
	}
	saved.size = s.IR().SizeOf(saved.storedType())
	if saved.shape.Uniform() {
		saved.offset = int64(workitem.RoundUp(s.UniformSize, 8))
		s.UniformSize = uint64(saved.offset) + saved.size
	} else {
		saved.offset = s.slots.reserve(v, saved.size)
	}
	s.saved[v] = saved
	return saved
}

func (saved *liveAcross) storedType() llvm.Type {
	t := saved.value.Type()
	if !saved.object.IsNil() {
		return t.Context().Int(64)
	}
	if t.Bits() == 1 {
		return t.Context().Int(32)
	}
	return t
}

func (saved *liveAcross) address(b llvm.Builder, memory workitem.Input) llvm.Value {
	if saved.shape.Uniform() {
		return b.Offset(b.Block().Function().Param(int(memory)), b.Int(64).Const(saved.offset))
	}
	return laneAddress(b, saved.offset, saved.size)
}

// save stores the region's copy of the value.
func (saved *liveAcross) save(b llvm.Builder, v, object llvm.Value) {
	if t := saved.storedType(); !object.IsNil() {
		v = b.Sub(b.Cast(llvm.PtrToInt, v, t), b.Cast(llvm.PtrToInt, object, t))
	} else if t != v.Type() {
		v = b.Resize(v, t, true)
	}
	b.Store(v, saved.address(b, workitem.UniformOut)).SetAlignment(1)
}

// restore loads the value. Its shape is certain only if the first lane of each vector has stored it.
func (saved *liveAcross) restore(b llvm.Builder, object llvm.Value, allStored bool) llvm.Value {
	v := b.Load(saved.storedType(), saved.address(b, workitem.UniformIn))
	v.SetAlignment(1)
	if lanes := saved.shape.Lanes; saved.shape.Uniform() {
		v.Annotate(analysis.Invariant, b.NodeOf())
	} else if lanes.Kind != shape.Varying && v.Type().Bits() != 0 {
		if !firstLaneSaves.Holds(allStored) {
			lanes.Kind = shape.Speculated
		}
		v = assumeShape(b, v, lanes, saved.shape.Align)
	}
	switch t := saved.value.Type(); {
	case !object.IsNil():
		return b.Offset(object, v)
	case t != v.Type():
		return b.Compare(llvm.NE, v, v.Type().Zero())
	}
	return v
}

func assumeShape(b llvm.Builder, v llvm.Value, lanes shape.Axis, align int) llvm.Value {
	m, t, i64 := b.Block().Function().Module(), v.Type(), b.Int(64)
	f := m.Declare(analysis.AssumeShapePrefix+t.Suffix(), llvm.Signature(t, t, i64, i64, i64))
	f.MakePure()
	return b.Call(f, v, i64.Const(int64(lanes.Kind)), i64.Const(lanes.Stride), i64.Const(int64(align)))
}
