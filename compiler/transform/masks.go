package transform

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// StretchMasks does the logic on vectors of booleans in integers as wide as the values that were
// compared, for a CPU without mask registers. LLVM would pack and unpack them at every step. No
// optimization may follow, as that would undo it.
//
// It is always legal, provided that the arm of a choice that is not taken is frozen.
func StretchMasks(f llvm.Value) {
	s := stretcher{Builder: f.Module().Context().NewBuilder(), stretched: map[llvm.Value]llvm.Value{}, bits: map[llvm.Value]int{}}
	defer s.Dispose()
	var logic []llvm.Value
	for _, inst := range analysis.NewFlowGraph(f).Instructions() {
		if isMaskLogic(inst) {
			logic = append(logic, inst)
		}
	}
	for _, inst := range logic {
		s.chooseWidth(inst)
		s.stretched[inst] = s.stretch(inst)
	}
	for _, inst := range logic {
		s.connect(inst)
	}
	for _, inst := range logic {
		inst.Replace(inst.Type().Poison())
	}
}

func isMask(t llvm.Type) bool { return t.IsVector() && t.Elem().Bits() == 1 }

func isMaskLogic(v llvm.Value) bool {
	switch v.Opcode() {
	case llvm.And, llvm.Or, llvm.Xor, llvm.Select, llvm.Phi, llvm.Freeze:
		return isMask(v.Type())
	}
	return false
}

type stretcher struct {
	llvm.Builder
	stretched map[llvm.Value]llvm.Value
	bits      map[llvm.Value]int
}

// chooseWidth gives all the logic that is connected to an instruction the commonest width of its inputs.
func (s stretcher) chooseWidth(start llvm.Value) {
	if s.bits[start] != 0 {
		return
	}
	votes, web := map[int]int{}, []llvm.Value{start}
	s.bits[start] = 32
	for i := 0; i < len(web); i++ {
		for _, v := range append(web[i].Operands(), web[i].Users()...) {
			switch op := v.Opcode(); {
			case isMaskLogic(v) && s.bits[v] == 0:
				s.bits[v], web = 32, append(web, v)
			case op == llvm.ICmp, op == llvm.FCmp:
				votes[v.Operand(0).Type().Elem().Bits()]++
			case op == llvm.Select:
				votes[v.Type().Elem().Bits()]++
			}
		}
	}
	best := 32
	for _, bits := range []int{8, 16, 64} {
		if votes[bits] > votes[best] {
			best = bits
		}
	}
	for _, v := range web {
		s.bits[v] = best
	}
}

// input returns an operand in stretched form, made in front of the builder's position.
func (s stretcher) input(v llvm.Value, t llvm.Type) llvm.Value {
	if known, ok := s.stretched[v]; ok {
		return known
	}
	if !isMask(v.Type()) {
		return v
	}
	return s.Cast(llvm.SExt, v, t)
}

func (s stretcher) stretch(inst llvm.Value) llvm.Value {
	t := s.Int(s.bits[inst]).Vector(inst.Type().Len())
	if s.Before(inst); inst.Opcode() == llvm.Phi {
		return s.Phi(t)
	}
	x := func(i int) llvm.Value { return s.input(inst.Operand(i), t) }
	switch op := inst.Opcode(); {
	case op == llvm.Freeze:
		return s.Freeze(x(0))
	case op != llvm.Select:
		return s.Binary(op, x(0), x(1))
	case !isMask(inst.Operand(0).Type()):
		return s.Select(x(0), x(1), x(2))
	}
	// The arm that is not chosen may be poison, which plain logic would pass on.
	condition := x(0)
	return s.Or(s.And(s.Freeze(x(1)), condition), s.And(s.Freeze(x(2)), s.Not(condition)))
}

// connect gives a phi its operands, and gives each user that wants booleans a test of the signs.
func (s stretcher) connect(inst llvm.Value) {
	wide := s.stretched[inst]
	if inst.Opcode() == llvm.Phi {
		known := map[llvm.Block]llvm.Value{}
		for i, operand := range inst.Operands() {
			from := inst.IncomingBlock(i)
			if _, ok := known[from]; !ok {
				s.Before(from.Terminator())
				known[from] = s.input(operand, wide.Type())
			}
			wide.AddIncoming(known[from], from)
		}
	}
	for _, user := range inst.Users() {
		if !isMaskLogic(user) {
			replaceOperand(user, inst, s.Before(user).Compare(llvm.SLT, wide, wide.Type().Zero()))
		}
	}
}
