package analysis

import "trefoil/compiler/llvm"

// Outlined is the attribute of a function of the program that stays a call, and is vectorized by itself. It
// cannot synchronize work-items: it has no barrier, sub-group function, fence, or atomic or volatile access.
const Outlined = "trefoil-outlined"

// RetryLoop is the attribute of a function that holds one retry loop, and is called for each work-item in turn.
const RetryLoop = "trefoil-retry-loop"

// StatedAlignment is the attribute of a function in which an access may rightly be less aligned than its type.
const StatedAlignment = "trefoil-stated-alignment"

// Debug is the attribute of a function that was compiled with -g.
const Debug = "trefoil-debug"

func calls(inst llvm.Value, attribute string) bool {
	return inst.Opcode() == llvm.Call && inst.Callee().IsFunction() && inst.Callee().HasTextAttribute(attribute)
}

// IsOutlinedCall reports whether a value is a call of an Outlined function.
func IsOutlinedCall(v llvm.Value) bool { return calls(v, Outlined) }

// OutlinedFunctions lists those of a module. After package lower, each comes after those that it calls.
func OutlinedFunctions(m llvm.Module) []llvm.Value {
	return Filter(m.Functions(), func(f llvm.Value) bool { return f.HasTextAttribute(Outlined) })
}
