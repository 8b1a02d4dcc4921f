// Package analysis finds facts about the code of one work-item, and changes nothing: loops, what
// pointers point into, how values differ between work-items, and the order in which a vector of
// work-items visits blocks.
//
// It may import compiler/legal and compiler/llvm.
package analysis
