package widen

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	guardedCannotWrap legal.Condition = "tiles/wrap: the values of a guarded id do not wrap within the block"
	periodCannotWrap  legal.Condition = "tiles/period-wrap: nor do those of one that is divided"
	periodIsPositive  legal.Condition = "tiles/period-sign: a signed division has a period only if both operands are positive"
)

// EmitGuards returns whether the guards of the job's shapes hold for its block.
func EmitGuards(b llvm.Builder, job Job) llvm.Value {
	t := guardTest{b, job, map[llvm.Value]llvm.Value{}}
	all := b.Int(1).Const(1)
	for _, alongRow := range []bool{false, true} { // the first can leave the innermost loop together
		for _, guard := range job.Shapes.Guards {
			if job.Shapes.Of(guard.ID).Lanes.Uniform() != alongRow {
				all = b.And(all, t.holds(guard))
			}
		}
	}
	for _, period := range job.Shapes.Periods {
		all = b.And(all, t.within(period))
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
	} else if op := v.Opcode(); op == llvm.UDiv || op == llvm.URem || t.Shapes.IsPeriodic(v) && op.IsDivision() {
		t.values[v] = t.divide(op == llvm.URem || op == llvm.SRem, operands[0], operands[1])
	} else {
		t.values[v] = t.CloneWith(v, operands)
		t.values[v].DropPoisonFlags()
	}
	return t.values[v]
}

// divide cannot trap. Within a period, it gives what a signed division does too.
func (t guardTest) divide(remainder bool, x, d llvm.Value) llvm.Value {
	d = t.Intrinsic("llvm.umax", d.Type(), t.Freeze(d), d.Type().Const(1))
	if remainder {
		return t.Binary(llvm.URem, x, d)
	}
	return t.Binary(llvm.UDiv, x, d)
}

// within tests that the values of an id in the block neither wrap nor pass a multiple of the period.
func (t guardTest) within(p analysis.Period) llvm.Value {
	_, lowest, spread, result := t.extent(p.ID, p.Slide)
	length, highest := t.Freeze(t.corner(p.Length)), t.Add(lowest, spread)
	if periodIsPositive.Fails(p.Signed) {
		result = t.And(result, t.Compare(llvm.SGE, t.Or(highest, length), length.Type().Zero()))
	}
	room := t.Sub(length, t.divide(true, lowest, length))
	if periodCannotWrap.Applies() {
		result = t.And(result, t.Compare(llvm.ULE, lowest, highest))
	}
	return t.And(result, t.Compare(llvm.ULT, spread, room))
}

// extent returns the first value of an id in the block, the lowest, and the distance from there to the highest.
// They are true if valid is.
func (t guardTest) extent(id llvm.Value, slide analysis.Slide) (first, lowest, spread, valid llvm.Value) {
	shape, number := t.Shapes.Of(id), id.Type().Const
	across, down := shape.Lanes.Stride*int64(t.Shapes.Lanes-1), shape.Parts.Stride*int64(t.Shapes.Parts-1)
	low, high := min(across, 0)+min(down, 0), max(across, 0)+max(down, 0)
	steps := number(0)
	if slide.Window != nil {
		t.values[slide.Counter] = t.corner(slide.First)
		steps = t.Freeze(t.Sub(t.Add(t.corner(slide.Limit), number(slide.Excess)), t.corner(slide.First)))
	}
	first = t.Freeze(t.corner(id))
	if lowest = t.Add(first, number(low)); slide.Falls {
		lowest = t.Sub(lowest, steps)
	}
	return first, lowest, t.Add(steps, number(high-low)), t.Compare(llvm.ULT, steps, number(largestDisplacement))
}

// holds tests that the values of the id in the block all lie on one side of each point at which the
// comparison's outcome changes: the bound, and the point at which numbers wrap.
func (t guardTest) holds(g analysis.Guard) llvm.Value {
	if !t.Shapes.Of(g.Bound).Uniform() {
		return t.apart(g)
	}
	id, lowest, spread, result := t.extent(g.ID, g.Slide)
	bound, highest, number := t.Freeze(t.corner(g.Bound)), t.Add(lowest, spread), id.Type().Const
	// misses reports whether no two of the values lie on either side of the step up to p.
	misses := func(p llvm.Value) llvm.Value {
		return t.Compare(llvm.UGE, t.Sub(t.Sub(p, number(1)), lowest), spread)
	}
	above := t.Add(bound, number(1))
	if signed := g.Predicate >= llvm.SGT; g.Predicate > llvm.NE && guardedCannotWrap.Fails(g.Window != nil || mayWrap(g.ID, signed)) {
		result = t.And(result, t.Compare(map[bool]llvm.Predicate{false: llvm.ULE, true: llvm.SLE}[signed], lowest, highest))
	}
	outcome := t.Int(1).Const(int64(max(g.Outcome, 0)))
	switch isLess := slices.Contains([]llvm.Predicate{llvm.ULT, llvm.ULE, llvm.SLT, llvm.SLE}, g.Predicate); {
	case g.Predicate <= llvm.NE:
		result = t.And(result, t.Compare(llvm.UGT, t.Sub(bound, lowest), spread))
	case g.Outcome != 0 && isLess == (g.Outcome > 0):
		id = highest
	case g.Outcome != 0:
		id = lowest
	case slices.Contains([]llvm.Predicate{llvm.ULT, llvm.UGE, llvm.SLT, llvm.SGE}, g.Predicate):
		result = t.And(result, misses(bound))
	default:
		result = t.And(result, misses(above))
	}
	if g.Outcome == 0 {
		return result
	}
	return t.And(result, t.Compare(llvm.EQ, t.Compare(g.Predicate, id, bound), outcome))
}

// apart tests that all values of one id in the block lie below all values of the other.
func (t guardTest) apart(g analysis.Guard) llvm.Value {
	less := llvm.ULT
	if g.Predicate >= llvm.SGT {
		less = llvm.SLT
	}
	var lowest, highest [2]llvm.Value
	unwrapped := t.Int(1).Const(1)
	for i, id := range []llvm.Value{g.ID, g.Bound} {
		_, low, spread, _ := t.extent(id, analysis.Slide{})
		lowest[i], highest[i] = low, t.Add(low, spread)
		unwrapped = t.And(unwrapped, t.Not(t.Compare(less, highest[i], low)))
	}
	return t.And(unwrapped, t.Or(t.Compare(less, highest[0], lowest[1]), t.Compare(less, highest[1], lowest[0])))
}

// mayWrap reports whether the values of an id may pass the end of their type. Those of 32 bits leave room.
func mayWrap(id llvm.Value, signed bool) bool {
	if id.Opcode() == llvm.Add {
		n, constant := id.Operand(1).Int()
		if !constant || n >= largestDisplacement || n <= -largestDisplacement || n < 0 && !signed {
			return true
		}
		id = id.Operand(0)
	}
	if id.Opcode() == llvm.ZExt {
		id = id.Operand(0)
	}
	return !id.IsParam() || id.Type().Bits() != 32
}
