package widen

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

func (w *widener) fitsPair(v llvm.Value) bool {
	if w.Shapes.Lanes > 1 || w.Shapes.Parts == 1 || !w.Pairs() {
		return false
	}
	t, shape := v.Type(), w.Shapes.Of(v)
	return t.IsVector() && t.Len()*t.Elem().Bits() == 128 && shape.Lanes.Uniform() && shape.Parts.Kind == analysis.Varying
}

// isPaired reports whether, at width 1, two parts of an operation on source vectors share one register.
// They do if its operands can come in pairs too, without being moved between the halves of a register.
func (w *widener) isPaired(inst llvm.Value) bool {
	if !w.fitsPair(inst) {
		return false
	}
	known, ok := w.paired[inst]
	if !ok {
		operands := pairedOperands(inst)
		known = operands != nil && !slices.ContainsFunc(operands, func(v llvm.Value) bool {
			return v.Type() != inst.Type() || !w.Shapes.Of(v).Parts.Uniform() && !arrivesWhole(v) && !w.isPaired(v)
		})
		if w.paired == nil {
			w.paired = map[llvm.Value]bool{}
		}
		w.paired[inst] = known
	}
	return known
}

func arrivesWhole(v llvm.Value) bool { return v.Opcode() == llvm.Load || v.Opcode() == llvm.Phi }

// livesInPair reports whether two parts of a value take one register.
func (w *widener) livesInPair(v llvm.Value) bool {
	return w.isPaired(v) || w.fitsPair(v) && arrivesWhole(v) && slices.ContainsFunc(v.Users(), w.isPaired)
}

var multiplyAdd = llvm.IntrinsicNamed("llvm.fma")

// pairedOperands returns the operands of an instruction that works element by element and cannot trap.
func pairedOperands(inst llvm.Value) []llvm.Value {
	switch op := inst.Opcode(); {
	case op.IsBinary() && !op.IsDivision():
		return inst.Operands()
	case op == llvm.Call && inst.Intrinsic() == multiplyAdd:
		return inst.Args()
	}
	return nil
}

// computePairs leaves each part as a half of its pair, for transform.JoinHalves to put together again.
func (w *widener) computePairs(inst llvm.Value) {
	n := inst.Type().Len()
	for part := 0; part < w.Shapes.Parts; part += 2 {
		operands := pairedOperands(inst)
		for i, v := range operands {
			operands[i] = w.Join(w.first(v, part), w.first(v, part+1))
		}
		var pair llvm.Value
		if inst.Opcode() == llvm.Call {
			pair = w.CallIntrinsic(inst.Intrinsic(), operands[0].Type(), operands...)
		} else {
			pair = w.Binary(inst.Opcode(), operands[0], operands[1])
		}
		pair.CopyFlags(inst)
		w.firsts[form{inst, part}], w.firsts[form{inst, part + 1}] = w.Slice(pair, 0, n), w.Slice(pair, n, n)
	}
}
