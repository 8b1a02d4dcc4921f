package backend

import (
	"unsafe"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/internal/abi"
	"trefoil/internal/program"
)

const (
	waitingKeepsCut     legal.Condition = "waits/cut: the runtime does not cut the range of a kernel that may wait"
	runtimeKnowsOfWaits legal.Condition = "waits/order: the runtime is told to start the groups in order, as coroutines"
	groupsTakeTurns     legal.Condition = "waits/coroutines: a group that waits lets its thread start and run others"
)

// findWaits looks for the loops that are not proved to end by themselves. With one of those, the kernel keeps its
// work-groups, which start in order, and its work-items take turns.
func (c *compilation) findWaits() error {
	defer c.item.OrderCollectives()
	if !c.item.Synchronizes() {
		return nil
	}
	if err := c.machine.RunOnFunction(c.item.Func, normalize); err != nil {
		return err
	}
	found := c.item.Sharing(analysis.NewGraph(c.item.Func)).FindWaits()
	c.retries, c.item.Yields = len(found.Retrying) > 0, len(found.Spinning) > 0
	c.waits = found.AcrossGroups
	if c.code.Waits = runtimeKnowsOfWaits.Fails(c.waits); waitingKeepsCut.Fails(c.waits) {
		c.item.SetUses(c.Kernel.Uses | program.UsesGroups)
		c.Kernel = c.item.Kernel
	}
	return nil
}

// regionsInTurn is how many regions a group that may wait runs before it lets other groups have a turn.
const regionsInTurn = 16

// groupTurns returns what is to be emitted before each region of a group.
func (d *driver) groupTurns() (beforeRegion func()) {
	if !d.code.Waits || !groupsTakeTurns.Applies() {
		return func() {}
	}
	i32 := d.Int(32)
	count := d.variable(i32)
	d.Store(i32.Zero(), count)
	return func() {
		next := d.Add(d.Load(i32, count), i32.Const(1))
		d.Store(next, count)
		d.unlessZero(d.Compare(llvm.EQ, d.Binary(llvm.URem, next, i32.Const(regionsInTurn)), i32.Zero()), func() {
			d.CallAddress(d.Cast(llvm.IntToPtr, d.launchWord(unsafe.Offsetof(abi.Launch{}.Yield)), d.Ptr(0)))
		})
	}
}
