package analysis

import "trefoil/compiler/llvm"

// IsOnlyData reports whether all that comes of a value is arithmetic whose results are stored. It decides no
// address, branch, shift or quotient, so that code for one particular value would be no faster.
func IsOnlyData(v llvm.Value) bool {
	seen := map[llvm.Value]bool{}
	for open := []llvm.Value{v}; len(open) > 0; open = open[1:] {
		for _, user := range open[0].Users() {
			if !takesAsData(user, open[0]) {
				return false
			}
			if !seen[user] {
				seen[user], open = true, append(open, user)
			}
		}
	}
	return true
}

func takesAsData(user, v llvm.Value) bool {
	switch op := user.Opcode(); op {
	case llvm.Store, llvm.Shl, llvm.LShr, llvm.AShr, llvm.FDiv, llvm.ExtractElement:
		return user.Operand(1) != v
	case llvm.InsertElement:
		return user.Operand(2) != v
	case llvm.Phi, llvm.ShuffleVector, llvm.Freeze:
		return true
	default:
		return op.IsCast() || IsSaturatingCast(user) || op.IsBinary() && !op.IsDivision()
	}
}
