package transform

import (
	"slices"
	"strings"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	scalarsStartAtZero legal.Condition = "uninitialized/scalars: a variable that was never set is not undefined"
	arraysAreOpaque    legal.Condition = "uninitialized/aggregates: nor is an element or a field"
)

// indeterminate returns the byte that an array or a struct holds before it is set. LLVM knows nothing of it.
const indeterminate = "__indeterminate"

// InitializeVariables keeps LLVM from taking a private variable that was never set for undefined, and deleting
// the code that uses it. A scalar or a vector starts at zero. Any other object is filled with an opaque byte, at
// no cost: DropIndeterminate makes that zero where it has reached a register, and leaves memory as it is.
func InitializeVariables(f llvm.Value) {
	b := f.Module().Context().NewBuilder()
	defer b.Dispose()
	for _, block := range f.Blocks() {
		var started []llvm.Value
		unset := map[llvm.Value]bool{}
		settle := func(before llvm.Value, variables []llvm.Value) {
			for _, variable := range variables {
				if unset[variable] && !setsWhole(before, variable) {
					initialize(b.Before(before), variable)
				}
				delete(unset, variable)
			}
		}
		for _, inst := range block.Instructions() {
			if variable := variableStartedBy(inst); !variable.IsNil() {
				started, unset[variable] = append(started, variable), true
			} else if len(unset) > 0 {
				settle(inst, inst.Operands())
			}
		}
		settle(block.Terminator(), started)
	}
}

// variableStartedBy returns the variable whose life an instruction begins, or nil.
func variableStartedBy(inst llvm.Value) llvm.Value {
	isStart := func(v llvm.Value) bool { return strings.HasPrefix(v.CalleeName(), "llvm.lifetime.start") }
	if inst.Opcode() == llvm.Alloca && !slices.ContainsFunc(inst.Users(), isStart) {
		return inst
	}
	if args := inst.NumOperands() - 1; isStart(inst) && inst.Operand(args-1).Opcode() == llvm.Alloca {
		return inst.Operand(args - 1)
	}
	return llvm.Value{}
}

func sizeOfVariable(variable llvm.Value) uint64 {
	count, _ := variable.Operand(0).Int()
	return variable.Block().Function().Module().SizeOf(variable.AllocatedType()) * uint64(count)
}

func setsWhole(inst, variable llvm.Value) bool {
	if inst.Opcode() == llvm.Store {
		m := variable.Block().Function().Module()
		return inst.Operand(1) == variable && m.StoreSizeOf(inst.Operand(0).Type()) >= sizeOfVariable(variable)
	}
	if name := inst.CalleeName(); strings.HasPrefix(name, "llvm.memcpy.") || strings.HasPrefix(name, "llvm.memset.") {
		size, _ := inst.Operand(2).Int()
		return inst.Operand(0) == variable && uint64(size) >= sizeOfVariable(variable)
	}
	return false
}

func initialize(b llvm.Builder, variable llvm.Value) {
	m, t, size := b.Block().Function().Module(), variable.AllocatedType(), sizeOfVariable(variable)
	if !t.IsArray() && !t.IsStruct() && size == m.SizeOf(t) {
		if t.IsVector() && t.Len() == 3 {
			t = t.Elem().Vector(4)
		}
		if scalarsStartAtZero.Applies() {
			b.Store(t.Zero(), variable).SetAlignment(variable.Alignment())
		}
	} else if arraysAreOpaque.Applies() {
		opaque := m.Declare(indeterminate, llvm.Signature(b.Int(8)))
		opaque.MakePure()
		b.Intrinsic("llvm.memset", b.Void(), variable, b.Call(opaque), b.Int(64).Const(int64(size)), b.Int(1).Zero())
	}
}

// DropIndeterminate undoes InitializeVariables for the objects that have stayed in memory. One that is never
// written keeps its zeros, since LLVM would else know it to be undefined.
func DropIndeterminate(f llvm.Value) {
	calls := callsOf(f.Module().Function(indeterminate))
	if len(calls) == 0 {
		return
	}
	roots := analysis.FindRoots(analysis.NewFlowGraph(f))
	for _, call := range calls {
		for _, user := range call.Users() {
			if strings.HasPrefix(user.CalleeName(), "llvm.memset.") && isSetElsewhere(roots.Of(user.Operand(0)), user) {
				user.Erase()
			}
		}
		call.Replace(call.Type().Zero())
	}
}

// isSetElsewhere reports whether anything but the given fill may write to an object.
func isSetElsewhere(object, fill llvm.Value) bool {
	if object.IsNil() {
		return true
	}
	seen := map[llvm.Value]bool{fill: true}
	for work := object.Users(); len(work) > 0; work = work[1:] {
		switch user := work[0]; {
		case seen[user], user.Opcode() == llvm.Load, strings.HasPrefix(user.CalleeName(), "llvm.lifetime."):
		case analysis.Sources(user) == nil:
			return true
		default:
			work, seen[user] = append(work, user.Users()...), true
		}
	}
	return false
}
