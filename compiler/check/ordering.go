package check

import (
	"slices"
	"strings"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/internal/abi"
	"trefoil/internal/protocol"
)

// The orders and scopes of OpenCL C.
const (
	relaxed, acquire, release = 0, 2, 3
	deviceScope, allDevices   = 2, 3
)

const both = abi.OrderingAcquires | abi.OrderingReleases

// findOrderings says how each access orders others. Beside the orders of OpenCL C 2.0, it accepts what programs for
// 1.x do for want of them:
//
//   - An exchange or a compare-exchange is a lock's: it acquires and releases.
//   - Another update releases what a fence or a barrier has preceded, and acquires if its result is compared.
//   - A volatile variable that is waited for is atomic, and so is a read of what a compare-exchange updates.
func (c *checker) findOrderings() {
	flags, exchanged := c.findFlags(), map[int]bool{}
	for _, a := range c.accesses {
		for _, number := range c.objectsOf(a.pointer) {
			exchanged[number] = exchanged[number] || isCompareExchange(a.inst)
		}
	}
	for _, a := range c.accesses {
		isIn := func(set map[int]bool) bool {
			return slices.ContainsFunc(c.objectsOf(a.pointer), func(number int) bool { return set[number] })
		}
		switch isPlain := !a.isAtomic() && !analysis.Address(a.inst).IsNil(); {
		case a.isAtomic():
			c.orderAtomic(a)
		case a.isVolatile() && isIn(flags):
			a.action, a.ordering = a.action|abi.ActionAtomic, both
		case isPlain && !a.writes() && isIn(exchanged):
			a.action |= abi.ActionAtomic
		}
		if !a.writes() {
			a.ordering &^= abi.OrderingReleases
		}
		if !a.inst.IsUsed() {
			a.ordering &^= abi.OrderingAcquires
		}
	}
	c.checks.Synchronizes = c.settleOrderings()
}

func (c *checker) orderAtomic(a *access) {
	name, args := builtinName(a.inst), a.inst.Operands()
	isLegacy := a.inst.IsAnnotated(analysis.Relaxed) || name != "" && !strings.Contains(a.inst.CalleeName(), "_Atomic")
	switch {
	case isLegacy && (isCompareExchange(a.inst) || a.overwrites && !a.inst.Type().IsVoid()):
		a.ordering = both
	case isLegacy:
		a.ordering = abi.OrderingRelaxed | both
	case !strings.HasSuffix(name, "_explicit"):
		a.ordering = both
	default:
		first, scope := 1, 2 // the operands with the order and the scope
		if isCompareExchange(a.inst) {
			first, scope = 3, 5
		} else if !a.written.IsNil() {
			first, scope = 2, 3
		}
		a.ordering = orderingOf(args[first])
		if isCompareExchange(a.inst) && orderingOf(args[first+1])&abi.OrderingRelaxed == 0 {
			a.ordering = a.ordering&^abi.OrderingRelaxed | abi.OrderingAcquires
		}
		if scope < len(a.inst.Args()) && isNarrow(args[scope]) {
			a.action |= abi.ActionOfGroup
		}
		return
	}
	a.impliesFence = isLegacy
}

func isNarrow(scope llvm.Value) bool {
	value, isConstant := scope.Int()
	return isConstant && value != deviceScope && value != allDevices
}

func orderingOf(order llvm.Value) abi.Ordering {
	switch value, isConstant := order.Int(); {
	case isConstant && value == relaxed:
		return abi.OrderingRelaxed | both
	case isConstant && value == acquire:
		return abi.OrderingAcquires
	case isConstant && value == release:
		return abi.OrderingReleases
	}
	return both
}

// findFlags returns the objects that a loop waits for, or whose atomic values are compared.
func (c *checker) findFlags() map[int]bool {
	flags := map[int]bool{}
	if !slices.ContainsFunc(c.accesses, (*access).isVolatile) {
		return flags
	}
	for _, a := range c.accesses {
		if a.inst.IsUsed() && (a.isAtomic() && isCompared(a.inst) || a.isVolatile() && isPolled(a)) {
			for _, number := range c.objectsOf(a.pointer) {
				flags[number] = true
			}
		}
	}
	return flags
}

// isPolled accepts a load that is repeated and tested, but not against another of its kind as in a search for a
// minimum. A loop with a barrier does not wait for local memory.
func isPolled(a *access) bool {
	isOwn := func(v llvm.Value) bool { return v.Opcode() == llvm.Load && v.IsVolatile() }
	isTest := func(v llvm.Value) bool { return v.Opcode() == llvm.ICmp && !analysis.All(v.Operands(), isOwn) }
	keepsValue := func(v llvm.Value) []llvm.Value {
		return analysis.Filter(v.Users(), func(user llvm.Value) bool {
			op := user.Opcode()
			return !isTest(v) && (op.IsCast() || op == llvm.Phi || op == llvm.And || op == llvm.ICmp)
		})
	}
	isLocal := a.pointer.Type().AddressSpace() == analysis.LocalSpace
	next := func(b llvm.Block) []llvm.Block {
		if isLocal && slices.ContainsFunc(b.Instructions(), isBarrier) {
			return nil
		}
		return b.Successors()
	}
	return slices.ContainsFunc(slices.Collect(analysis.Closure([]llvm.Value{a.inst}, keepsValue)), isTest) &&
		analysis.ClosureSet(next(a.inst.Block()), next)[a.inst.Block()]
}

