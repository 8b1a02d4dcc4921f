package analysis

import (
	"slices"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	idIsWhole        legal.Condition = "reach/truncation: a bound on some bits of an id is no bound on the id"
	orBoundsUnsigned legal.Condition = "reach/or: an or is at least its operand only without a sign"
	boundIsFixed     legal.Condition = "reach/bound: the bound is the same in the whole group"
	impliesBoth      legal.Condition = "reach/logic: only a true and, or a false or, says anything of each operand"
)

// Limit is a number that an id is below, or with Inclusive at most.
type Limit struct {
	Value             llvm.Value
	Signed, Inclusive bool
}

// Reach finds how far the work-items that do anything extend, as in a step of a tree reduction.
type Reach struct {
	*Graph
	// Acts reports whether an instruction has an effect that differs between work-items.
	Acts func(inst llvm.Value) bool
	// IsFixed reports whether a parameter is the same in the whole work-group.
	IsFixed func(param llvm.Value) bool
}

// Limits returns limits such that a work-item does nothing unless its id is within one of them. Each can
// be computed before any work-item starts.
func (r Reach) Limits(id llvm.Value) (limits []Limit, found bool) {
	const most = 8
	inherited := make([]Limit, len(r.Nodes))
	for _, n := range r.Nodes {
		if n.Idom != nil {
			inherited[n.Index] = inherited[n.Idom.Index]
		}
		if inherited[n.Index].Value.IsNil() && len(n.Preds) == 1 && len(n.Preds[0].Succs) == 2 {
			inherited[n.Index] = r.implied(n.Preds[0].Block.Condition(), n == n.Preds[0].Succs[0], id, most)
		}
		if limit := inherited[n.Index]; slices.ContainsFunc(n.Instructions, r.Acts) && !slices.Contains(limits, limit) {
			if limits = append(limits, limit); limit.Value.IsNil() || len(limits) > most {
				return nil, false
			}
		}
	}
	return limits, true
}

var negated = map[llvm.Predicate]llvm.Predicate{
	llvm.EQ: llvm.NE, llvm.NE: llvm.EQ,
	llvm.ULT: llvm.UGE, llvm.UGE: llvm.ULT, llvm.ULE: llvm.UGT, llvm.UGT: llvm.ULE,
	llvm.SLT: llvm.SGE, llvm.SGE: llvm.SLT, llvm.SLE: llvm.SGT, llvm.SGT: llvm.SLE,
}

// implied returns the limit that follows from a condition's outcome, if any.
func (r Reach) implied(condition llvm.Value, outcome bool, id llvm.Value, depth int) Limit {
	if condition.Opcode() == llvm.ICmp {
		p, x, y := condition.Predicate(), condition.Operand(0), condition.Operand(1)
		if !outcome {
			p = negated[p]
		}
		if limit := r.compared(p, x, y, id); !limit.Value.IsNil() {
			return limit
		}
		return r.compared(p.Swapped(), y, x, id)
	}
	for _, part := range conjuncts(condition, outcome) {
		if depth > 0 {
			if limit := r.implied(part, outcome, id, depth-1); !limit.Value.IsNil() {
				return limit
			}
		}
	}
	return Limit{}
}

// conjuncts returns the conditions that all have an outcome when another has it.
func conjuncts(condition llvm.Value, outcome bool) []llvm.Value {
	switch op := condition.Opcode(); {
	case op == llvm.And && impliesBoth.Holds(outcome), op == llvm.Or && impliesBoth.Holds(!outcome):
		return condition.Operands()
	case op == llvm.Select && outcome && condition.Operand(2).IsZero():
		return condition.Operands()[:2]
	case op == llvm.Select && !outcome && condition.Operand(1) == condition.Type().Const(1):
		return []llvm.Value{condition.Operand(0), condition.Operand(2)}
	}
	return nil
}

func (r Reach) compared(p llvm.Predicate, x, bound, id llvm.Value) Limit {
	if !isAtLeast(x, id, p == llvm.EQ || p == llvm.ULT || p == llvm.ULE) || !r.isKnownAtStart(bound, 8) {
		return Limit{}
	}
	switch p {
	case llvm.ULT, llvm.SLT:
		return Limit{bound, p == llvm.SLT, false}
	case llvm.EQ, llvm.ULE, llvm.SLE:
		return Limit{bound, p == llvm.SLE, true}
	}
	return Limit{}
}

// isAtLeast reports whether x is the id, or in an unsigned comparison has all of its bits.
func isAtLeast(x, id llvm.Value, unsigned bool) bool {
	switch op := x.Opcode(); {
	case op == llvm.ZExt, op == llvm.Trunc && idIsWhole.Holds(x.Type().Bits() >= 32):
		return x.Operand(0) == id
	case op == llvm.Or && orBoundsUnsigned.Holds(unsigned):
		return x.Operand(0) == id || x.Operand(1) == id
	}
	return x == id
}

func (r Reach) isKnownAtStart(v llvm.Value, depth int) bool {
	switch {
	case v.IsParam():
		return boundIsFixed.Holds(r.IsFixed(v))
	case !v.IsInstruction():
		return true
	}
	return depth > 0 && isRepeatable(v) && !slices.ContainsFunc(v.Operands(), func(operand llvm.Value) bool {
		return !r.isKnownAtStart(operand, depth-1)
	})
}
