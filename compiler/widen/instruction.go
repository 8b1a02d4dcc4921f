package widen

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
)

const (
	disjointIsSum legal.Condition = "loops/disjoint: an or that was taken for a sum is one in inactive work-items too"
	divisorIsSafe legal.Condition = "loops/divisor: a scalar division that no lane needs cannot trap"
)

func (w *widener) instruction(inst llvm.Value) {
	if same, _ := w.Shapes.Guarded(inst); !same.IsNil() {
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
		w.repeatAssertion(inst)
	case op == llvm.Call && !isPure(inst):
		w.call(inst)
	case w.isSumOfEachPart(inst):
		w.sumTogether(inst)
	case w.isPaired(inst):
		w.computePairs(inst)
	default:
		w.compute(inst)
	}
}

func isPure(call llvm.Value) bool {
	return call.Intrinsic() != 0 && !call.TouchesMemory() && !call.HasSideEffects() ||
		analysis.IsElementwiseName(call.CalleeName()) || call.CalleeName() == analysis.Always
}

// compute emits an instruction that depends on its operands alone.
func (w *widener) compute(inst llvm.Value) {
	shape := w.Shapes.Of(inst)
	copies := w.partsOf(shape)
	for part := range copies {
		f := form{inst, part}
		if hasFirst(shape) {
			w.firsts[f] = w.scalar(inst, shape, part)
		}
		switch {
		case !hasVector(shape) || isDeferred(inst, shape):
		case inst.Opcode().IsDivision():
			w.vectors[f] = w.divide(inst, part, w.active(w.mask, part, copies))
		case w.hasVectorForm(inst):
			w.vectors[f] = w.elementwise(inst, part)
		default:
			w.vectors[f] = w.repeat(inst, part, w.active(w.mask, part, copies))
		}
	}
}

func (w *widener) scalar(inst llvm.Value, shape analysis.Shape, part int) llvm.Value {
	operands, inferred := w.firstOperands(inst, part), w.standsForOthers(inst)
	switch op := inst.Opcode(); {
	case op == llvm.Or && inst.IsDisjoint() && disjointIsSum.Fails(inferred || !shape.Uniform()):
		return w.Add(operands[0], operands[1])
	case op.IsDivision() && !inst.IsSpeculatable() && !w.Shapes.IsPeriodic(inst): // a period's guard has seen the divisor
		if needed := w.occupancy(w.mask, part, w.partsOf(shape)); divisorIsSafe.Fails(!needed.IsNil()) {
			operands[1] = w.Select(needed, operands[1], inst.Type().Const(1))
		}
	}
	clone := w.CloneWith(inst, operands)
	if inactiveIsNoPoison.Fails(inferred) || w.Audit != nil { // an audit also compares values that nothing uses
		clone.DropPoisonFlags()
	}
	return clone
}

// standsForOthers reports whether work-items share an instruction's result although their operands differ, as in
// the difference of two ids. It is then computed for one of them, which may be inactive.
func (w *widener) standsForOthers(inst llvm.Value) (found bool) {
	shape := w.Shapes.Of(inst)
	for _, operand := range inst.Operands() {
		if from := w.Shapes.Of(operand); shape.Lanes.Uniform() && !from.Lanes.Uniform() || shape.Parts.Uniform() && !from.Parts.Uniform() {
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
		return isScalar(inst.Operand(0).Type())
	case llvm.Call:
		return w.hasVectorCall(inst)
	case llvm.Alloca:
		return false
	}
	return isScalar(inst.Type()) && isScalar(inst.Operand(0).Type())
}

func (w *widener) hasVectorCall(call llvm.Value) bool {
	id := call.Intrinsic()
	for i, arg := range call.Args() {
		if !isScalar(arg.Type()) || id != 0 && id.KeepsScalar(i) && !w.Shapes.Of(arg).Lanes.Uniform() {
			return false
		}
	}
	return id == 0 || id.IsElementwise()
}

// elementwise emits the vector form of an instruction that has one.
func (w *widener) elementwise(inst llvm.Value, part int) llvm.Value {
	x := func(i int) llvm.Value { return w.vector(inst.Operand(i), part) }
	inferred := w.Audit != nil || w.Shapes.Parts > 1 && (isInferred(w.Shapes.Of(inst)) || w.standsForOthers(inst))
	var result llvm.Value
	switch op := inst.Opcode(); {
	case op == llvm.Or && inst.IsDisjoint() && disjointIsSum.Fails(inferred):
		return w.Add(x(0), x(1))
	case op.IsBinary():
		result = w.Binary(op, x(0), x(1))
	case op == llvm.ICmp && inst.Operand(0).Type().IsPtr():
		return w.Compare(inst.Predicate(), w.number(x(0)), w.number(x(1)))
	case op == llvm.ICmp || op == llvm.FCmp:
		result = w.Compare(inst.Predicate(), x(0), x(1))
	case op == llvm.FNeg:
		result = w.FNeg(x(0))
	case op == llvm.GEP:
		result = w.GEP(inst.SourceType(), w.narrowest(inst.Operand(0), part), w.indices(inst, part)...)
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

// rearrange covers the instructions whose result may be one of their operands, and must get no flags.
func (w *widener) rearrange(inst llvm.Value, part int) llvm.Value {
	x := func(i int) llvm.Value { return w.vector(inst.Operand(i), part) }
	index := func(operand int) int { n, _ := inst.Operand(operand).Int(); return int(n) }
	switch op := inst.Opcode(); op {
	case llvm.Select:
		if condition := inst.Operand(0); w.Shapes.Of(condition).Lanes.Uniform() {
			return w.Select(w.first(condition, part), x(1), x(2))
		}
		return w.blend(x(0), x(1), x(2))
	case llvm.Freeze:
		return w.Freeze(x(0))
	case llvm.PtrToInt:
		return w.Resize(w.number(x(0)), w.wideType(inst.Type()), false)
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

func (w *widener) indices(gep llvm.Value, part int) []llvm.Value {
	return sequence(gep.NumOperands()-1, func(i int) llvm.Value { return w.narrowest(gep.Operand(i+1), part) })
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
		return transform.CallElementwise(w.Builder, call, w.wideType(call.Type()), args)
	}
	return w.CallIntrinsic(id, w.wideType(call.Type()), args...)
}
