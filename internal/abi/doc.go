// Package abi defines the calling convention of compiled kernels: the entry function, and the layout of the
// structures that the library and the kernels both read.
//
// It imports nothing of Trefoil's.
package abi
