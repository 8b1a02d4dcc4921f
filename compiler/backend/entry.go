package backend

import (
	"maps"
	"slices"
	"unsafe"

	"trefoil/binary"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
)

// The parameters of the entry function.
const (
	argsParam = iota
	launchParam
	localParam
	scratchParam
	firstParam
	endParam
)

// A driver builds the entry function, which runs work-groups one after another.
type driver struct {
	*compilation
	llvm.Builder
	// inputs holds the value of each of the item's parameters that is the same in a whole work-group.
	// For the global ids it holds those of the group's first work-item.
	inputs []llvm.Value
	frames int // how many vectors run together, at most
}

func (c *compilation) buildEntry() {
	d := &driver{compilation: c, Builder: c.module.Context().NewBuilder(), inputs: make([]llvm.Value, len(c.item.Func.Params()))}
	defer d.Dispose()
	d.declare()
	d.readLaunch()
	d.readArguments()
	d.forEachGroup(d.runRegions)
	d.Ret()
	for _, region := range c.regions.List {
		region.Func.SetLinkage(llvm.Internal)
	}
	c.item.Func.SetLinkage(llvm.Internal)
	d.describeCode()
}

func (d *driver) declare() {
	ptr, i64 := d.Ptr(0), d.Int(64)
	d.entry = d.module.AddFunction(binary.EntrySymbol, llvm.Signature(d.Void(), ptr, ptr, d.Ptr(transform.LocalSpace), ptr, i64, i64))
	d.entry.AddAttributes(llvm.OnFunction, "nounwind", "null_pointer_is_valid")
	d.entry.AddAttribute(llvm.OnFunction, d.TextAttribute("probe-stack", "inline-asm"))
	d.entry.AddAttribute(llvm.OnFunction, d.TextAttribute("prefer-vector-width", "512"))
	for param := range firstParam {
		d.entry.AddAttributes(llvm.OnParam(param), "noalias")
	}
	for _, param := range []int{localParam, scratchParam} {
		d.entry.AddAttribute(llvm.OnParam(param), d.Attribute("align", binary.BlockAlignment))
	}
	variables, body := d.entry.AddBlock(""), d.entry.AddBlock("")
	d.AtEnd(variables)
	for _, in := range []transform.Input{transform.Kept, transform.Keeping} {
		d.inputs[in] = d.Alloca(d.Int(64).Array(d.regions.KeptSize/8 + 1))
	}
	d.Br(body)
	d.AtEnd(body)
}

func (d *driver) variable(t llvm.Type) llvm.Value {
	b := d.NewBuilder().Before(d.entry.Entry().First())
	defer b.Dispose()
	return b.Alloca(t)
}

func (d *driver) at(base llvm.Value, offset uint64) llvm.Value {
	return d.Offset(base, d.Int(64).Const(int64(offset)))
}

func (d *driver) readLaunch() {
	var launch binary.Launch
	read := func(offset uintptr) llvm.Value {
		return d.Resize(d.Load(d.Int(64), d.at(d.entry.Param(launchParam), uint64(offset))), d.item.Index, false)
	}
	for dim := range transform.Input(3) {
		word := uintptr(8 * dim)
		d.inputs[transform.GlobalOffset+dim] = read(unsafe.Offsetof(launch.GlobalOffset) + word)
		d.inputs[transform.GlobalSize+dim] = read(unsafe.Offsetof(launch.GlobalSize) + word)
		d.inputs[transform.EnqueuedSize+dim] = read(unsafe.Offsetof(launch.LocalSize) + word)
		d.inputs[transform.NumGroups+dim] = read(unsafe.Offsetof(launch.NumGroups) + word)
		if size := d.Variant.LocalSize[dim]; size != 0 {
			d.inputs[transform.EnqueuedSize+dim] = d.index(int(size))
		}
		if d.Variant.Small {
			d.inputs[transform.GlobalOffset+dim] = d.index(0)
		}
	}
	d.inputs[transform.WorkDim] = read(unsafe.Offsetof(launch.WorkDim))
	d.inputs[transform.Lane] = d.index(0)
	d.inputs[transform.Launch] = d.entry.Param(launchParam)
	d.inputs[transform.LocalBlock] = d.entry.Param(localParam)
	d.inputs[transform.ScratchBlock] = d.entry.Param(scratchParam)
}

func (d *driver) index(n int) llvm.Value { return d.item.Index.Const(int64(n)) }

