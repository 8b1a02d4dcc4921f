//go:build !llvm19

package binary

// LLVMVersion is the major version of the compiler's LLVM, which reads no bitcode of a later one.
const LLVMVersion = 22
