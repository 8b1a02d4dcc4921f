package frontend

import (
	"strings"

	"trefoil/compiler/llvm"
)

// In C99, an inline definition gives the linker no symbol, and another unit must have an external one.
// Programs write inline as a hint and give none. So a unit calls its own inline definitions, and offers
// them to the units that have only a declaration. An external definition takes precedence there.

// inlineSuffix keeps a unit's own definition apart from the name that it offers.
const inlineSuffix = ".inline"

// linkInlines sets the linkages of the inline definitions that Clang has reported.
func (c *compilation) linkInlines(m llvm.Module, symbols []string) {
	for _, symbol := range symbols {
		// Of a kernel, Clang 22 makes an entry point and a body.
		for _, name := range []string{symbol, kernelBodyPrefix + symbol} {
			if f := m.Function(name); !f.IsNil() && !f.IsDeclaration() {
				c.linkInline(f)
			}
		}
	}
}

func (c *compilation) linkInline(f llvm.Value) {
	name := f.Name()
	switch {
	case f.IsKernel():
		f.SetLinkage(llvm.Weak)
	case !c.isLinkedLater() || c.builtins.Lookup(name) != nil: // other units mean the built-in
		f.SetLinkage(llvm.Internal)
	default:
		f.SetLinkage(llvm.Internal)
		f.SetName(name + inlineSuffix)
		f.AddAlias(name).SetLinkage(llvm.Weak)
	}
}

func withoutInlineSuffix(symbol string) string {
	name, _, _ := strings.Cut(symbol, inlineSuffix)
	return name
}

// resolveAliases makes each call name its callee. It drops the inline definitions that no unit has used,
// since those may refer to what is not defined.
func resolveAliases(m llvm.Module) error {
	aliases := m.Aliases()
	if len(aliases) == 0 {
		return nil
	}
	for _, alias := range aliases {
		alias.ReplaceUses(alias.Operand(0))
		alias.SetLinkage(llvm.Internal)
	}
	return llvm.Machine{}.Run(m, "globaldce")
}
