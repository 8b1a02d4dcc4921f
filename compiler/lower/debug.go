package lower

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// variableMark names a function that takes the number of a variable and its address. No pass knows what it does, so the
// variable stays in memory, and the call is carried along to wherever the code goes.
const variableMark = "__variable"

// Debugging carries a kernel's debug information through passes that know nothing of it.
type Debugging struct {
	subprogram llvm.Metadata
	variables  []llvm.Metadata
}

// markVariables marks each declared variable, before any optimization. It returns nil for a kernel without -g.
func markVariables(kernel llvm.Value) *Debugging {
	if !kernel.HasTextAttribute(analysis.Debug) {
		return nil
	}
	d := &Debugging{subprogram: kernel.Subprogram()}
	for b, inst := range kernel.Module().Rewrite() {
		for _, declared := range inst.Declarations() {
			d.mark(b, kernel.Module(), declared)
		}
	}
	return d
}

func (d *Debugging) mark(b llvm.Builder, m llvm.Module, declared llvm.Declaration) {
	if declared.Address.IsNil() || declared.Address.Opcode() != llvm.Alloca {
		return
	}
	mark := m.Declare(variableMark, llvm.Signature(b.Void(), b.Int(32), b.Ptr(0)))
	mark.AddAttributes(llvm.OnFunction, "nomerge", "nounwind")
	b.Call(mark, b.Int(32).Const(int64(len(d.variables))), declared.Address).SetLocation(declared.Location)
	d.variables = append(d.variables, declared.Variable)
}

// repeatMarks marks every variable again after each barrier, where another work-item has had its turn.
// All functions must have been inlined.
func repeatMarks(m llvm.Module) {
	marks := m.Function(variableMark).Calls()
	for _, barrier := range m.Function(analysis.Barrier).Calls() {
		b := barrier.Next().NewBuilder()
		for _, mark := range marks {
			b.Call(mark.Callee(), mark.Operand(0), mark.Operand(1)).SetLocation(mark.Location())
		}
	}
}

// Describe makes a debugger take the entry function for the kernel. Each mark becomes a store of the
// variable's address into a slot on the stack, through which the debugger finds the current work-item's.
func (d *Debugging) Describe(entry llvm.Value) {
	entry.SetSubprogram(d.subprogram)
	entry.AddAttributes(llvm.OnFunction, "noinline", "optnone") // Instructions stay in the order of their lines.
	b := entry.Module().Context().NewBuilder()
	slots := map[llvm.Declaration]llvm.Value{}
	for _, mark := range entry.Module().Function(variableMark).Calls() {
		number, _ := mark.Operand(0).Int()
		declared := llvm.Declaration{Variable: d.variables[number], Location: mark.Location()}
		slot, known := slots[declared]
		if !known {
			slot = b.Before(entry.Entry().First()).Alloca(b.Ptr(0))
			slots[declared] = slot
			declared.Address = slot
			slot.Next().DeclareIndirect(declared)
		}
		b.Before(mark).Locate(llvm.Metadata{})
		b.Store(mark.Operand(1), slot).MakeVolatile()
		mark.Erase()
	}
}
