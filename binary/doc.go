// Package binary defines what passes between the library and the compiler process: the program
// binary, the requests and replies, and the calling convention of compiled kernels.
//
// It may import cl and nothing else of Trefoil's.
package binary
