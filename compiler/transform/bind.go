package transform

import (
	"fmt"

	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

// byDimension names the inputs for which the library has a function in each dimension.
var byDimension = map[Input]string{
	LocalID: "local_id", GlobalID: "global_id", GroupID: "group_id", LocalSize: "local_size",
	EnqueuedSize: "enqueued_local_size", GlobalSize: "global_size", GlobalOffset: "global_offset",
	NumGroups: "num_groups",
}

// Bind replaces the library's primitives and the local variables with parameters of the item, or with
// constants where the variant knows them. Everything that uses them must have been inlined.
func (it *Item) Bind() {
	m := it.Func.Module()
	b := m.Context().NewBuilder()
	defer b.Dispose()
	b.Before(it.Func.Entry().First())
	for name, value := range it.primitives(b) {
		for _, call := range callsOf(m.Function(name)) {
			if b.Before(call); value.Type().IsInt() {
				call.Replace(b.Resize(value, call.Type(), false))
			} else {
				call.Replace(value)
			}
		}
	}
	for _, call := range callsOf(m.Function("__launch_word")) {
		b.Before(call)
		call.Replace(b.Load(call.Type(), b.GEP(call.Type(), it.Param(Launch), call.Operand(0))))
	}
	it.bindVariables()
	it.bindArguments(b)
}

// bindArguments comes after the built-ins have asked which of their arguments are constant. If pown took a variant's
// value for a constant, it would round otherwise in that variant.
func (it *Item) bindArguments(b llvm.Builder) {
	for i, arg := range it.Kernel.Args {
		bits, known := it.Variant.Constants.Lookup(i)
		if t := it.Arg(i).Type(); known && arg.Kind == program.ArgValue && (t.IsInt() || t.IsFloat()) {
			it.Arg(i).ReplaceUses(constantOf(b, t, bits))
		}
	}
}

func constantOf(b llvm.Builder, t llvm.Type, bits uint64) llvm.Value {
	number := b.Int(t.Bits()).Const(int64(bits))
	if t.IsPtr() {
		return b.Cast(llvm.IntToPtr, number, t)
	}
	return b.Cast(llvm.BitCast, number, t)
}

func (it *Item) primitives(b llvm.Builder) map[string]llvm.Value {
	values := it.ids(b)
	named := map[string]llvm.Value{
		"__local_linear_id": it.linearID(b),
		"__work_dim":        it.Param(WorkDim),
		"__sub_group_width": it.Index.Const(int64(it.SubGroupSize)),
		"__local_memory":    it.Param(LocalBlock),
		"__private_memory":  it.Param(ScratchBlock),
		"__group_scratch":   it.Param(GroupScratch),
	}
	for in, name := range byDimension {
		for dim := range Input(3) {
			named[fmt.Sprintf("__%s_%d", name, dim)] = values[in+dim]
		}
	}
	return named
}

// known returns an input, as a constant if the variant fixes it.
func (it *Item) known(in Input) llvm.Value {
	dim := in % 3
	switch kind, size := in-dim, it.Variant.LocalSize[dim]; {
	case (kind == LocalSize || kind == EnqueuedSize) && size != 0:
		return it.Index.Const(int64(size))
	case kind == LocalID && size == 1 && !it.Linear, kind == GlobalOffset && it.Variant.IDs32:
		return it.Index.Zero()
	}
	return it.Param(in)
}

func (it *Item) ids(b llvm.Builder) (values [WorkDim]llvm.Value) {
	for in := range WorkDim {
		values[in] = it.known(in)
	}
	if !it.Linear {
		return values
	}
	rest := it.Param(LocalID)
	for dim := range Input(3) {
		values[LocalID+dim] = rest
		if size := values[LocalSize+dim]; dim < 2 {
			values[LocalID+dim], rest = b.Binary(llvm.URem, rest, size), b.Binary(llvm.UDiv, rest, size)
		}
		values[GlobalID+dim] = b.Add(values[GlobalID+dim], values[LocalID+dim])
	}
	return values
}

func (it *Item) linearID(b llvm.Builder) llvm.Value {
	if it.Linear {
		return it.Param(LocalID)
	}
	row := b.Add(b.Mul(it.known(LocalID+2), it.known(LocalSize+1)), it.known(LocalID+1))
	return b.Add(b.Mul(row, it.known(LocalSize)), it.known(LocalID))
}

func (it *Item) bindVariables() {
	byName := map[string]llvm.Value{}
	for _, variable := range it.Func.Module().Globals() {
		byName[variable.Name()] = variable
	}
	for i := range it.Variables {
		variable, ok := byName[variableName(i)]
		if !ok {
			continue
		}
		variable.ExpandUsers()
		for _, user := range variable.Users() {
			if user.IsInstruction() {
				replaceOperand(user, variable, it.Variable(i))
			}
		}
	}
}

func replaceOperand(user, old, replacement llvm.Value) {
	for i, operand := range user.Operands() {
		if operand == old {
			user.SetOperand(i, replacement)
		}
	}
}

// PlaceVariables lays out the group's own part of local memory. It returns the offsets of the variables
// that are used, by the position of their parameters, and the size of the whole.
func (it *Item) PlaceVariables() (offsets map[int]uint64, size uint64) {
	offsets = map[int]uint64{}
	place := func(param int, e Extent) {
		const cacheLine = 64
		if e.Size >= cacheLine {
			e.Align = max(e.Align, cacheLine)
		}
		if it.Func.Param(param).IsUsed() || param == int(Tallies) && e.Size > 0 {
			offsets[param] = roundUp(size, e.Align)
			size = offsets[param] + e.Size
		}
	}
	place(int(GroupScratch), Extent{groupScratchBytes, groupScratchBytes})
	place(int(Tallies), Extent{it.tallyBytes(), 8})
	for i, extent := range it.Variables {
		place(int(NumInputs)+len(it.Kernel.Args)+i, extent)
	}
	return offsets, size
}

func roundUp(n, multiple uint64) uint64 { return (n + multiple - 1) / multiple * multiple }
