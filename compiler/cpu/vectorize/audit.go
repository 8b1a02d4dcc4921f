package vectorize

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"trefoil/compiler/analysis"
	"trefoil/compiler/audit"
	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/llvm"
	"trefoil/internal/abi"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

func (g *groupLoop) assume(holds llvm.Value, statement string, details ...any) {
	g.fn.Audit.Assert(g.Builder, holds, llvm.Value{}, "bind-inputs", fmt.Sprintf(statement, details...))
}

// auditAssumptions tests what the code assumes of its launch.
func (g *groupLoop) auditAssumptions() {
	var launch abi.Launch
	assumed, workItems := g.fn.Assumptions, g.i64(1)
	for dim := range uintptr(3) {
		global := g.launchWord(unsafe.Offsetof(launch.GlobalSize) + 8*dim)
		workItems = g.Mul(workItems, global)
		if assumed.IDs32 {
			g.assume(g.isZero(g.launchWord(unsafe.Offsetof(launch.GlobalOffset)+8*dim)), "the global offset is zero")
		}
		if size := g.i64(int64(assumed.LocalSize[dim])); !size.IsZero() {
			matches := g.Compare(llvm.EQ, g.launchWord(unsafe.Offsetof(launch.LocalSize)+8*dim), size)
			divides := g.isZero(g.Binary(llvm.URem, global, size))
			g.assume(g.And(matches, divides), "every work-group has the size %v", assumed.LocalSize)
		}
	}
	if assumed.IDs32 {
		g.assume(g.Compare(llvm.ULE, workItems, g.i64(abi.Limit32)), "the ids fit in 31 bits")
	}
	for i, arg := range g.fn.Kernel.Args {
		if value, known := assumed.Constants.Lookup(i); known && arg.IsInteger() {
			matches := g.Compare(llvm.EQ, g.arg(i), g.arg(i).Type().Const(int64(value)))
			g.assume(matches, "argument %s is %d", arg.Name, value)
		}
	}
	for i, arg := range g.fn.Kernel.Args {
		if arg.Kind == program.ArgGlobal || arg.Kind == program.ArgConstant {
			g.auditBuffer(i)
		}
	}
}

// A buffer is the addresses of an argument, from start up to end.
type buffer struct {
	arg        int
	start, end llvm.Value
}

func (g *groupLoop) auditBuffer(arg int) {
	args := g.fn.Kernel.Args
	size := unaligned(g.Load(g.Int(64), g.offset(g.Entry.Param(argsParam), int64(g.fn.Kernel.SizeSlot(arg)))))
	own := buffer{arg, g.arg(arg), g.Offset(g.arg(arg), size)}
	if g.fn.Assumptions.Offsets32 {
		g.assume(g.Compare(llvm.ULE, size, g.i64(abi.Limit32)), "buffer %s is bounded by 2 GiB", args[arg].Name)
	}
	if !g.fn.HasDistinctBuffers() {
		return
	}
	precedes := func(x, y buffer) llvm.Value { return g.Compare(llvm.ULE, g.ptrToInt(x.end), g.ptrToInt(y.start)) }
	for _, other := range g.distinct {
		apart := g.Or(precedes(own, other), precedes(other, own))
		statement := fmt.Sprintf("buffers %s and %s are distinct", args[other.arg].Name, args[arg].Name)
		g.fn.Audit.Assert(g.Builder, apart, llvm.Value{}, "annotate-aliases", statement)
	}
	g.distinct = append(g.distinct, own)
}

// A tileAudit is what a widener needs to test the conclusions about one tile.
type tileAudit struct {
	*audit.Log
	loop tileLoop
	idle llvm.Value // whether the tile lies past the tightened bounds, or nil if there are none
}

func (t tileLoop) auditAt(at position) *tileAudit {
	a := &tileAudit{Log: t.fn.Audit, loop: t}
	for dim, end := range t.tightened {
		if !end.IsNil() && end != t.size[dim] {
			a.idle = t.Or(t.Compare(llvm.UGE, at[dim], end), cmp.Or(a.idle, t.Int(1).Zero()))
		}
	}
	return a
}

// accessBound returns the offset past which no access to an argument reaches, or nil if none is known.
func (g *groupLoop) accessBound(arg int) llvm.Value {
	i := slices.IndexFunc(g.Code.AccessBounds, func(b protocol.AccessBounds) bool { return b.Arg == arg })
	if i < 0 {
		return llvm.Value{}
	}
	end := g.i64(int64(g.Code.AccessBounds[i].Bytes))
	for dim, step := range g.Code.AccessBounds[i].Steps {
		last := g.Sub(g.resize(g.inputs[workitem.GlobalSize+workitem.Input(dim)], 64, false), g.i64(1))
		end = g.Add(end, g.Mul(last, g.i64(int64(step))))
	}
	// Access bounds claim nothing beyond 2 GiB, where an offset may wrap.
	return g.Select(g.Compare(llvm.ULE, end, g.i64(abi.Limit32)), end, g.i64(-1))
}

