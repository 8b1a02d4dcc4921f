package transform

import (
	"slices"
	"strings"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	moveReadsFirst     legal.Condition = "copies/overlap: a move reads all of its source before it writes"
	copiesStayVolatile legal.Condition = "polls/volatile: the copy of a volatile struct is a volatile access"
)

// Hints to the optimizer, which have no meaning for a vector of work-items.
var hints = []string{
	"llvm.lifetime.", "llvm.assume", "llvm.experimental.noalias.scope.decl", "llvm.invariant.", "llvm.dbg.",
	"llvm.donothing", "llvm.sideeffect", "llvm.var.annotation",
}

// DropHints removes the calls that only inform the optimizer.
func DropHints(f llvm.Value) {
	for _, inst := range slices.Backward(f.Instructions()) {
		name := inst.CalleeName()
		if slices.ContainsFunc(hints, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) && !inst.IsUsed() {
			inst.Erase()
		}
	}
}

// ExpandCopies turns memcpy, memmove and memset into loads and stores, which can be widened. Those of
// a length that is not constant stay calls, as do long moves.
func ExpandCopies(f llvm.Value) { expandCopies(f, func(llvm.Value) bool { return true }) }

// ExpandVolatileCopies does so early for the copies of volatile structs, through which a work-item may poll or signal.
func ExpandVolatileCopies(f llvm.Value) {
	if copiesStayVolatile.Applies() {
		expandCopies(f, isVolatileCopy)
	}
}

func isVolatileCopy(call llvm.Value) bool { return !call.Operand(3).IsZero() }

func expandCopies(f llvm.Value, wanted func(call llvm.Value) bool) {
	b := f.Module().Context().NewBuilder()
	defer b.Dispose()
	for _, inst := range f.Instructions() {
		name := inst.CalleeName()
		isSet, isMove := strings.HasPrefix(name, "llvm.memset."), strings.HasPrefix(name, "llvm.memmove.")
		if !isSet && !isMove && !strings.HasPrefix(name, "llvm.memcpy.") || !wanted(inst) {
			continue
		}
		if size, constant := inst.Operand(2).Int(); constant && moveReadsFirst.Holds(!isMove || size <= longestUnrolledCopy) {
			copier{b.Before(inst), inst, isSet}.expand(size)
			inst.Erase()
		}
	}
}

const (
	longestUnrolledCopy = 128
	copyChunk           = 16
)

type copier struct {
	llvm.Builder
	call  llvm.Value
	isSet bool
}

func (c copier) expand(size int64) {
	done := int64(0)
	if size > longestUnrolledCopy {
		done = size / copyChunk * copyChunk
		c.loop(done)
	}
	var offsets, values []llvm.Value
	for done < size {
		t := c.piece(size - done)
		offset := c.Int(64).Const(done)
		offsets, values = append(offsets, offset), append(values, c.read(t, offset))
		done += int64(t.Elem().Bits() / 8 * t.Len())
	}
	for i, offset := range offsets {
		c.write(values[i], offset)
	}
}

func (c copier) piece(left int64) llvm.Type {
	switch {
	case left >= 8:
		return c.Int(32).Vector(int(min(left, copyChunk) / 4))
	case left >= 4:
		return c.Int(32)
	case left >= 2:
		return c.Int(16)
	}
	return c.Int(8)
}

func (c copier) loop(size int64) {
	before := c.call.Block()
	after := c.call.SplitBefore()
	body := before.Function().AddBlock("")
	before.SetSuccessor(0, body)
	offset := c.AtEnd(body).Phi(c.Int(64))
	c.write(c.read(c.piece(copyChunk), offset), offset)
	next := c.Add(offset, c.Int(64).Const(copyChunk))
	c.CondBr(c.Compare(llvm.ULT, next, c.Int(64).Const(size)), body, after)
	offset.AddIncoming(c.Int(64).Zero(), before)
	offset.AddIncoming(next, body)
	c.Before(c.call)
}

func (c copier) read(t llvm.Type, offset llvm.Value) llvm.Value {
	if !c.isSet {
		return c.finish(c.Load(t, c.Offset(c.call.Operand(1), offset)))
	}
	word := c.Mul(c.Resize(c.call.Operand(1), t.Elem(), false), t.Elem().Const(0x01010101))
	if t.IsVector() {
		return c.Splat(word, t.Len())
	}
	return word
}

func (c copier) write(value, offset llvm.Value) {
	c.finish(c.Store(value, c.Offset(c.call.Operand(0), offset)))
}

func (c copier) finish(access llvm.Value) llvm.Value {
	access.SetAlignment(1)
	if isVolatileCopy(c.call) && analysis.Address(access).Type().AddressSpace() != analysis.PrivateSpace {
		access.MakeVolatile()
	}
	return access
}
