package transform

import (
	"strings"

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
	renameHidden(m)
	return nil
}

// programPrefix begins no name of the C library's, of the built-ins' or of the backend's.
const programPrefix = "program."

// renameHidden takes their meaning from the names that the program has chosen. LLVM would fold a call of the
// program's sinf as the C library's, and its code for a copy would call whatever is named memcpy.
// The kernel loses its name in NewItem, before anything is optimized.
func renameHidden(m llvm.Module) {
	for _, symbol := range m.Symbols() {
		if symbol.IsLocal() && !strings.HasPrefix(symbol.Name(), "llvm.") {
			symbol.SetName(programPrefix + symbol.Name())
		}
	}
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
		} else if !variable.IsDeclaration() && variable.Linkage() != llvm.AvailableExternally {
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
