package backend

import (
	"slices"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
	"trefoil/internal/abi"
)

const regionsTakeTurns legal.Condition = "loops/turns: a work-item that spins in one region does not starve those in a later one"

// forEachGroup counts through the groups without dividing for each. Merged ones run a row at a time.
func (d *driver) forEachGroup(body func()) {
	first, end := d.entry.Param(firstParam), d.entry.Param(endParam)
	ids, before, header, after := d.groupIDs(first), d.Block(), d.entry.AddBlock(""), d.entry.AddBlock("")
	d.CondBr(d.Compare(llvm.ULT, first, end), header, after)
	number := d.AtEnd(header).Phi(d.Int(64))
	// The handler of faults reads the group's number here.
	d.Store(number, d.Offset(d.entry.Param(scratchParam), d.Int(64).Const(abi.GroupOffset))).MakeVolatile()
	count := d.index(1)
	if d.item.Merged {
		inRow := d.Sub(d.inputs[transform.NumGroups], d.Load(d.item.Index, ids[0]))
		count = d.Intrinsic("llvm.umin", d.item.Index, inRow, d.Resize(d.Sub(end, number), d.item.Index, false))
	}
	d.enterGroups(ids, count)
	body()
	next := d.Add(number, d.Resize(count, d.Int(64), false))
	number.AddIncoming(first, before)
	number.AddIncoming(next, d.Block())
	d.CondBr(d.Compare(llvm.ULT, next, end), header, after)
	d.AtEnd(after)
}

// groupIDs returns variables that hold the ids of the group with a number.
func (d *driver) groupIDs(number llvm.Value) (ids [3]llvm.Value) {
	for dim := range ids {
		count := d.Resize(d.inputs[transform.NumGroups+transform.Input(dim)], d.Int(64), false)
		ids[dim] = d.variable(d.item.Index)
		d.Store(d.Resize(d.Binary(llvm.URem, number, count), d.item.Index, false), ids[dim])
		number = d.Binary(llvm.UDiv, number, count)
	}
	return ids
}

// enterGroups sets the inputs for so many groups of one row, and moves the ids past them.
func (d *driver) enterGroups(ids [3]llvm.Value, count llvm.Value) {
	carry := count
	for dim, variable := range ids {
		id := d.Load(d.item.Index, variable)
		d.enterGroup(transform.Input(dim), id)
		next := d.Add(id, carry)
		wraps := d.Compare(llvm.EQ, next, d.inputs[transform.NumGroups+transform.Input(dim)])
		d.Store(d.Select(wraps, d.index(0), next), variable)
		carry = d.Resize(wraps, d.item.Index, false)
	}
	if d.item.Merged {
		d.inputs[transform.LocalSize] = d.Mul(d.inputs[transform.LocalSize], count)
	}
}

func (d *driver) enterGroup(dim transform.Input, id llvm.Value) {
	size := d.inputs[transform.EnqueuedSize+dim]
	before := d.Mul(id, size)
	if d.Variant.LocalSize[dim] == 0 {
		size = d.Intrinsic("llvm.umin", size.Type(), size, d.Sub(d.space[dim], before))
	}
	d.inputs[transform.GroupID+dim], d.inputs[transform.LocalSize+dim] = id, size
	d.inputs[transform.GlobalID+dim] = d.Add(d.inputs[transform.GlobalOffset+dim], before)
}

// loop runs a body at least once, for the numbers from first that are less than end.
func (d *driver) loop(first, end llvm.Value, step int, body func(i llvm.Value)) {
	if count, constant := d.Sub(end, first).Int(); constant && count <= int64(step) {
		body(first)
		return
	}
	before, header, after := d.Block(), d.entry.AddBlock(""), d.entry.AddBlock("")
	d.Br(header)
	i := d.AtEnd(header).Phi(first.Type())
	body(i)
	next := d.Add(i, first.Type().Const(int64(step)))
	next.MakeNoWrap()
	i.AddIncoming(first, before)
	i.AddIncoming(next, d.Block())
	d.CondBr(d.Compare(llvm.ULT, next, end), header, after)
	d.AtEnd(after)
}

// runRegions takes a work-group from barrier to barrier. A staggered one may go on at any.
func (d *driver) runRegions() {
	blocks, all := map[int]llvm.Block{transform.Done: d.entry.AddBlock("")}, []int{transform.Done}
	for number := range d.regions.List {
		blocks[number], all = d.entry.AddBlock(""), append(all, number)
	}
	if d.regions.Resumable > 0 {
		d.Store(d.Int(32).Zero(), d.at(d.inputs[transform.Kept], transform.YieldFlag))
	}
	beforeRegion := d.groupTurns()
	d.Br(blocks[0])
	anywhere := d.entry.AddBlock("")
	d.AtEnd(anywhere)
	d.proceed(slices.Delete(all, 1, 2), blocks)
	for number, region := range d.regions.List {
		d.AtEnd(blocks[number])
		beforeRegion()
		d.runRegion(region)
		switch last := d.regions.Resumable; {
		case number >= 1 && number <= last && regionsTakeTurns.Applies():
			lowest := d.Load(d.Int(32), d.inputs[transform.Keeping])
			d.CondBr(d.Compare(llvm.ULE, lowest, d.Int(32).Const(int64(last))), blocks[number%last+1], anywhere)
		case d.regions.Staggered || len(region.Next) == 0:
			d.Br(anywhere)
		default:
			d.proceed(region.Next, blocks)
		}
	}
	d.AtEnd(blocks[transform.Done])
}

func (d *driver) runRegion(region transform.Region) {
	d.Store(d.Int(32).Const(transform.Done), d.inputs[transform.Keeping])
	if d.audit != nil {
		d.clearKeptFlags()
	}
	d.sweep(d.schedule(region.Func))
	for _, slot := range region.Writes {
		value := d.Load(slot.Type, d.at(d.inputs[transform.Keeping], uint64(slot.Offset)))
		value.SetAlignment(1)
		d.Store(value, d.at(d.inputs[transform.Kept], uint64(slot.Offset))).SetAlignment(1)
	}
}

// proceed branches to the region that the last one named, which is one of these.
func (d *driver) proceed(next []int, blocks map[int]llvm.Block) {
	var targets []llvm.Block
	for _, number := range next[1:] {
		targets = append(targets, blocks[number])
	}
	d.BranchOn(d.Load(d.Int(32), d.inputs[transform.Keeping]), next[1:], targets, blocks[next[0]])
}
