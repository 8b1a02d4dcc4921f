// Package check makes a kernel look for its own mistakes: accesses out of bounds, barriers that only a
// part of a work-group reaches, and data races in local memory. It adds calls of the functions in
// builtins/check.cl to the scalar kernel, once that is inlined and before it is optimized.
//
// The package may import compiler/analysis, compiler/llvm and binary.
package check
