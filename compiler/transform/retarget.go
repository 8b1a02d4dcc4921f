package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const restrictIsDropped legal.Condition = "retarget/restrict: restrict keeps no value across a barrier"

var convergent = []string{
	analysis.Barrier, analysis.Collective,
	analysis.SubGroupConverge, analysis.SubGroupBarrier, analysis.SubGroupShuffle, analysis.SubGroupBallot,
}

// Retarget moves a module from spir64 to the machine, and marks its functions for inlining. Those of the
// library that say noinline stay calls.
func Retarget(m llvm.Module, machine llvm.Machine) {
	machine.Adopt(m)
	for _, f := range m.Functions() {
		inlined := !f.IsDeclaration() && !f.HasAttribute(llvm.OnFunction, "noinline")
		for _, v := range append(callsOf(f), f) {
			v.UseCConvention()
			// Until it is inlined, a function may hide a barrier, which LLVM must not copy.
			if !inlined && !slices.Contains(convergent, f.Name()) {
				v.RemoveAttribute(llvm.OnFunction, "convergent")
			}
			// With noalias, LLVM would keep a value across a barrier at which another work-item changes it.
			for i := range f.Params() {
				if restrictIsDropped.Applies() {
					v.RemoveAttribute(llvm.OnParam(i), "noalias")
				}
			}
		}
		switch {
		case analysis.IsElementwiseName(f.Name()) && f.IsDeclaration():
			f.MakePure()
		case inlined:
			f.AddAttributes(llvm.OnFunction, "alwaysinline")
		}
	}
}

// DecideContraction fuses each multiply-add that the source allows, or none. Left to LLVM, the choice
// would depend on which operands are constant in a variant.
func DecideContraction(m llvm.Module, machine llvm.Machine) {
	b := m.Context().NewBuilder()
	defer b.Dispose()
	fmuladd, fused := llvm.IntrinsicNamed("llvm.fmuladd"), machine.Has("fma")
	for _, f := range m.Functions() {
		for _, call := range callsOf(f) {
			if call.Intrinsic() != fmuladd {
				break
			}
			args := call.Args()
			var result llvm.Value
			if b.Before(call); fused && call.Type().Elem().Bits() > 16 {
				result = b.Intrinsic("llvm.fma", call.Type(), args...)
			} else {
				product := b.Binary(llvm.FMul, args[0], args[1])
				product.CopyFlags(call)
				result = b.Binary(llvm.FAdd, product, args[2])
			}
			result.CopyFlags(call)
			call.Replace(result)
		}
	}
}
