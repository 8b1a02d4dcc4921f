package transform

import (
	"github.com/pkg/errors"

	"trefoil/compiler/llvm"
)

// Isolate hides every function but the kernel, so that those which it does not call can be dropped.
func Isolate(m llvm.Module, kernel string) error {
	kept := m.Function(kernel)
	if kept.IsNil() || kept.IsDeclaration() {
		return errors.Errorf("the program has no kernel named %s", kernel)
	}
	hideAllBut(kept)
	return nil
}

func hideAllBut(kept llvm.Value) {
	for _, f := range kept.Module().Functions() {
		if f != kept && !f.IsDeclaration() {
			f.SetLinkage(llvm.Internal)
		}
	}
	for _, variable := range kept.Module().Globals() {
		if variable.Name() == "llvm.used" || variable.Name() == "llvm.compiler.used" {
			variable.Delete()
		} else if !variable.IsDeclaration() {
			variable.SetLinkage(llvm.Internal)
		}
	}
	kept.SetLinkage(llvm.External)
}

// AllowInlining removes what the program says against inlining and optimizing its functions. A barrier
// or an id in a function that stayed apart could not be reached.
func AllowInlining(m llvm.Module) {
	for _, f := range m.Functions() {
		allowInlining(f)
	}
}

func allowInlining(f llvm.Value) {
	for _, v := range append(callsOf(f), f) {
		v.RemoveAttribute(llvm.OnFunction, "optnone")
		v.RemoveAttribute(llvm.OnFunction, "noinline")
	}
}

// callsOf lists the calls of a function.
func callsOf(f llvm.Value) []llvm.Value {
	var calls []llvm.Value
	if f.IsNil() {
		return nil
	}
	for _, user := range f.Users() {
		if user.Opcode() == llvm.Call && user.Callee() == f {
			calls = append(calls, user)
		}
	}
	return calls
}
