// Package transform holds the passes that rewrite the code of one work-item, a file for each.
//
// It may import binary, printf, and of the compiler analysis, audit, legal and llvm.
package transform
