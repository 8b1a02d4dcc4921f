package plan

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/shape"
	"trefoil/compiler/llvm"
)

// A liveValue is a value that needs vector registers.
type liveValue struct {
	t               llvm.Type
	perPart, paired bool
	brief           bool // the next instruction is the last to use it
}

// mostLive returns the vectors that are live at the point of a loop's body at which most are.
func (an *analyzer) mostLive(l *analysis.Loop, code []llvm.Value) (most []liveValue) {
	live := map[llvm.Value]bool{}
	use := func(v llvm.Value) {
		isVector := an.Shapes.Of(v).Lanes.Kind > shape.AffineMod32 && v.Opcode() != llvm.GEP
		if isVector || an.Shapes.VF == 1 && v.IsInstruction() && (v.Type().IsVector() || v.Type().IsFloat()) {
			live[v] = true
		}
	}
	note := func(latest llvm.Value) {
		if len(live) > int(float64(len(most))*an.cpu.LiveSetGrowth) {
			most = most[:0]
			for v := range live {
				perPart, brief := !an.Shapes.Of(v).Parts.Uniform(), v == latest && len(v.Users()) == 1
				most = append(most, liveValue{v.Type(), perPart, an.livesInPair(v), brief})
			}
		}
	}
	for _, phi := range l.Header.Block.Phis() {
		use(phi.Incoming(l.Latch().Block))
	}
	note(llvm.Value{})
	for i, inst := range slices.Backward(code) {
		delete(live, inst)
		if inst.Opcode() == llvm.Phi {
			continue
		}
		for _, operand := range inst.Operands() {
			use(operand)
		}
		note(code[max(i-1, 0)])
	}
	return most
}

// liveForExits returns what a divergent loop holds beside its own values: the results of the lanes that have left, and
// the mask of the others. Without mask registers, that mask is as wide as the values that the exit compares.
func (an *analyzer) liveForExits(l *analysis.Loop) (live []liveValue) {
	for _, exit := range l.Exits {
		for _, phi := range exit.Block.Phis() {
			live = append(live, liveValue{t: phi.Type(), perPart: true})
		}
	}
	if an.cpu.MaskRegisters {
		return live
	}
	mask := an.IR().Context().Int(1)
	if test := l.Latch().Block.Condition(); !test.IsNil() && isComparison(test) {
		mask = test.Operand(0).Type()
	}
	return append(live, liveValue{t: mask, perPart: true})
}

// registerPressure returns the registers that the live values need, as a multiple of those that the target has.
func (e *estimate) registerPressure(m *loopModel, vf, uf int) float64 {
	needed := e.cpu.ReservedRegisters
	for _, v := range m.live {
		registers := e.registersFor(v.t, vf)
		if vf == 1 {
			registers = e.registersFor(v.t.Elem(), v.t.Len())
		}
		switch {
		case !v.perPart:
			needed += registers
		case v.brief: // one part's is being used while the next part's is made
			needed += registers * float64(min(uf, 2))
		case v.paired:
			needed += registers * float64((uf+1)/2)
		default:
			needed += registers * float64(uf)
		}
	}
	if vf == 1 {
		return max(needed/float64(e.cpu.VectorRegisters), float64(m.carried)/float64(e.cpu.IntegerRegisters))
	}
	return needed / float64(e.cpu.VectorRegisters)
}

// fitsPair reports whether a value is a source vector of half a register that differs between the parts of a tile.
func (an *analyzer) fitsPair(v llvm.Value) bool {
	t := v.Type()
	return an.Shapes.VF == 1 && an.Shapes.Of(v).Parts.Kind == shape.Varying &&
		an.cpu.PairBytes != 0 && t.IsVector() && t.Len()*t.Elem().Bits() == 8*an.cpu.PairBytes
}

// isPaired reports whether, at width 1, two parts of an operation on source vectors share one register.
// They do if its operands can come in pairs too, without being moved between the halves of a register.
func (an *analyzer) isPaired(inst llvm.Value) bool {
	if _, known := an.paired[inst]; !known && an.fitsPair(inst) {
		operands := PairedOperands(inst)
		an.paired[inst] = operands != nil && !slices.ContainsFunc(operands, func(v llvm.Value) bool {
			return v.Type() != inst.Type() || !an.Shapes.Of(v).Parts.Uniform() && !arrivesPaired(v) && !an.isPaired(v)
		})
	}
	return an.paired[inst]
}

func arrivesPaired(v llvm.Value) bool { return v.Opcode() == llvm.Load || v.Opcode() == llvm.Phi }

// livesInPair reports whether two parts of a value take one register.
func (an *analyzer) livesInPair(v llvm.Value) bool {
	return an.isPaired(v) || an.fitsPair(v) && arrivesPaired(v) && slices.ContainsFunc(v.Users(), an.isPaired)
}

var multiplyAdd = llvm.IntrinsicNamed("llvm.fma")

// PairedOperands returns the operands of an instruction that works element by element and cannot trap.
func PairedOperands(inst llvm.Value) []llvm.Value {
	switch op := inst.Opcode(); {
	case op.IsBinary() && !op.IsDivision():
		return inst.Operands()
	case op == llvm.Call && inst.Intrinsic() == multiplyAdd:
		return inst.Args()
	}
	return nil
}

func (an *analyzer) packPairs(v *Version) {
	v.Paired = map[llvm.Value]bool{}
	for _, inst := range an.Shapes.Instructions() {
		v.Paired[inst] = an.isPaired(inst)
	}
}
