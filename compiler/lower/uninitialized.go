package lower

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	scalarsStartAtZero legal.Condition = "uninitialized/scalars: an unset variable is not undefined"
	arraysAreOpaque    legal.Condition = "uninitialized/aggregates: an unset element or field is not undefined"
)

// indeterminate names the function that returns the byte with which an array or a struct starts. LLVM knows nothing of
// its value.
const indeterminate = "__indeterminate"

// InitializeVariables keeps LLVM from taking a private variable that was never set for undefined, and deleting
// the code that uses it. A scalar or a vector starts at zero. Any other object is filled with an opaque byte, at
// no cost: DropIndeterminate makes the byte zero where it has reached a register, and leaves memory as it is.
func InitializeVariables(f llvm.Value) {
	b := f.Module().Context().NewBuilder()
	for _, block := range f.Blocks() {
		var started []llvm.Value
		unset := map[llvm.Value]bool{}
		initializeUnset := func(before llvm.Value, variables []llvm.Value) {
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
				initializeUnset(inst, inst.Operands())
			}
		}
		initializeUnset(block.Terminator(), started)
	}
}

func initializeAllVariables(m llvm.Module) {
	for _, f := range m.Functions() {
		InitializeVariables(f)
	}
}

// variableStartedBy returns the variable whose life an instruction begins, or nil.
func variableStartedBy(inst llvm.Value) llvm.Value {
	isStart := func(v llvm.Value) bool { return isCallOf(v, "llvm.lifetime.start") }
	if inst.Opcode() == llvm.Alloca && !slices.ContainsFunc(inst.Users(), isStart) {
		return inst
	}
	if args := inst.NumOperands() - 1; isStart(inst) && inst.Operand(args-1).Opcode() == llvm.Alloca {
		return inst.Operand(args - 1)
	}
	return llvm.Value{}
}

// SizeOfVariable returns the bytes of an alloca.
func SizeOfVariable(variable llvm.Value) uint64 {
	count, _ := variable.Operand(0).Int()
	return variable.Block().Function().Module().SizeOf(variable.AllocatedType()) * uint64(count)
}

func setsWhole(inst, variable llvm.Value) bool {
	if inst.Opcode() == llvm.Store {
		m := variable.Block().Function().Module()
		return inst.Operand(1) == variable && m.StoreSizeOf(inst.Operand(0).Type()) >= SizeOfVariable(variable)
	}
	if isCallOf(inst, "llvm.memcpy.", "llvm.memset.") {
		size, _ := inst.Operand(2).Int()
		return inst.Operand(0) == variable && uint64(size) >= SizeOfVariable(variable)
	}
	return false
}

func initialize(b llvm.Builder, variable llvm.Value) {
	m, t, size := b.Block().Function().Module(), variable.AllocatedType(), SizeOfVariable(variable)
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

// DropIndeterminate undoes InitializeVariables for the objects that have stayed in memory. An object that is never
// written is filled with zeros, since LLVM would otherwise know it to be undefined.
func DropIndeterminate(f llvm.Value) {
	bytes := f.Module().Function(indeterminate).Calls()
	if len(bytes) == 0 {
		return
	}
	objects := analysis.FindUnderlyingObjects(analysis.NewFlowGraph(f))
	for _, call := range bytes {
		for _, user := range call.Users() {
			if isCallOf(user, "llvm.memset.") && isSetElsewhere(objects.Of(user.Operand(0)), user) {
				user.Erase()
			}
		}
		call.Replace(call.Type().Zero())
	}
}

// isSetElsewhere reports whether anything but the given fill may write to an object, which is nil if unknown.
func isSetElsewhere(object, fill llvm.Value) bool {
	isPointer := func(v llvm.Value) bool { return analysis.Sources(v) != nil }
	derived := func(p llvm.Value) []llvm.Value { return analysis.Filter(p.Users(), isPointer) }
	mayWrite := func(user llvm.Value) bool {
		return user != fill && user.Opcode() != llvm.Load && !isPointer(user) && !isCallOf(user, "llvm.lifetime.")
	}
	isWritten := func(p llvm.Value) bool { return slices.ContainsFunc(p.Users(), mayWrite) }
	pointers := analysis.Closure([]llvm.Value{object}, derived)
	return object.IsNil() || slices.ContainsFunc(slices.Collect(pointers), isWritten)
}
