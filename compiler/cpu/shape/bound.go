package shape

import (
	"cmp"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	idIsWhole        legal.Condition = "active-bound/truncation: a bound on the low bits does not bound the id"
	orBoundsUnsigned legal.Condition = "active-bound/or: an or is at least its operand only if unsigned"
	boundIsFixed     legal.Condition = "active-bound/bound: the bound is the same in the whole group"
	impliesBoth      legal.Condition = "active-bound/logic: only a true and, or a false or, fixes its operands"
)

// ActiveBound is an upper bound on an id: the id is less than Value, or with Inclusive at most Value.
type ActiveBound struct {
	Value             llvm.Value
	Signed, Inclusive bool
}

// BoundSearch finds which work-items do anything in a region, so that the loop over them can stop early, as in a round
// of a tree reduction:
//
//	if (id < n) sums[id] += sums[id + n];
type BoundSearch struct {
	*analysis.Graph
	// HasEffect reports whether an instruction has an effect that differs between work-items.
	HasEffect func(inst llvm.Value) bool
	// IsGroupUniform reports whether a parameter is the same in the whole work-group.
	IsGroupUniform func(param llvm.Value) bool
}

// Bounds returns bounds such that a work-item does nothing unless its id is within one of them. Each can
// be computed before any work-item starts. It returns nil if it finds none.
func (s BoundSearch) Bounds(id llvm.Value) []ActiveBound {
	bounds, inherited := []ActiveBound{}, map[*analysis.Node]ActiveBound{}
	for _, n := range s.Nodes {
		bound := inherited[n.Idom]
		if bound.Value.IsNil() && len(n.Preds) == 1 && len(n.Idom.Succs) == 2 {
			bound = s.implied(n.Idom.Block.Condition(), n == n.Idom.Succs[0], id, analysis.MaxSearchDepth)
		}
		inherited[n] = bound
		if !slices.ContainsFunc(n.Instructions, s.HasEffect) || slices.Contains(bounds, bound) {
			continue
		}
		if bound.Value.IsNil() || len(bounds) == analysis.MaxActiveBounds {
			return nil
		}
		bounds = append(bounds, bound)
	}
	return bounds
}

var negated = map[llvm.Predicate]llvm.Predicate{
	llvm.EQ: llvm.NE, llvm.NE: llvm.EQ,
	llvm.ULT: llvm.UGE, llvm.UGE: llvm.ULT, llvm.ULE: llvm.UGT, llvm.UGT: llvm.ULE,
	llvm.SLT: llvm.SGE, llvm.SGE: llvm.SLT, llvm.SLE: llvm.SGT, llvm.SGT: llvm.SLE,
}

// implied returns the bound that follows from a condition's outcome, or the zero value.
func (s BoundSearch) implied(condition llvm.Value, outcome bool, id llvm.Value, depth int) ActiveBound {
	if condition.Opcode() == llvm.ICmp {
		p, x, y := condition.Predicate(), condition.Operand(0), condition.Operand(1)
		if !outcome {
			p = negated[p]
		}
		return cmp.Or(s.compared(p, x, y, id), s.compared(p.Swapped(), y, x, id))
	}
	var bound ActiveBound
	for _, conjunct := range conjuncts(condition, outcome) {
		if depth > 0 && bound.Value.IsNil() {
			bound = s.implied(conjunct, outcome, id, depth-1)
		}
	}
	return bound
}

// conjuncts returns the operands of a logical and, or a logical or, that must have the same outcome as the whole.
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

func (s BoundSearch) compared(p llvm.Predicate, x, bound, id llvm.Value) ActiveBound {
	signed, unsigned := p == llvm.SLT || p == llvm.SLE, p == llvm.EQ || p == llvm.ULT || p == llvm.ULE
	if (signed || unsigned) && isAtLeast(x, id, unsigned) && s.isHoistable(bound, analysis.MaxSearchDepth) {
		return ActiveBound{Value: bound, Signed: signed, Inclusive: p != llvm.ULT && p != llvm.SLT}
	}
	return ActiveBound{}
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

func (s BoundSearch) isHoistable(v llvm.Value, depth int) bool {
	if !v.IsInstruction() {
		return !v.IsParam() || boundIsFixed.Holds(s.IsGroupUniform(v))
	}
	isHoistable := func(operand llvm.Value) bool { return s.isHoistable(operand, depth-1) }
	return depth > 0 && analysis.IsRematerializable(v) && analysis.All(v.Operands(), isHoistable)
}
