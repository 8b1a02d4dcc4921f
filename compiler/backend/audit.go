package backend

import (
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"trefoil/compiler/audit"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
	"trefoil/compiler/widen"
	"trefoil/internal/abi"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

// startAudit comes while the kernel still has its line tables.
func (c *compilation) startAudit() {
	if c.Passes.Audit {
		c.audit = audit.NewLog(c.module.Function(c.Kernel.Name))
	}
}

func (c *compilation) finishAudit() {
	if c.audit != nil {
		audit.Lower(c.entry, func(b llvm.Builder) llvm.Value {
			return b.Offset(c.entry.Param(scratchParam), b.Int(64).Const(abi.ConclusionOffset))
		})
		c.code.Conclusions = c.audit.Conclusions
	}
}

func (d *driver) assume(holds llvm.Value, statement string, details ...any) {
	d.audit.Assert(d.Builder, holds, llvm.Value{}, "bind", fmt.Sprintf(statement, details...))
}

// auditVariant tests what the code assumes of its launch.
func (d *driver) auditVariant() {
	var launch abi.Launch
	i64, items := d.Int(64), d.Int(64).Const(1)
	for dim := range uintptr(3) {
		global := d.launchWord(unsafe.Offsetof(launch.GlobalSize) + 8*dim)
		if items = d.Mul(items, global); d.Variant.IDs32 {
			d.assume(d.Compare(llvm.EQ, d.launchWord(unsafe.Offsetof(launch.GlobalOffset)+8*dim), i64.Zero()), "the global offset is zero")
		}
		if size := i64.Const(int64(d.Variant.LocalSize[dim])); !size.IsZero() {
			local := d.launchWord(unsafe.Offsetof(launch.LocalSize) + 8*dim)
			d.assume(d.And(d.Compare(llvm.EQ, local, size), d.Compare(llvm.EQ, d.Binary(llvm.URem, global, size), i64.Zero())),
				"every work-group has the size %v", d.Variant.LocalSize)
		}
	}
	if d.Variant.IDs32 {
		d.assume(d.Compare(llvm.ULE, items, i64.Const(abi.Limit32)), "the ids fit in 31 bits")
	}
	for i, arg := range d.Kernel.Args {
		if value, known := d.Variant.Constants.Lookup(i); known && arg.IsInteger() {
			given := d.inputs[int(transform.NumInputs)+i]
			d.assume(d.Compare(llvm.EQ, given, given.Type().Const(int64(value))), "argument %s is %d", arg.Name, value)
		}
	}
	d.auditBuffers()
}

func (d *driver) auditBuffers() {
	d.spans = map[int]widen.Span{}
	number := func(p llvm.Value) llvm.Value { return d.Cast(llvm.PtrToInt, p, d.Int(64)) }
	for i, arg := range d.Kernel.Args {
		if arg.Kind != program.ArgGlobal && arg.Kind != program.ArgConstant {
			continue
		}
		start := d.inputs[int(transform.NumInputs)+i]
		size := d.Load(d.Int(64), d.at(d.entry.Param(argsParam), d.Kernel.SizeSlot(i)))
		size.SetAlignment(1)
		span := widen.Span{Start: start, End: d.Offset(start, size)}
		if d.Variant.Offsets32 {
			d.assume(d.Compare(llvm.ULE, size, size.Type().Const(abi.Limit32)), "buffer %s is bounded by 2 GiB", arg.Name)
		}
		for _, j := range slices.Sorted(maps.Keys(d.spans)) {
			if other := d.spans[j]; d.item.AreDistinct(i, j) {
				apart := d.Or(d.Compare(llvm.ULE, number(span.End), number(other.Start)), d.Compare(llvm.ULE, number(other.End), number(start)))
				d.audit.Assert(d.Builder, apart, llvm.Value{}, "distinct", fmt.Sprintf("buffers %s and %s are distinct", d.Kernel.Args[j].Name, arg.Name))
			}
		}
		d.spans[i] = span
	}
}

// keptBytes returns the size of the values that a group keeps. In an audit, as many flags follow.
func (d *driver) keptBytes() uint64 { return d.regions.KeptSize/8*8 + 8 }

func (d *driver) clearKeptFlags() {
	flags := d.at(d.inputs[transform.Keeping], d.keptBytes())
	d.Intrinsic("llvm.memset", d.Void(), flags, d.Int(8).Zero(), d.Int(64).Const(int64(d.keptBytes())), d.Int(1).Zero())
}

// auditAt describes the block of work-items at a position.
func (s sweep) auditAt(f llvm.Value, at position) *widen.Audit {
	argOf := func(root llvm.Value) int { return slices.Index(f.Params(), root) - int(transform.NumInputs) }
	a := &widen.Audit{
		Log: s.audit, Keeping: f.Param(int(transform.Keeping)), Flags: s.keptBytes(), Inexact: s.Kernel.FlushesDenormals,
		Footprint: func(root llvm.Value) llvm.Value { return s.footprintOf(argOf(root)) },
		Others:    func(root llvm.Value) []widen.Span { return s.spansBesides(argOf(root)) },
	}
	for dim, end := range s.reached {
		if end.IsNil() || end == s.size[dim] {
			continue
		}
		if a.Idle.IsNil() {
			a.Idle, a.Acts = s.Int(1).Zero(), acts(s.single.Graph)
		}
		a.Idle = s.Or(s.Compare(llvm.UGE, at[dim], end), a.Idle)
	}
	return a
}

func (d *driver) footprintOf(arg int) llvm.Value {
	i := slices.IndexFunc(d.code.AccessBounds, func(f protocol.AccessBounds) bool { return f.Arg == arg })
	if i < 0 {
		return llvm.Value{}
	}
	i64 := d.Int(64)
	end := i64.Const(int64(d.code.AccessBounds[i].Bytes))
	for dim, step := range d.code.AccessBounds[i].Steps {
		last := d.Sub(d.Resize(d.inputs[transform.GlobalSize+transform.Input(dim)], i64, false), i64.Const(1))
		end = d.Add(end, d.Mul(last, i64.Const(int64(step))))
	}
	// A footprint that fits no bounded buffer says nothing.
	return d.Select(d.Compare(llvm.ULE, end, i64.Const(abi.Limit32)), end, i64.Const(-1))
}

func (d *driver) spansBesides(arg int) (others []widen.Span) {
	if _, isBuffer := d.spans[arg]; isBuffer {
		for _, other := range slices.Sorted(maps.Keys(d.spans)) {
			if d.item.AreDistinct(arg, other) {
				others = append(others, d.spans[other])
			}
		}
	}
	return others
}