// audited emits an instruction between the tests of what has been concluded about it.
func (w *widener) audited(inst llvm.Value) {
	if !w.Audit.idle.IsNil() && w.Audit.loop.HasEffect(inst) {
		idle := func(int) llvm.Value { return w.broadcast(w.Audit.idle) }
		w.assertLanes(inst, "tighten-bounds", "the work-items past a bound do nothing", idle)
	}
	var object llvm.Value
	if address := analysis.Address(inst); !address.IsNil() {
		object = w.Shapes.Objects.Of(address)
	}
	if !object.IsNil() {
		w.auditBounds(inst, object)
	}
	if inst.Opcode() == llvm.Store && object == w.Shapes.Func.Param(int(workitem.UniformOut)) {
		w.storeUniformAudited(inst)
	} else {
		w.instruction(inst)
	}
	w.auditInstruction(inst)
}

// auditBounds tests that an access keeps to its object's access bounds, and out of the other distinct buffers.
func (w *widener) auditBounds(access, object llvm.Value) {
	address, size := analysis.Address(access), int64(w.module.StoreSizeOf(analysis.AccessedType(access)))
	loop, arg := w.Audit.loop, w.Audit.loop.fn.ArgIndex(w.Shapes.Func, object)
	end := loop.accessBound(arg)
	if !end.IsNil() {
		w.assertLanes(access, "bound-accesses", "an access lies within its access bounds", func(part int) llvm.Value {
			offset := w.Sub(w.comparable(address, part), w.broadcast(w.ptrToInt(w.first(object, part))))
			return w.Compare(llvm.UGT, offset, w.broadcast(w.Sub(end, w.i64(size))))
		})
	}
	others := slices.DeleteFunc(slices.Clone(loop.distinct), func(b buffer) bool { return b.arg == arg })
	if isDistinct := len(others) < len(loop.distinct); !isDistinct || !isChosen(address) {
		return
	}
	const statement = "a pointer that is chosen at run time stays within one distinct buffer"
	for _, other := range others {
		w.assertLanes(access, "annotate-aliases", statement, func(part int) llvm.Value {
			start := w.ptrToInt(other.start)
			offset := w.Sub(w.comparable(address, part), w.broadcast(start))
			return w.Compare(llvm.ULT, offset, w.broadcast(w.Sub(w.ptrToInt(other.end), start)))
		})
	}
}

// isChosen reports whether a pointer comes through a select or a phi, and not only through offsets from its object.
func isChosen(p llvm.Value) bool {
	for len(analysis.Sources(p)) == 1 {
		p = analysis.Sources(p)[0]
	}
	return p.IsInstruction()
}

// auditStride tests that the addresses of the active lanes follow from a first one by their stride.
func (x memoryAccess) auditStride(first llvm.Value, statement string) {
	implied := x.affineVector(x.ptrToInt(first), x.Shapes.Of(x.Address).Lanes.Stride)
	x.assertNoLane(x.differ(x.comparable(x.Address, x.part), implied), statement)
}

// assertNoLane fails a conclusion about an access if it is wrong in any active lane.
func (x memoryAccess) assertNoLane(wrong llvm.Value, statement string) {
	x.Audit.Assert(x.Builder, x.Not(x.Freeze(x.any(x.amongActive(x.lanes, wrong)))), x.Inst, "emit-loops", statement)
}

// storeUniformAudited tests that all lanes, and the group's earlier vectors, store the same value in a uniform slot.
func (w *widener) storeUniformAudited(store llvm.Value) {
	value, t := store.Operand(0), store.Operand(0).Type()
	// If denormals may be flushed, two copies of one computation on floats need not agree.
	if !t.IsScalar() || t.IsFloat() && w.Audit.loop.fn.Kernel.FlushesDenormals {
		w.instruction(store)
		return
	}
	slot := w.first(store.Operand(1), 0)
	read := func() llvm.Value { return w.ptrToInt(unaligned(w.Load(t, slot))) }
	flag := w.offset(slot, w.Audit.loop.uniformBytes())
	old, wasStored := read(), w.isNonZero(w.Load(w.Int(8), flag))
	w.instruction(store)
	stored := read()
	changed := w.broadcast(w.Select(wasStored, w.differ(old, stored), w.Int(1).Zero()))
	const statement = "a value that lives across a barrier is uniform in the work-group"
	w.assertLanes(value, "split-regions", statement, func(part int) llvm.Value {
		return w.Or(changed, w.differ(w.comparable(value, part), w.broadcast(stored)))
	})
	w.Store(w.resize(w.Or(wasStored, w.any(w.active(w.mask, 0, 1))), 8, false), flag)
}
