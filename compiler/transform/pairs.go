package transform

import "trefoil/compiler/llvm"

// JoinHalves keeps a vector whole where it is cut in halves only to be put together again, also across
// the phis of a loop.
//
// It is always legal, since it only undoes shuffles by their inverses.
func JoinHalves(f llvm.Value) {
	b := f.Module().Context().NewBuilder()
	defer b.Dispose()
	for work := f.Instructions(); len(work) > 0; work = work[1:] {
		inst := work[0]
		if inst.Opcode() != llvm.ShuffleVector || inst.Type().Len() != 2*inst.Operand(0).Type().Len() || !isRun(inst, 0) {
			continue
		}
		low, high := inst.Operand(0), inst.Operand(1)
		switch {
		case low.Opcode() == llvm.Phi && high.Opcode() == llvm.Phi && low != high && low.Block() == high.Block():
			whole := joinPhis(b, low, high)
			work = append(work, whole.Operands()...)
			inst.ReplaceUses(whole)
		case isHalf(low, 0) && isHalf(high, 1) && low.Operand(0) == high.Operand(0):
			inst.ReplaceUses(low.Operand(0))
		}
	}
}

// isRun reports whether a shuffle takes neighbouring elements, from that one on.
func isRun(shuffle llvm.Value, from int) bool {
	for i := range shuffle.Type().Len() {
		if shuffle.ShuffleIndex(i) != from+i {
			return false
		}
	}
	return true
}

func isHalf(v llvm.Value, which int) bool {
	return v.Opcode() == llvm.ShuffleVector && v.Operand(0).Type().Len() == 2*v.Type().Len() && isRun(v, which*v.Type().Len())
}

// joinPhis replaces two phis of a block by the halves of a new one.
func joinPhis(b llvm.Builder, low, high llvm.Value) llvm.Value {
	n := low.Type().Len()
	whole := b.Before(low).Phi(low.Type().Elem().Vector(2 * n))
	joined := map[llvm.Block]llvm.Value{}
	for i := range low.NumOperands() {
		from := low.IncomingBlock(i)
		if _, ok := joined[from]; !ok {
			joined[from] = b.Before(from.Terminator()).Join(low.Incoming(from), high.Incoming(from))
		}
		whole.AddIncoming(joined[from], from)
	}
	b.Before(whole.Block().AfterPhis())
	low.ReplaceUses(b.Slice(whole, 0, n))
	high.ReplaceUses(b.Slice(whole, n, n))
	return whole
}
