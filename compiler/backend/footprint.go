package backend

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
	"trefoil/internal/abi"
	"trefoil/internal/protocol"
)

const (
	footprintsStartAtZero legal.Condition = "footprints/offset: the global ids start at zero"
	everyAccessIsBounded  legal.Condition = "footprints/all: every instruction that could fault has a footprint"
)

// findFootprints tells the runtime how far a kernel reaches into its buffers, if nothing else can make
// it fault.
func (c *compilation) findFootprints() {
	if footprintsStartAtZero.Fails(!c.Variant.IDs32) || !c.Variant.Offsets32 || c.item.Linear {
		return
	}
	var all []protocol.AccessBounds
	for _, inst := range c.item.Func.Instructions() {
		if !inst.TouchesMemory() && !inst.HasSideEffects() && inst.Opcode() != llvm.Unreachable || analysis.IsAssertion(inst) {
			continue
		}
		next, known := c.footprint(inst)
		if everyAccessIsBounded.Fails(!known) {
			return
		} else if !known {
			continue
		}
		if i := slices.IndexFunc(all, func(f protocol.AccessBounds) bool { return f.Arg == next.Arg }); i >= 0 {
			all[i].Cover(next)
		} else {
			all = append(all, next)
		}
	}
	c.code.CanProveInBounds, c.code.AccessBounds = true, all
}

func (c *compilation) footprint(inst llvm.Value) (protocol.AccessBounds, bool) {
	address := analysis.Address(inst)
	if address.IsNil() {
		return protocol.AccessBounds{}, false
	}
	s := risingSum{item: c.item, budget: 32}
	for ; address.Opcode() == llvm.GEP; address = address.Operand(0) {
		for index, bytes := range c.module.Terms(address) {
			if !s.add(index, bytes) {
				return s.AccessBounds, false
			}
		}
	}
	alignment := inst.Alignment()
	aligned := alignment <= abi.BlockAlignment && (s.Bytes|s.Steps[0]|s.Steps[1]|s.Steps[2])%alignment == 0
	s.Arg = slices.Index(c.item.Func.Params(), address) - int(transform.NumInputs)
	s.Bytes += c.module.SizeOf(analysis.AccessedType(inst))
	return s.AccessBounds, aligned && s.Arg >= 0 && s.Arg < len(c.Kernel.Args)
}

// A risingSum is an offset in which nothing is negative. So no part of it overflows 31 bits unless the
// whole does, and then it is outside every bounded buffer.
type risingSum struct {
	protocol.AccessBounds
	item   *transform.Item
	budget int // a chain of sums that share operands would take exponential time
}

// add adds a multiple of v, or of 1 if v is nil, and reports whether the sum is still of its kind.
func (s *risingSum) add(v llvm.Value, factor int64) bool {
	if s.budget--; s.budget < 0 || uint64(factor) > abi.Limit32 {
		return false
	}
	if v.IsNil() {
		s.Bytes += uint64(factor)
		return true
	}
	for dim := range s.Steps {
		if v == s.item.Param(transform.GlobalID+transform.Input(dim)) {
			s.Steps[dim] += uint64(factor)
			return true
		}
	}
	if n, constant := v.Int(); constant {
		return uint64(n) <= abi.Limit32 && s.add(llvm.Value{}, factor*n)
	}
	return v.Type().IsInt() && v.Type().Bits() >= 32 && s.addOperands(v, factor)
}

func (s *risingSum) addOperands(v llvm.Value, factor int64) bool {
	switch op := v.Opcode(); {
	case op == llvm.ZExt, op == llvm.SExt, op == llvm.Trunc:
		return s.add(v.Operand(0), factor)
	case op == llvm.Add, op == llvm.Or && v.IsDisjoint():
		return s.add(v.Operand(0), factor) && s.add(v.Operand(1), factor)
	case op == llvm.Mul:
		n, constant := v.Operand(1).Int()
		return constant && uint64(n) <= abi.Limit32 && s.add(v.Operand(0), factor*n)
	case op == llvm.Shl:
		n, constant := v.Operand(1).Int()
		return constant && uint64(n) < 31 && s.add(v.Operand(0), factor<<n)
	}
	return false
}
