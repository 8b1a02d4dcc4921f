package transform

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	recomputedIsPure     legal.Condition = "barriers/recompute: a value that is computed again reads no memory that can change"
	yieldsKeepOwnValues  legal.Condition = "barriers/yield-values: work-items that yield may be in different iterations"
	stridesNeedFirstLane legal.Condition = "barriers/stride: a stride survives a barrier only if every first lane reaches it"
)

// A survivor is a value that lives across a barrier. Unless it is cheap to compute again, the group
// keeps it once if all work-items agree on it, and each keeps it in its frame otherwise.
type survivor struct {
	value  llvm.Value
	root   llvm.Value // a pointer is kept as its distance from this parameter, which stays known that way
	shape  analysis.Shape
	offset int64
	size   uint64
}

// Slot is a range of the bytes that a group keeps across barriers.
type Slot struct {
	Offset int64
	Type   llvm.Type
}

// A value is computed again if that costs no more than this. A uniform instruction costs 1.
const (
	longestRecomputation = 40
	varyingCost          = 3
)

// recomputation returns the cost of computing v from parameters alone, or more than longestRecomputation.
func (s *splitting) recomputation(v llvm.Value) int {
	if !v.IsInstruction() {
		return 0
	}
	if cost, ok := s.costs[v]; ok {
		return cost
	}
	cost := longestRecomputation + 1
	if op := v.Opcode(); op != llvm.Phi && op != llvm.FDiv && !analysis.IsElementwiseName(v.CalleeName()) &&
		recomputedIsPure.Holds(v.IsSpeculatable() || v.IsAnnotated(analysis.Invariant)) {
		cost = 1
		if !s.shapes.Of(v).Uniform() {
			cost = varyingCost
		}
		for _, operand := range v.Operands() {
			cost = min(cost+s.recomputation(operand), longestRecomputation+1)
		}
	}
	s.costs[v] = cost
	return cost
}

func (s *splitting) isRecomputed(v llvm.Value) bool {
	return s.recomputation(v) <= longestRecomputation
}

func (s *splitting) survivor(v llvm.Value) *survivor {
	if known := s.survivors[v]; known != nil {
		return known
	}
	m := s.Func.Module()
	sv := &survivor{value: v, shape: s.shapes.Of(v)}
	if yieldsKeepOwnValues.Fails(s.Resumable > 0) {
		sv.shape = analysis.Shape{Lanes: analysis.Irregular, Parts: analysis.Irregular}
	}
	if v.Type().IsPtr() {
		if root := s.shapes.Roots.Of(v); !root.IsNil() && root.IsParam() && root.Type() == v.Type() && s.shapes.Of(root).Uniform() {
			sv.root = root
		}
	}
	sv.size = m.SizeOf(sv.storedType())
	if sv.shape.Uniform() {
		sv.offset = int64(roundUp(s.KeptSize, 8))
		s.KeptSize = uint64(sv.offset) + sv.size
	} else {
		sv.offset = s.places.reserve(v, sv.size)
	}
	s.survivors[v] = sv
	return sv
}

func (sv *survivor) storedType() llvm.Type {
	t := sv.value.Type()
	if !sv.root.IsNil() {
		return t.Context().Int(64)
	}
	if t.Bits() == 1 {
		return t.Context().Int(32)
	}
	return t
}

func (sv *survivor) address(b llvm.Builder, kept Input) llvm.Value {
	if sv.shape.Uniform() {
		return b.Offset(b.Block().Function().Param(int(kept)), b.Int(64).Const(sv.offset))
	}
	return laneAddress(b, sv.offset, sv.size)
}

// save stores the region's copy of the value.
func (sv *survivor) save(b llvm.Builder, v, root llvm.Value) {
	if t := sv.storedType(); !root.IsNil() {
		v = b.Sub(b.Cast(llvm.PtrToInt, v, t), b.Cast(llvm.PtrToInt, root, t))
	} else if t != v.Type() {
		v = b.Resize(v, t, true)
	}
	b.Store(v, sv.address(b, Keeping)).SetAlignment(1)
}

// restore loads the value. Its shape is certain only if the first lane of each vector has stored it.
func (sv *survivor) restore(b llvm.Builder, root llvm.Value, allStored bool) llvm.Value {
	v := b.Load(sv.storedType(), sv.address(b, Kept))
	v.SetAlignment(1)
	if lanes := sv.shape.Lanes; sv.shape.Uniform() {
		v.Annotate(analysis.Invariant, b.NodeOf())
	} else if lanes.Kind != analysis.Varying && v.Type().Bits() != 0 {
		if !stridesNeedFirstLane.Holds(allStored) {
			lanes.Kind = analysis.Likely
		}
		v = vouch(b, v, lanes, sv.shape.Align)
	}
	switch t := sv.value.Type(); {
	case !root.IsNil():
		return b.Offset(root, v)
	case t != v.Type():
		return b.Compare(llvm.NE, v, v.Type().Zero())
	}
	return v
}

func vouch(b llvm.Builder, v llvm.Value, lanes analysis.Axis, align int) llvm.Value {
	t, i64 := v.Type(), b.Int(64)
	f := b.Block().Function().Module().Declare(analysis.ShapedPrefix+t.Suffix(), llvm.Signature(t, t, i64, i64, i64))
	f.MakePure()
	return b.Call(f, v, i64.Const(int64(lanes.Kind)), i64.Const(lanes.Stride), i64.Const(int64(align)))
}
