package check

import (
	"strings"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/internal/protocol"
)

// access is an instruction's use of a range of memory.
type access struct {
	inst, pointer, bytes llvm.Value
	action               protocol.Action
	granularity          uint64     // divides both the address and the size
	site                 llvm.Value // nil until a check needs one
}

var noSite llvm.Value

func (c *checker) accessesOf(inst llvm.Value) []access {
	if pointer := analysis.Address(inst); !pointer.IsNil() {
		size := c.module.StoreSizeOf(analysis.AccessedType(inst))
		return []access{{inst, pointer, c.constant(size), actionOf(inst), min(inst.Alignment(), size&-size), noSite}}
	}
	name := inst.CalleeName()
	if !strings.HasPrefix(name, "llvm.mem") {
		return nil
	}
	bytes := c.Before(inst).Resize(inst.Operand(2), c.long, false)
	write := access{inst, inst.Operand(0), bytes, protocol.ActionWrite, 1, noSite}
	if strings.HasPrefix(name, "llvm.memset") {
		return []access{write}
	}
	return []access{{inst, inst.Operand(1), bytes, protocol.ActionRead, 1, noSite}, write}
}

func actionOf(inst llvm.Value) protocol.Action {
	switch {
	case inst.IsAtomic():
		return protocol.ActionAtomic
	case inst.Opcode() == llvm.Store:
		return protocol.ActionWrite
	}
	return protocol.ActionRead
}

// synchronizes reports whether an instruction may implement a lock or a flag.
func synchronizes(inst llvm.Value) bool {
	op := inst.Opcode()
	exchanges := op == llvm.CmpXchg || op == llvm.AtomicRMW && inst.Update() == llvm.UpdateXchg
	return exchanges || op == llvm.Load && inst.IsAtomic()
}

// hashOfWrite computes a hash of what an access writes.
func (c *checker) hashOfWrite(a access) llvm.Value {
	hash := c.long.Zero()
	switch {
	case a.action != protocol.ActionWrite:
	case a.inst.Opcode() == llvm.Store:
		hash = c.mix(hash, a.inst.Operand(0))
	default: // the byte that is set, or the source of the copy
		hash = c.mix(hash, a.inst.Operand(1))
	}
	return c.Resize(c.Binary(llvm.LShr, hash, c.long.Const(32)), c.int, false)
}

func (c *checker) mix(hash, v llvm.Value) llvm.Value {
	const multiplier = 0x2545f4914f6cdd1d
	t := v.Type()
	switch {
	case t.IsVector(), t.IsArray(), t.IsStruct():
		for i := range t.Len() {
			hash = c.mix(hash, c.part(v, i))
		}
		return hash
	case v.IsUndef():
		return hash
	case t.IsPtr():
		v = c.Cast(llvm.PtrToInt, v, c.long)
	case t.IsFloat():
		v = c.Cast(llvm.BitCast, v, t.Context().Int(t.Bits()))
	}
	return c.Mul(c.Add(hash, c.Resize(c.Freeze(v), c.long, false)), c.long.Const(multiplier))
}

func (c *checker) part(whole llvm.Value, i int) llvm.Value {
	switch {
	case !whole.Type().IsVector():
		return c.Member(whole, i)
	case whole.Opcode() == llvm.ShuffleVector && whole.ShuffleIndex(i) < 0: // the padding of three elements
		return c.long.Poison()
	}
	return c.Extract(whole, c.int.Const(int64(i)))
}
