package backend

import (
	"trefoil/binary"
	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
)

const (
	waitingGroupsStay legal.Condition = "waits/merge: groups that may wait for each other do not run as one"
	waitingKeepsCut   legal.Condition = "waits/cut: nor does the runtime cut their range as it likes"
	groupsStartInTurn legal.Condition = "waits/order: no group starts before an earlier one"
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
	c.waits = c.item.Yields || len(found.AtBarrier) > 0
	if c.code.Waits = groupsStartInTurn.Fails(c.waits); waitingKeepsCut.Fails(c.waits) {
		c.item.SetUses(c.Kernel.Uses | binary.UsesGroups)
		c.Kernel = c.item.Kernel
	}
	return nil
}
