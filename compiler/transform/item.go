package transform

import (
	"fmt"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/audit"
	"trefoil/compiler/llvm"
	"trefoil/internal/abi"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

// Input is the position of a parameter that the function of every Item has.
type Input int

// The inputs. Each of the first eight is followed by those of dimensions 1 and 2.
const (
	LocalID Input = 3 * iota
	GlobalID
	GroupID
	LocalSize
	EnqueuedSize
	GlobalSize
	GlobalOffset
	NumGroups
	WorkDim
)

// The other inputs.
const (
	Lane         Input = WorkDim + 1 + iota // the work-item's place in its vector
	Launch                                  // the address of the abi.Launch
	LocalBlock                              // the address of the group's local memory
	ScratchBlock                            // the address of the thread's scratch memory
	VectorFrame                             // the address of the Frame of the work-item's vector
	Kept                                    // the address of the values that the group kept at its last barrier
	Keeping                                 // and of those that it will keep at the next
	GroupScratch                            // the address of the local memory of the collectives
	Tallies                                 // the address of the thread's tallies

	// NumInputs is the position of the first argument of the kernel.
	NumInputs
)

const groupScratchBytes = 128

// Item is a kernel as a function that runs one work-item. Its parameters are the Inputs, the arguments
// of the kernel, and the addresses of its local variables.
type Item struct {
	Func    llvm.Value
	Kernel  *program.Kernel
	Variant protocol.Assumptions

	// SubGroupSize is the width of the vectors, or 0 if the kernel does not depend on it.
	SubGroupSize int
	// Linear says that the work-group is one row: LocalID holds the linear id, and GlobalID the ids of
	// the group's first work-item.
	Linear bool
	// Merged says that a row of work-groups runs as one, of any length.
	Merged bool
	// Yields says that a loop may wait for a work-item of the same group, and so must let the others run.
	Yields bool
	// Index is the type of the ids and the sizes.
	Index llvm.Type
	// ByValue holds the type of each argument that is the address of a constant struct, and nil for others.
	ByValue []llvm.Type
	// Variables holds the sizes and alignments of the local variables.
	Variables []Extent
	// Alignment is the strictest of the local variables and of what the arguments point to in local or private memory.
	Alignment uint64
	Tallies   []Tally
	// Audit, if not nil, takes the tests of what the passes conclude.
	Audit *audit.Log
}

// Extent is what an object needs of memory.
type Extent struct{ Size, Align uint64 }

// Param returns the parameter of an input.
func (it *Item) Param(in Input) llvm.Value { return it.Func.Param(int(in)) }

// Arg returns the parameter of one of the kernel's arguments.
func (it *Item) Arg(i int) llvm.Value { return it.Func.Param(int(NumInputs) + i) }

// argumentOf returns the kernel's argument that a value is, or nil.
func (it *Item) argumentOf(v llvm.Value) *program.Arg {
	if i := slices.Index(it.Func.Params(), v) - int(NumInputs); i >= 0 && i < len(it.Kernel.Args) {
		return &it.Kernel.Args[i]
	}
	return nil
}

// Variable returns the parameter of a local variable.
func (it *Item) Variable(i int) llvm.Value { return it.Arg(len(it.Kernel.Args) + i) }

// NewItem wraps a kernel, and hides it.
func NewItem(m llvm.Module, kernel *program.Kernel, variant protocol.Assumptions, target protocol.Target) *Item {
	it := &Item{Kernel: kernel, Variant: variant, Index: m.Context().Int(64)}
	if variant.IDs32 {
		it.Index = m.Context().Int(32)
	}
	if kernel.Uses&program.UsesSubGroups != 0 {
		size := variant.LocalSize
		it.SubGroupSize = int(target.SubGroupSize())
		it.Linear = size[0] == 0 || size[0]%target.SubGroupSize() != 0 && size[1]*size[2] > 1
	}
	body, variables := m.Function(kernel.Name), localVariables(m)
	body.SetName("")
	it.Func = m.AddFunction("__item", it.signature(body, variables))
	it.describeParams(body)
	it.call(body)
	for i, variable := range variables {
		variable.SetName(variableName(i))
		it.Variables = append(it.Variables, Extent{m.SizeOf(variable.ValueType()), max(variable.Alignment(), 1)})
		it.Alignment = max(it.Alignment, variable.Alignment())
	}
	hideAllBut(it.Func)
	return it
}

func variableName(i int) string { return fmt.Sprint("__local.", i) }

func localVariables(m llvm.Module) []llvm.Value {
	var variables []llvm.Value
	for _, variable := range m.Globals() {
		if variable.Type().AddressSpace() == analysis.LocalSpace && variable.IsUsed() {
			variables = append(variables, variable)
		}
	}
	return variables
}

func (it *Item) signature(body llvm.Value, variables []llvm.Value) llvm.Type {
	c := it.Index.Context()
	var params []llvm.Type
	for in := range NumInputs {
		switch {
		case in <= Lane:
			params = append(params, it.Index)
		case in == LocalBlock, in == GroupScratch, in == Tallies:
			params = append(params, c.Ptr(analysis.LocalSpace))
		default:
			params = append(params, c.Ptr(0))
		}
	}
	for _, v := range append(body.Params(), variables...) {
		params = append(params, v.Type())
	}
	return llvm.Signature(c.Void(), params...)
}

func (it *Item) describeParams(body llvm.Value) {
	c := it.Index.Context()
	it.Func.AddAttributes(llvm.OnFunction, "nounwind", "convergent", "null_pointer_is_valid")
	for i := range it.Func.Params() {
		it.Func.AddAttributes(llvm.OnParam(i), "noundef")
	}
	for in := range Lane + 1 {
		if low, high := it.bounds(in); high != 0 {
			it.Func.AddAttribute(llvm.OnParam(int(in)), c.RangeAttribute(it.Index.Bits(), low, high))
		}
	}
	it.describeConstant(int(Launch), abi.LaunchSize, 8)
	for i, arg := range it.Kernel.Args {
		it.ByValue = append(it.ByValue, body.ByValueType(i))
		if arg.Kind == program.ArgLocal || !it.ByValue[i].IsNil() {
			it.Alignment = max(it.Alignment, body.ParamAlignment(i))
		}
		if !it.ByValue[i].IsNil() {
			it.describeConstant(int(NumInputs)+i, uint64(arg.Size), abi.BlockAlignment)
		} else if arg.Kind == program.ArgImage {
			it.describeConstant(int(NumInputs)+i, abi.ImageSize, 8)
		}
	}
}

func (it *Item) describeConstant(param int, size, align uint64) {
	c, at := it.Index.Context(), llvm.OnParam(param)
	it.Func.AddAttributes(at, "noalias", "readonly")
	it.Func.AddAttribute(at, c.Attribute("align", align))
	if size > 0 {
		it.Func.AddAttribute(at, c.Attribute("dereferenceable", size))
	}
}

// bounds returns the range of an input, or zeros.
func (it *Item) bounds(in Input) (low, high uint64) {
	dim := in % 3
	switch kind, size := in-dim, uint64(it.Variant.LocalSize[dim]); {
	case in == Lane:
		return 0, abi.RowPadding
	case in == WorkDim:
		return 1, 4
	case kind == LocalID && size != 0 && !it.Linear:
		return 0, size
	case kind == LocalID:
		return 0, abi.MaxGroupSize
	case kind == LocalSize, kind == EnqueuedSize:
		return 1, abi.MaxGroupSize + 1
	case !it.Variant.IDs32:
		return 0, 0
	case kind == GroupID && size != 0:
		return 0, abi.Limit32/size + 1
	case kind == GlobalSize, kind == NumGroups:
		return 1, abi.Limit32 + 1
	}
	return 0, abi.Limit32
}

func (it *Item) call(body llvm.Value) {
	b := it.Index.Context().NewBuilder()
	defer b.Dispose()
	b.AtEnd(it.Func.AddBlock(""))
	args := it.Func.Params()[NumInputs:][:len(it.Kernel.Args)]
	for i, arg := range it.Kernel.Args { // inlining then leaves out the paths of other samplers
		if bits, known := it.Variant.Constants.Lookup(i); known && arg.Kind == program.ArgSampler {
			args[i] = constantOf(b, args[i].Type(), bits)
		}
	}
	b.Call(body, args...)
	b.Ret()
}

// IsOrdered reports whether the work-items must run in the order of their linear ids, and in step.
func (it *Item) IsOrdered() bool { return it.SubGroupSize != 0 || it.Param(GroupScratch).IsUsed() }

// SetUses changes what the kernel is taken to use, for this variant alone.
func (it *Item) SetUses(uses program.Uses) {
	kernel := *it.Kernel
	kernel.Uses = uses
	it.Kernel = &kernel
}

// ReadsGroupID reports whether the code depends on the place of its work-group.
func (it *Item) ReadsGroupID() bool {
	return it.Param(GroupID).IsUsed() || it.Param(GroupID+1).IsUsed() || it.Param(GroupID+2).IsUsed()
}

// ReadsID reports whether the code depends on a work-item's place along a dimension.
func (it *Item) ReadsID(dim int) bool {
	return it.Param(LocalID+Input(dim)).IsUsed() || it.Param(GlobalID+Input(dim)).IsUsed()
}
