// Package transform holds the passes that rewrite the code of one work-item, a file for each.
//
// It may import binary, compiler/analysis and compiler/llvm.
package transform
