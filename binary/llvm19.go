//go:build llvm19

package binary

// LLVMVersion is that of a build with the older LLVM.
const LLVMVersion = 19
