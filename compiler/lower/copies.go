package lower

import (
	"slices"
	"strings"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	moveReadsFirst     legal.Condition = "copies/overlap: a move reads all of its source before it writes"
	copiesStayVolatile legal.Condition = "copies/volatile: the copy of a volatile struct is volatile"
)

// hints are the prefixes of intrinsics that only inform the optimizer, and have no meaning for a tile.
var hints = []string{
	"llvm.lifetime.", "llvm.assume", "llvm.experimental.noalias.scope.decl", "llvm.invariant.", "llvm.dbg.",
	"llvm.donothing", "llvm.sideeffect", "llvm.var.annotation",
}

// DropHints removes the calls that only inform the optimizer.
func DropHints(f llvm.Value) {
	for _, inst := range slices.Backward(f.Instructions()) {
		if isCallOf(inst, hints...) && !inst.IsUsed() {
			inst.Erase()
		}
	}
}

// isCallOf reports whether an instruction calls a function whose name has one of the prefixes.
func isCallOf(inst llvm.Value, prefixes ...string) bool {
	name := inst.CalleeName()
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// ExpandCopies turns memcpy, memmove and memset into loads and stores, which can be vectorized. A call stays if its
// length is not constant, or if it is a long memmove.
func ExpandCopies(f llvm.Value) { expandCopies(f, func(llvm.Value) bool { return true }) }

// expandVolatileCopies expands the copies of volatile structs early, so that the search for waits sees a work-item poll
// or signal through them.
func expandVolatileCopies(k *Kernel) {
	if copiesStayVolatile.Applies() {
		expandCopies(k.Func(), isVolatileCopy)
	}
}

func isVolatileCopy(call llvm.Value) bool { return !call.Operand(3).IsZero() }

func expandCopies(f llvm.Value, wanted func(call llvm.Value) bool) {
	for b, inst := range f.Rewrite() {
		if !isCallOf(inst, "llvm.memset.", "llvm.memmove.", "llvm.memcpy.") || !wanted(inst) {
			continue
		}
		size, constant := inst.Operand(2).Int()
		if constant && moveReadsFirst.Holds(!isCallOf(inst, "llvm.memmove.") || size <= analysis.MaxUnrolledCopy) {
			copier{b, inst, isCallOf(inst, "llvm.memset.")}.expand(size)
			inst.Erase()
		}
	}
}

// copyChunk is the bytes that one access of a copy moves: the narrowest vector register.
const copyChunk = 16

type copier struct {
	llvm.Builder
	call  llvm.Value
	isSet bool
}

func (c copier) expand(size int64) {
	done := int64(0)
	if size > analysis.MaxUnrolledCopy {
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
