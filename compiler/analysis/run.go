package analysis

import (
	"slices"

	"trefoil/compiler/llvm"
)

// A shorter loop would spend its time before and after the vectors.
const shortestRun = 32

// IsRun reports whether neighbouring iterations of a loop could share a vector: it is one block that walks
// along arrays for a number of steps known at its start, and carries only counters and integer totals.
func (g *Graph) IsRun(l *Loop) bool {
	test := l.Header.Block.Condition()
	if len(l.Steps) > 1 || len(l.Header.Preds) != 2 || test.IsNil() || test.Opcode() != llvm.ICmp || g.Trips(l) < shortestRun {
		return false
	}
	r := run{g, l, map[llvm.Value]llvm.Value{}}
	for _, inst := range l.Header.Instructions {
		if inst.Opcode() == llvm.Store && !r.writes(inst.Operand(1)) {
			return false
		}
	}
	return r.counts(test.Operand(0)) && r.counts(test.Operand(1)) && slices.ContainsFunc(l.Header.Instructions, r.walks) &&
		!slices.ContainsFunc(l.Header.Instructions, func(inst llvm.Value) bool { return !r.allows(inst) })
}

type run struct {
	*Graph
	loop    *Loop
	written map[llvm.Value]llvm.Value // the one address of each array that has stores
}

func (r run) writes(address llvm.Value) bool {
	array := r.arrayOf(address)
	other, seen := r.written[array]
	r.written[array] = address
	return !seen || other == address
}

func (r run) arrayOf(address llvm.Value) llvm.Value {
	for address.Opcode() == llvm.GEP {
		address = address.Operand(0)
	}
	return address
}

// step returns how far a value moves in each iteration, if that is a constant.
func (r run) step(v llvm.Value) (int64, bool) {
	step, _, steady := r.Advance(r.loop, v)
	return step.Constant, steady && len(step.Terms) == 0
}

func (r run) counts(v llvm.Value) bool {
	_, constant := r.step(v)
	return constant
}

// walks reports whether an instruction accesses the next element in each iteration.
func (r run) walks(inst llvm.Value) bool {
	if !IsPlain(inst) {
		return false
	}
	step, constant := r.step(Address(inst))
	return constant && step == int64(r.Func.Module().SizeOf(AccessedType(inst)))
}

func (r run) allows(inst llvm.Value) bool {
	if t := AccessedType(inst); t.IsVector() || t.IsArray() || t.IsStruct() {
		return false
	}
	switch op := inst.Opcode(); {
	case IsPlain(inst):
		written, isWritten := r.written[r.arrayOf(Address(inst))]
		step, constant := r.step(Address(inst))
		return r.walks(inst) && (!isWritten || written == Address(inst)) || !isWritten && constant && step == 0
	case op == llvm.Phi:
		return !inst.Type().IsFloat() && r.counts(inst) || r.isTotal(inst)
	case op == llvm.Call:
		return inst.Intrinsic() != 0 && inst.Intrinsic().IsElementwise()
	}
	return inst.Opcode() == llvm.Br || inst.IsSpeculatable() && inst.Opcode() != llvm.ExtractElement
}

func (r run) isTotal(phi llvm.Value) bool {
	next := phi.Incoming(r.loop.Header.Block)
	_, isBound := bounds[next.Intrinsic()]
	combines := isBound || slices.Contains([]llvm.Opcode{llvm.Add, llvm.And, llvm.Or, llvm.Xor}, next.Opcode())
	inLoop := func(user llvm.Value) bool { return user != phi && user.Block() == phi.Block() }
	return combines && slices.Equal(phi.Users(), []llvm.Value{next}) && !slices.ContainsFunc(next.Users(), inLoop)
}
