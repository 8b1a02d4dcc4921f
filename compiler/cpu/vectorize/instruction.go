package vectorize

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/audit"
	"trefoil/compiler/cpu/plan"
	"trefoil/compiler/cpu/shape"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/lower"
)

const (
	disjointIsSum legal.Condition = "vectorize/disjoint: a disjoint or that the shapes take for a sum is emitted as " +
		"one, also for inactive lanes"
	divisorIsSafe legal.Condition = "vectorize/divisor: a scalar division that no lane needs cannot trap"
)

func (w *widener) instruction(inst llvm.Value) {
	if same, _ := w.Shapes.Simplified(inst); !same.IsNil() {
		return
	}
	switch op := inst.Opcode(); {
	case op == llvm.Phi:
		w.loadPhi(inst)
	case op == llvm.Fence:
		w.Clone(inst)
	case !analysis.Address(inst).IsNil():
		w.access(inst)
	case analysis.IsAssertion(inst):
		holds := w.inNoLane(func(part int) llvm.Value { return w.Not(w.vector(inst.Operand(0), part)) })
		audit.Repeat(w.Builder, holds, w.first(inst.Operand(1), 0))
	case op == llvm.Call && !analysis.IsPure(inst):
		w.call(inst)
	case w.Paired[inst]:
		w.computePairs(inst)
	default:
		w.compute(inst)
	}
}

// compute emits an instruction that depends on its operands alone.
func (w *widener) compute(inst llvm.Value) {
	sh := w.Shapes.Of(inst)
	copies := w.Shapes.Copies(sh)
	for part := range copies {
		f := partOf{inst, part}
		if sh.HasFirst() {
			w.firsts[f] = w.scalar(inst, sh, part)
		}
		switch {
		case !sh.HasVector() || isDeferred(inst, sh):
		case inst.Opcode().IsDivision():
			w.vectors[f] = w.divide(inst, part, w.active(w.mask, part, copies))
		case w.hasVectorForm(inst):
			w.vectors[f] = w.elementwise(inst, part)
		default:
			w.vectors[f] = w.replicate(inst, part, w.active(w.mask, part, copies))
		}
	}
}

// scalar emits an instruction for the first lane of a part.
func (w *widener) scalar(inst llvm.Value, sh shape.Shape, part int) llvm.Value {
	operands, inferred := w.firstOperands(partOf{inst, part}), w.isInferred(inst)
	switch op := inst.Opcode(); {
	case op == llvm.Or && inst.IsDisjoint() && disjointIsSum.Fails(inferred || !sh.Uniform()):
		return w.Add(operands[0], operands[1])
	case op.IsDivision() && !inst.IsSpeculatable() && !w.Shapes.HasDivRemPredicate(inst): // which rules out 0
		needed := w.anyActive(w.mask, part, w.Shapes.Copies(sh))
		if divisorIsSafe.Fails(!needed.IsNil()) {
			operands[1] = w.Select(needed, operands[1], inst.Type().Const(1))
		}
	}
	clone := w.CloneWith(inst, operands)
	if inactiveIsNoPoison.Fails(inferred) || w.Audit != nil { // an audit also compares values that nothing uses
		clone.DropPoisonFlags()
	}
	return clone
}

// isInferred reports whether work-items share an instruction's result although their operands differ, as in the
// difference of two ids. It then extrapolates those, since the work-item that computes the result may be inactive.
func (w *widener) isInferred(inst llvm.Value) (found bool) {
	for _, operand := range inst.Operands() {
		if w.Shapes.Of(operand).DiffersOn()&^w.Shapes.Of(inst).DiffersOn() != 0 {
			w.extrapolate(operand)
			found = true
		}
	}
	return found
}

func (w *widener) hasVectorForm(inst llvm.Value) bool {
	switch op := inst.Opcode(); op {
	case llvm.ExtractValue, llvm.InsertValue:
		return len(inst.Indices()) == 1
	case llvm.ExtractElement, llvm.InsertElement:
		index, constant := inst.Operand(inst.NumOperands() - 1).Int()
		return constant && uint64(index) < uint64(inst.Operand(0).Type().Len())
	case llvm.Select:
		return inst.Operand(0).Type().IsScalar()
	case llvm.Call:
		return w.hasVectorCall(inst)
	case llvm.Alloca:
		return false
	}
	return inst.Type().IsScalar() && inst.Operand(0).Type().IsScalar()
}

func (w *widener) hasVectorCall(call llvm.Value) bool {
	id := call.Intrinsic()
	for i, arg := range call.Args() {
		if !arg.Type().IsScalar() || id != 0 && id.KeepsScalar(i) && !w.Shapes.Of(arg).Lanes.Uniform() {
			return false
		}
	}
	return id == 0 || id.IsElementwise()
}