// isCompared reports whether a value may decide a branch, perhaps that of another work-item through local memory.
func isCompared(v llvm.Value) bool {
	users := func(v llvm.Value) []llvm.Value {
		if v.Type().IsPtr() {
			return nil
		}
		return analysis.Filter(v.Users(), func(user llvm.Value) bool {
			return user.Opcode() != llvm.Load && (user.Opcode() != llvm.Store || user.Operand(0) == v)
		})
	}
	for user := range analysis.Closure([]llvm.Value{v}, users) {
		isShared := user.Opcode() == llvm.Store && user.Operand(1).Type().AddressSpace() != int(protocol.GlobalSpace)
		if user.Opcode().IsComparison() || isShared || user == user.Block().Terminator() {
			return true
		}
	}
	return false
}

// fenceOf returns the ordering of a fence, or zero for another instruction. Each of the old fences is taken for the
// strongest.
func fenceOf(inst llvm.Value) abi.Ordering {
	switch name := builtinName(inst); {
	case name == "atomic_work_item_fence" && orderingOf(inst.Operand(1))&abi.OrderingRelaxed == 0:
		return orderingOf(inst.Operand(1))
	case strings.HasSuffix(name, "mem_fence"), inst.Opcode() == llvm.Fence:
		return both
	}
	return 0
}

// settleOrderings drops what can have no effect in this kernel, and reports whether anything is left.
func (c *checker) settleOrderings() bool {
	var fences abi.Ordering
	for _, inst := range c.kernel.Instructions() {
		if fences |= fenceOf(inst); isBarrier(inst) || isSubGroupBarrier(inst) {
			fences |= both
		}
	}
	var all abi.Ordering
	for _, a := range c.accesses {
		if a.ordering&abi.OrderingRelaxed != 0 {
			acquires := a.ordering&abi.OrderingAcquires != 0 && isCompared(a.inst)
			if a.ordering &= fences&abi.OrderingReleases | abi.OrderingRelaxed; acquires {
				a.ordering |= abi.OrderingAcquires
			}
		}
		all |= a.ordering
	}
	c.checks.MayWait = all&abi.OrderingAcquires != 0
	return all&both == both
}

// followSynchronization notes each release before its access, and each acquire after it.
func (c *checker) followSynchronization() {
	if !c.checks.Synchronizes {
		return
	}
	orders := func(a *access) bool { return a.ordering&both != 0 }
	ordering := analysis.Filter(c.accesses, orders)
	var scope abi.Ordering
	reachesFar := func(inst llvm.Value) bool {
		hasNarrowScope := builtinName(inst) == "atomic_work_item_fence" && isNarrow(inst.Operand(2))
		return isBarrier(inst) || fenceOf(inst) != 0 && !hasNarrowScope
	}
	hasFarFence := slices.ContainsFunc(c.code, reachesFar)
	staysInGroup := func(a *access) bool {
		return a.action&abi.ActionOfGroup != 0 || a.ordering&abi.OrderingRelaxed != 0 && !a.impliesFence && !hasFarFence
	}
	if analysis.All(ordering, staysInGroup) {
		scope = abi.OrderingInGroup
	}
	for _, a := range ordering {
		o := c.originOf(a.pointer)
		note := func(function string, how abi.Ordering) {
			word := c.Or(c.shifted(o[objectPart], 32), c.constant(uint64(how|scope)))
			c.forLanes(function, c.history(), word, c.Add(o[offsetPart], c.startOf(a.pointer)), c.localID())
		}
		how := a.ordering & abi.OrderingRelaxed
		if c.Before(a.inst); a.ordering&abi.OrderingReleases != 0 {
			note("__check_release_lanes", how)
		}
		if a.impliesFence {
			how = 0
		}
		if c.Before(a.inst.Next()); a.ordering&abi.OrderingAcquires != 0 {
			note("__check_acquire_lanes", how)
		}
	}
	for _, inst := range c.code {
		if fence := fenceOf(inst); fence != 0 {
			flags := c.constant(allFences)
			if c.Before(inst); inst.Opcode() == llvm.Call {
				flags = inst.Operand(0)
			}
			c.forLanes("__check_fence", c.history(), c.constant(uint64(fence)), c.localID(), flags)
		}
	}
}