func (d *driver) readArguments() {
	local := d.entry.Param(localParam)
	for i, arg := range d.Kernel.Args {
		slot := d.at(d.entry.Param(argsParam), uint64(arg.Offset))
		var value llvm.Value
		switch {
		case arg.Kind == binary.ArgLocal:
			value = d.Offset(local, d.Load(d.Int(64), slot))
		case !d.item.ByValue[i].IsNil():
			value = d.variable(d.item.ByValue[i])
			value.SetAlignment(binary.BlockAlignment)
			d.Intrinsic("llvm.memcpy", d.Void(), value, slot, d.Int(64).Const(int64(arg.Size)), d.Int(1).Zero())
		default:
			value = d.Load(d.item.Arg(i).Type(), slot)
			value.SetAlignment(1)
		}
		d.inputs[int(transform.NumInputs)+i] = value
	}
	var offsets map[int]uint64
	offsets, d.code.LocalSize = d.item.PlaceVariables()
	for _, param := range slices.Sorted(maps.Keys(offsets)) {
		d.inputs[param] = d.at(local, offsets[param])
	}
}

// forEachGroup counts through the groups without dividing for each.
func (d *driver) forEachGroup(body func()) {
	first, end := d.entry.Param(firstParam), d.entry.Param(endParam)
	var ids [3]llvm.Value
	rest := first
	for dim := range ids {
		count := d.Resize(d.inputs[transform.NumGroups+transform.Input(dim)], d.Int(64), false)
		ids[dim] = d.variable(d.item.Index)
		d.Store(d.Resize(d.Binary(llvm.URem, rest, count), d.item.Index, false), ids[dim])
		rest = d.Binary(llvm.UDiv, rest, count)
	}
	start, after := d.entry.AddBlock(""), d.entry.AddBlock("")
	d.CondBr(d.Compare(llvm.ULT, first, end), start, after)
	d.AtEnd(start)
	d.loop(first, end, 1, func(number llvm.Value) {
		// The handler of faults reads the group's number here.
		d.StoreVolatile(number, d.Offset(d.entry.Param(scratchParam), d.Int(64).Const(-8)))
		carry := d.index(1)
		for dim, variable := range ids {
			id := d.Load(d.item.Index, variable)
			d.enterGroup(transform.Input(dim), id)
			next := d.Add(id, carry)
			wraps := d.Compare(llvm.EQ, next, d.inputs[transform.NumGroups+transform.Input(dim)])
			d.Store(d.Select(wraps, d.index(0), next), variable)
			carry = d.Resize(wraps, d.item.Index, false)
		}
		body()
	})
	d.Br(after)
	d.AtEnd(after)
}

func (d *driver) enterGroup(dim transform.Input, id llvm.Value) {
	size := d.inputs[transform.EnqueuedSize+dim]
	before := d.Mul(id, size)
	if d.Variant.LocalSize[dim] == 0 {
		size = d.Intrinsic("llvm.umin", size.Type(), size, d.Sub(d.inputs[transform.GlobalSize+dim], before))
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

// runRegions takes a work-group from barrier to barrier.
func (d *driver) runRegions() {
	blocks := map[int]llvm.Block{transform.Done: d.entry.AddBlock("")}
	for number := range d.regions.List {
		blocks[number] = d.entry.AddBlock("")
	}
	d.Br(blocks[0])
	for number, region := range d.regions.List {
		d.AtEnd(blocks[number])
		d.Store(d.Int(32).Const(transform.Done), d.inputs[transform.Keeping])
		d.sweep(d.schedule(region.Func))
		for _, slot := range region.Writes {
			value := d.Load(slot.Type, d.at(d.inputs[transform.Keeping], uint64(slot.Offset)))
			value.SetAlignment(1)
			d.Store(value, d.at(d.inputs[transform.Kept], uint64(slot.Offset))).SetAlignment(1)
		}
		d.proceed(region, blocks)
	}
	d.AtEnd(blocks[transform.Done])
}

func (d *driver) proceed(region transform.Region, blocks map[int]llvm.Block) {
	next := region.Next
	if d.regions.Staggered {
		next = []int{transform.Done}
		for number := 1; number < len(d.regions.List); number++ {
			next = append(next, number)
		}
	}
	if len(next) == 0 {
		next = []int{transform.Done}
	}
	var targets []llvm.Block
	for _, number := range next[1:] {
		targets = append(targets, blocks[number])
	}
	d.BranchOn(d.Load(d.Int(32), d.inputs[transform.Keeping]), next[1:], targets, blocks[next[0]])
}

func (d *driver) describeCode() {
	d.code.Width, d.code.VectorDim = uint32(d.layout.lanes), uint32(d.layout.dim)
	if d.hasBarriers() {
		d.code.ScratchPerItem = d.frame.PerItem()
	} else {
		d.code.ScratchFixed = d.frame.PerItem() * uint64(d.layout.lanes*d.frames)
	}
}

func (c *compilation) hasBarriers() bool { return len(c.regions.List) > 1 }
