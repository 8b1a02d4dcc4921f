package widen

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// EmitGuards returns whether the guards of the job's shapes hold for its block.
func EmitGuards(b llvm.Builder, job Job) llvm.Value {
	t := guardTest{b, job, map[llvm.Value]llvm.Value{}}
	all := b.Int(1).Const(1)
	for _, guard := range job.Shapes.Guards {
		all = b.And(all, t.holds(guard))
	}
	return all
}

// EmitEarly computes a value that depends on parameters alone, for the first work-item of the job's block.
func EmitEarly(b llvm.Builder, job Job, v llvm.Value) llvm.Value {
	if v.IsConstant() {
		return v
	}
	return b.Freeze(guardTest{b, job, map[llvm.Value]llvm.Value{}}.corner(v))
}

type guardTest struct {
	llvm.Builder
	Job
	values map[llvm.Value]llvm.Value
}

// corner computes a value for the first work-item of the block, which need not be going to use it.
func (t guardTest) corner(v llvm.Value) llvm.Value {
	if known, ok := t.values[v]; ok {
		return known
	}
	if same, _ := t.Shapes.Guarded(v); !same.IsNil() {
		return t.corner(same)
	}
	if v.IsParam() {
		return t.Param(v, 0)
	}
	if !v.IsInstruction() {
		return v
	}
	operands := sequence(v.NumOperands(), func(i int) llvm.Value { return t.corner(v.Operand(i)) })
	if v.Opcode() == llvm.Or && v.IsDisjoint() && !t.Shapes.Of(v).Uniform() {
		t.values[v] = t.Add(operands[0], operands[1])
	} else {
		t.values[v] = t.CloneWith(v, operands)
		t.values[v].DropPoisonFlags()
	}
	return t.values[v]
}

// holds tests that the values of the id in the block all lie on one side of each point at which the
// comparison's outcome changes: the bound, and the point at which numbers wrap.
func (t guardTest) holds(g analysis.Guard) llvm.Value {
	id, bound, shape := t.Freeze(t.corner(g.ID)), t.Freeze(t.corner(g.Bound)), t.Shapes.Of(g.ID)
	number := id.Type().Const
	across, down := shape.Lanes.Stride*int64(t.Shapes.Lanes-1), shape.Parts.Stride*int64(t.Shapes.Parts-1)
	low, high := min(across, 0)+min(down, 0), max(across, 0)+max(down, 0)
	// misses reports whether no two of the values lie on either side of the step up to p.
	misses := func(p llvm.Value) llvm.Value {
		return t.Compare(llvm.UGE, t.Sub(p, t.Add(id, number(low+1))), number(high-low))
	}
	above := t.Add(bound, number(1))
	var steps [2]llvm.Value
	switch g.Predicate {
	case llvm.EQ, llvm.NE:
		steps = [2]llvm.Value{bound, above}
	case llvm.ULT, llvm.UGE, llvm.SLT, llvm.SGE:
		steps = [2]llvm.Value{bound, number(0)}
	default:
		steps = [2]llvm.Value{above, number(0)}
	}
	if g.Predicate >= llvm.SGT {
		steps[1] = number(-1 << (id.Type().Bits() - 1))
	}
	same := t.And(misses(steps[0]), misses(steps[1]))
	if g.Outcome == 0 {
		return same
	}
	return t.And(same, t.Compare(llvm.EQ, t.Compare(g.Predicate, id, bound), t.Int(1).Const(int64(max(g.Outcome, 0)))))
}
