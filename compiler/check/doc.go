// Package check instruments a kernel to detect accesses out of bounds, barriers that only part of a work-group
// reaches, and data races in local memory. It inserts calls of the functions in builtins/cpu/check.cl into the
// scalar kernel, after inlining and before optimization.
//
// It may import abi, program, protocol, compiler/analysis and compiler/llvm.
package check
