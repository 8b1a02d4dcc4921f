package analysis

import (
	"slices"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	triedInEveryTrip legal.Condition = "waits/retry-always: a retry loop tries its compare-exchange in every iteration"
	endsOnSuccess    legal.Condition = "waits/retry-success: it ends when that succeeds"
	expectsLatest    legal.Condition = "waits/retry-expected: it expects what it has last seen at that address"
)

// isRetryLoop reports whether a loop is lock-free: it expects in a compare-exchange what it has just found, and
// ends on success. A work-item that runs alone then leaves it in two iterations.
func (s Sharing) isRetryLoop(l *Loop) bool {
	for _, step := range l.Steps {
		for _, inst := range step.Node.Instructions {
			if inst.Opcode() == llvm.CmpXchg && step.Inner == nil && (retry{s.Graph, l, inst}).isLockFree() {
				return true
			}
		}
	}
	return false
}

type retry struct {
	*Graph
	loop     *Loop
	exchange llvm.Value
}

func (r retry) contains(v llvm.Value) bool {
	return v.IsInstruction() && r.loop.Contains(r.Node(v.Block()))
}

func (r retry) isLockFree() bool {
	return !r.contains(r.exchange.Operand(0)) && expectsLatest.Holds(r.isLatest(r.exchange.Operand(1))) &&
		slices.ContainsFunc(r.loop.Steps, func(step *Step) bool {
			return triedInEveryTrip.Holds(step.Node.Dominates(r.loop.Latch())) && r.leavesOnSuccess(step.Node)
		})
}

func (r retry) leavesOnSuccess(n *Node) bool {
	test := n.Block.Condition()
	if test.IsNil() {
		return false
	}
	outcome, known := r.onSuccess(test)
	if outcome {
		return endsOnSuccess.Holds(known && !r.loop.Contains(n.Succs[0]))
	}
	return endsOnSuccess.Holds(known && !r.loop.Contains(n.Succs[1]))
}

// onSuccess returns the value that a condition has if the exchange has succeeded.
func (r retry) onSuccess(test llvm.Value) (outcome, known bool) {
	switch op := test.Opcode(); {
	case r.isResult(test, 1):
		return true, true
	case op == llvm.Xor && test.Operand(1) == test.Type().Const(1):
		outcome, known = r.onSuccess(test.Operand(0))
		return !outcome, known
	case op == llvm.ICmp && test.Predicate() <= llvm.NE:
		x, y, expected := bitsOf(test.Operand(0)), bitsOf(test.Operand(1)), bitsOf(r.exchange.Operand(1))
		return test.Predicate() == llvm.EQ, r.isResult(x, 0) && y == expected || r.isResult(y, 0) && x == expected
	}
	return false, false
}

func (r retry) isResult(v llvm.Value, field uint32) bool {
	return v.Opcode() == llvm.ExtractValue && v.Operand(0) == r.exchange && v.Indices()[0] == field
}

// isLatest reports whether a value was read from the address in this iteration, or in the one before.
func (r retry) isLatest(v llvm.Value) bool {
	if v = bitsOf(v); v.Opcode() == llvm.Phi && v.Block() == r.loop.Header.Block {
		v = bitsOf(v.Incoming(r.loop.Latch().Block))
	}
	return r.isResult(v, 0) || v.Opcode() == llvm.Load && r.contains(v) && v.Operand(0) == r.exchange.Operand(0)
}

func bitsOf(v llvm.Value) llvm.Value {
	for v.Opcode() == llvm.BitCast {
		v = v.Operand(0)
	}
	return v
}
