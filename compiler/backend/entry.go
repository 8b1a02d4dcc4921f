package backend

import (
	"maps"
	"slices"
	"unsafe"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
	"trefoil/compiler/widen"
	"trefoil/internal/abi"
	"trefoil/internal/program"
)

const (
	blocksAreAligned legal.Condition = "loops/alignment: local and scratch memory are as aligned as any object in them"
	structsArePadded legal.Condition = "loops/struct: no load is wider than the copy of a struct that it reads"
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
	space  []llvm.Value       // the size of the range that the groups cut up
	frames int                // how many vectors run together, at most
	spans  map[int]widen.Span // in an audit, those of the buffers, by argument
}

func (c *compilation) buildEntry() {
	d := &driver{compilation: c, Builder: c.module.Context().NewBuilder(), inputs: make([]llvm.Value, len(c.item.Func.Params()))}
	defer d.Dispose()
	d.declare()
	d.readLaunch()
	d.readArguments()
	if d.space = d.rangeSize(); c.audit != nil {
		d.auditVariant()
	}
	d.clearTallies()
	d.forEachGroup(d.runRegions)
	if len(c.streamed) > 0 {
		widen.EndStreams(d.Builder)
	}
	d.settleTallies()
	d.Ret()
	for _, region := range c.regions.List {
		region.Func.SetLinkage(llvm.Internal)
	}
	c.item.Func.SetLinkage(llvm.Internal)
	d.describeCode()
}

func (d *driver) declare() {
	ptr, i64 := d.Ptr(0), d.Int(64)
	d.entry = d.module.AddFunction(abi.EntrySymbol, llvm.Signature(d.Void(), ptr, ptr, d.Ptr(analysis.LocalSpace), ptr, i64, i64))
	d.entry.AddAttributes(llvm.OnFunction, "nounwind", "null_pointer_is_valid")
	d.entry.AddAttribute(llvm.OnFunction, d.TextAttribute("probe-stack", "inline-asm"))
	d.entry.AddAttribute(llvm.OnFunction, d.TextAttribute("prefer-vector-width", "512"))
	for param := range firstParam {
		d.entry.AddAttributes(llvm.OnParam(param), "noalias")
	}
	for _, param := range []int{localParam, scratchParam} {
		d.entry.AddAttribute(llvm.OnParam(param), d.Attribute("align", abi.BlockAlignment))
	}
	variables, body := d.entry.AddBlock(""), d.entry.AddBlock("")
	d.AtEnd(variables)
	words := d.keptBytes() / 8
	if d.inputs[transform.Kept] = d.Alloca(i64.Array(words)); d.audit != nil {
		words *= 2
	}
	d.inputs[transform.Keeping] = d.Alloca(i64.Array(words))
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

func (d *driver) launchWord(offset uintptr) llvm.Value {
	return d.Load(d.Int(64), d.at(d.entry.Param(launchParam), uint64(offset)))
}

func (d *driver) readLaunch() {
	var launch abi.Launch
	read := func(offset uintptr) llvm.Value { return d.Resize(d.launchWord(offset), d.item.Index, false) }
	for dim := range transform.Input(3) {
		word := uintptr(8 * dim)
		d.inputs[transform.GlobalOffset+dim] = read(unsafe.Offsetof(launch.GlobalOffset) + word)
		d.inputs[transform.GlobalSize+dim] = read(unsafe.Offsetof(launch.GlobalSize) + word)
		d.inputs[transform.EnqueuedSize+dim] = read(unsafe.Offsetof(launch.LocalSize) + word)
		d.inputs[transform.NumGroups+dim] = read(unsafe.Offsetof(launch.NumGroups) + word)
		if size := d.Variant.LocalSize[dim]; size != 0 {
			d.inputs[transform.EnqueuedSize+dim] = d.index(int(size))
		}
		if d.Variant.IDs32 {
			d.inputs[transform.GlobalOffset+dim] = d.index(0)
		}
	}
	d.inputs[transform.WorkDim] = read(unsafe.Offsetof(launch.WorkDim))
	d.inputs[transform.Lane] = d.index(0)
	d.inputs[transform.Launch] = d.entry.Param(launchParam)
	d.code.Alignment = max(abi.BlockAlignment, d.item.Alignment, d.frame.Alignment())
	d.inputs[transform.LocalBlock] = d.aligned(d.entry.Param(localParam))
	d.inputs[transform.ScratchBlock] = d.aligned(d.entry.Param(scratchParam))
}

// aligned rounds the start of a block of the runtime's up to the code's alignment.
func (d *driver) aligned(block llvm.Value) llvm.Value {
	if d.code.Slack() == 0 || !blocksAreAligned.Applies() {
		return block
	}
	i64 := d.Int(64)
	return d.Offset(block, d.And(d.Sub(i64.Zero(), d.Cast(llvm.PtrToInt, block, i64)), i64.Const(int64(d.code.Alignment-1))))
}

func (d *driver) index(n int) llvm.Value { return d.item.Index.Const(int64(n)) }

func (d *driver) readArguments() {
	local := d.inputs[transform.LocalBlock]
	for i, arg := range d.Kernel.Args {
		slot := d.at(d.entry.Param(argsParam), uint64(arg.Offset))
		var value llvm.Value
		switch {
		case arg.Kind == program.ArgLocal:
			value = d.Offset(local, d.Load(d.Int(64), slot))
		case !d.item.ByValue[i].IsNil():
			value = d.variable(d.Int(8).Array(uint64(arg.Size) + argumentPadding()))
			value.SetAlignment(d.code.Alignment)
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

// argumentPadding returns the bytes that follow a struct, so that a table in it can be loaded in whole vectors.
func argumentPadding() uint64 {
	if structsArePadded.Applies() {
		return widen.LargestTable
	}
	return 0
}

func (d *driver) describeCode() {
	d.code.Width, d.code.VectorDim = uint32(d.layout.lanes), uint32(d.layout.dim)
	d.code.CoalescesGroups = d.item.Merged
	if d.code.AnyLocalSize = !d.usesGroups(); d.hasBarriers() {
		d.code.ScratchPerItem = d.frame.PerItem()
	} else {
		d.code.ScratchFixed = d.frame.PerItem() * uint64(d.layout.lanes*d.frames)
	}
}

func (c *compilation) hasBarriers() bool { return len(c.regions.List) > 1 }