// elementwise emits the vector form of an instruction that has one.
func (w *widener) elementwise(inst llvm.Value, part int) llvm.Value {
	x := func(i int) llvm.Value { return w.vector(inst.Operand(i), part) }
	inferred := w.Audit != nil || w.Shapes.UF > 1 && (w.Shapes.Of(inst).PartsAreInferred() || w.isInferred(inst))
	var result llvm.Value
	switch op := inst.Opcode(); {
	case op == llvm.Or && inst.IsDisjoint() && disjointIsSum.Fails(inferred):
		return w.Add(x(0), x(1))
	case op.IsBinary():
		result = w.Binary(op, x(0), x(1))
	case op == llvm.ICmp && inst.Operand(0).Type().IsPtr():
		return w.Compare(inst.Predicate(), w.ptrToInt(x(0)), w.ptrToInt(x(1)))
	case op.IsComparison():
		result = w.Compare(inst.Predicate(), x(0), x(1))
	case op == llvm.FNeg:
		result = w.FNeg(x(0))
	case op == llvm.GEP:
		operands := mapped(inst.Operands(), func(v llvm.Value) llvm.Value { return w.narrowest(v, part) })
		result = w.GEP(inst.SourceType(), operands[0], operands[1:]...)
	case op == llvm.Call:
		result = w.vectorCall(inst, part)
	default:
		return w.rearrange(inst, part)
	}
	if !inactiveIsNoPoison.Fails(inferred) || inst.Type().Elem().IsFloat() {
		result.CopyFlags(inst)
	}
	return result
}

// rearrange emits the vector form of a cast, or of an instruction that only moves values. The builder may return an
// operand for these, so no flags must be copied to the result.
func (w *widener) rearrange(inst llvm.Value, part int) llvm.Value {
	x := func(i int) llvm.Value { return w.vector(inst.Operand(i), part) }
	index := func(operand int) int { n, _ := inst.Operand(operand).Int(); return int(n) }
	switch op := inst.Opcode(); op {
	case llvm.Select:
		return w.blend(w.narrowest(inst.Operand(0), part), x(1), x(2))
	case llvm.Freeze:
		return w.Freeze(x(0))
	case llvm.PtrToInt:
		return w.Resize(w.ptrToInt(x(0)), w.wideType(inst.Type()), false)
	case llvm.ExtractElement:
		return w.Member(x(0), index(1))
	case llvm.InsertElement:
		return w.WithMember(x(0), x(1), index(2))
	case llvm.ExtractValue:
		return w.Member(x(0), int(inst.Indices()[0]))
	case llvm.InsertValue:
		return w.WithMember(x(0), x(1), int(inst.Indices()[0]))
	default:
		return w.Cast(op, x(0), w.wideType(inst.Type()))
	}
}

// narrowest returns a value as a scalar if all lanes share it, and as a vector otherwise.
func (w *widener) narrowest(v llvm.Value, part int) llvm.Value {
	if w.Shapes.Of(v).Lanes.Uniform() {
		return w.first(v, part)
	}
	return w.vector(v, part)
}

func (w *widener) vectorCall(call llvm.Value, part int) llvm.Value {
	id, args := call.Intrinsic(), call.Args()
	for i, arg := range args {
		if id != 0 && id.KeepsScalar(i) {
			args[i] = w.first(arg, part)
		} else {
			args[i] = w.vector(arg, part)
		}
	}
	if id == 0 {
		return lower.CallElementwise(w.Builder, call, w.wideType(call.Type()), args)
	}
	return w.CallIntrinsic(id, w.wideType(call.Type()), args...)
}

// computePairs emits an operation on source vectors once for each two parts. It splits the result into the parts again,
// and joinPairs removes the splits that prove needless.
func (w *widener) computePairs(inst llvm.Value) {
	n := inst.Type().Len()
	for part := 0; part < w.Shapes.UF; part += 2 {
		join := func(v llvm.Value) llvm.Value { return w.Join(w.first(v, part), w.first(v, part+1)) }
		operands := mapped(plan.PairedOperands(inst), join)
		var pair llvm.Value
		if inst.Opcode() == llvm.Call {
			pair = w.CallIntrinsic(inst.Intrinsic(), operands[0].Type(), operands...)
		} else {
			pair = w.Binary(inst.Opcode(), operands[0], operands[1])
		}
		pair.CopyFlags(inst)
		w.firsts[partOf{inst, part}], w.firsts[partOf{inst, part + 1}] = w.Slice(pair, 0, n), w.Slice(pair, n, n)
	}
}

// call emits a call that each work-item must make itself, or a sub-group function that the lanes make together.
func (w *widener) call(call llvm.Value) {
	name := call.CalleeName()
	for part := range w.Shapes.UF {
		f, active := partOf{call, part}, w.activeIn(part)
		switch {
		case name == analysis.SubGroupBarrier, name == analysis.SubGroupConverge:
		case name == analysis.ForLanes:
			w.callForLanes(f, active)
		case w.Calls[call] != nil:
			w.callVectorForm(f, active)
		case w.Shapes.VF == 1 && analysis.IsAssumeShape(call):
			w.firsts[f] = w.first(call.Operand(0), part)
		case w.Shapes.VF == 1:
			w.firsts[f] = w.ifActive(active, func() llvm.Value { return w.CloneWith(call, w.firstOperands(f)) })
		case analysis.IsAssumeShape(call):
			w.define(f, w.vector(call.Operand(0), part))
		case name == analysis.SubGroupBallot:
			w.ballot(f, active)
		case name == analysis.SubGroupShuffle:
			w.shuffle(f)
		default:
			w.define(f, w.replicate(call, part, active))
		}
	}
}

func (w *widener) firstOperands(f partOf) []llvm.Value {
	return mapped(f.value.Operands(), func(v llvm.Value) llvm.Value { return w.first(v, f.part) })
}
