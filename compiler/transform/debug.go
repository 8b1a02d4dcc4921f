package transform

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// variableMark takes the number of a variable and its address. No pass knows what it does, so the
// variable stays in memory, and the call is carried along to wherever the code goes.
const variableMark = "__variable"

// Debugging carries a kernel's debug information through passes that know nothing of it.
type Debugging struct {
	subprogram llvm.Metadata
	variables  []llvm.Metadata
}

// MarkVariables must precede all optimization. It returns nil for a kernel that was built without -g.
func MarkVariables(kernel llvm.Value) *Debugging {
	if !kernel.HasTextAttribute("trefoil-debug") {
		return nil
	}
	m := kernel.Module()
	b := m.Context().NewBuilder()
	defer b.Dispose()
	d := &Debugging{subprogram: kernel.Subprogram()}
	for _, f := range m.Functions() {
		for _, inst := range f.Instructions() {
			for _, declared := range inst.Declarations() {
				d.mark(b.Before(inst), m, declared)
			}
		}
	}
	return d
}

func (d *Debugging) mark(b llvm.Builder, m llvm.Module, declared llvm.Declaration) {
	if declared.Address.IsNil() || declared.Address.Opcode() != llvm.Alloca {
		return
	}
	mark := m.Function(variableMark)
	if mark.IsNil() {
		mark = m.AddFunction(variableMark, llvm.Signature(b.Void(), b.Int(32), b.Ptr(0)))
		mark.AddAttributes(llvm.OnFunction, "nomerge", "nounwind")
	}
	b.Call(mark, b.Int(32).Const(int64(len(d.variables))), declared.Address).SetLocation(declared.Location)
	d.variables = append(d.variables, declared.Variable)
}

// RepeatMarks marks every variable again after each barrier, where another work-item has had its turn.
// All functions must have been inlined.
func RepeatMarks(m llvm.Module) {
	b := m.Context().NewBuilder()
	defer b.Dispose()
	marks := callsOf(m.Function(variableMark))
	for _, barrier := range callsOf(m.Function(analysis.Barrier)) {
		b.Before(barrier.Next())
		for _, mark := range marks {
			b.Call(mark.Callee(), mark.Operand(0), mark.Operand(1)).SetLocation(mark.Location())
		}
	}
}

// Describe makes the finished code the kernel, as a debugger sees it. Each mark becomes a store of the
// variable's address into a slot on the stack, through which the debugger finds the current work-item's.
func (d *Debugging) Describe(entry llvm.Value) {
	entry.SetSubprogram(d.subprogram)
	entry.AddAttributes(llvm.OnFunction, "noinline", "optnone") // Instructions stay in the order of their lines.
	b := entry.Module().Context().NewBuilder()
	defer b.Dispose()
	slots := map[llvm.Declaration]llvm.Value{}
	for _, mark := range callsOf(entry.Module().Function(variableMark)) {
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
