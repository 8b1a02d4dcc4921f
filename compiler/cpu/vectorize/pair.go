package vectorize

import "trefoil/compiler/llvm"

// joinPairs removes the shuffles that split a vector into halves only to join them again, also across phis.
//
// It is always legal, since it only cancels shuffles with their inverses.
func joinPairs(o *Output) {
	if o.plan.VF > 1 || o.fn.Target.PairBytes == 0 {
		return
	}
	b := o.IR().Context().NewBuilder()
	for work := o.Entry.Instructions(); len(work) > 0; work = work[1:] {
		inst := work[0]
		if !isSlice(inst, 0) || inst.Type().Len() != 2*inst.Operand(0).Type().Len() {
			continue
		}
		low, high := inst.Operand(0), inst.Operand(1)
		switch {
		case low.Opcode() == llvm.Phi && high.Opcode() == llvm.Phi && low != high && low.Block() == high.Block():
			joined := joinPhis(b, low, high)
			work = append(work, joined.Operands()...)
			inst.ReplaceUses(joined)
		case isHalf(low, 0) && isHalf(high, 1) && low.Operand(0) == high.Operand(0):
			inst.ReplaceUses(low.Operand(0))
		}
	}
}

// isSlice reports whether a value is a shuffle that takes consecutive elements, starting at an index.
func isSlice(v llvm.Value, from int) bool {
	matches := v.Opcode() == llvm.ShuffleVector
	for i := 0; matches && i < v.Type().Len(); i++ {
		matches = v.ShuffleIndex(i) == from+i
	}
	return matches
}

func isHalf(v llvm.Value, which int) bool {
	return isSlice(v, which*v.Type().Len()) && v.Operand(0).Type().Len() == 2*v.Type().Len()
}

// joinPhis replaces two phis of a block by the halves of a new one.
func joinPhis(b llvm.Builder, low, high llvm.Value) llvm.Value {
	n := low.Type().Len()
	joined, incoming := b.Before(low).Phi(low.Type().Elem().Vector(2*n)), map[llvm.Block]llvm.Value{}
	for i := range low.NumOperands() {
		from := low.IncomingBlock(i)
		if incoming[from].IsNil() {
			incoming[from] = b.Before(from.Terminator()).Join(low.Incoming(from), high.Incoming(from))
		}
		joined.AddIncoming(incoming[from], from)
	}
	b.Before(joined.Block().AfterPhis())
	low.ReplaceUses(b.Slice(joined, 0, n))
	high.ReplaceUses(b.Slice(joined, n, n))
	return joined
}
