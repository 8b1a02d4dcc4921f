package analysis

import (
	"slices"

	"trefoil/compiler/llvm"
)

// Assertion names the function by which audited code tests a conclusion. It takes a boolean and a number.
const Assertion = "__audit"

// IsAssertion reports whether v is a call of Assertion.
func IsAssertion(v llvm.Value) bool { return v.CalleeName() == Assertion }

// AuditOnly returns the assertions, and the instructions that serve nothing else. Estimates leave them out, so that
// an audit tests the code that would run without it.
func (g *Graph) AuditOnly() map[llvm.Value]bool {
	if g.Func.Module().Function(Assertion).IsNil() {
		return nil
	}
	found := map[llvm.Value]bool{}
	isNeeded := func(user llvm.Value) bool { return !found[user] }
	for _, n := range slices.Backward(g.Nodes) {
		for _, inst := range slices.Backward(n.Instructions) {
			found[inst] = IsAssertion(inst) || inst.IsUsed() && !inst.HasSideEffects() && !slices.ContainsFunc(inst.Users(), isNeeded)
		}
	}
	return found
}
