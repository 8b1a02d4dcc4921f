// Package abi defines the calling convention of compiled kernels: the entry function, and the layout of the
// structures that the library and the kernels both read. The command in ./generate declares those structures for
// the built-ins. A field's `c` tag gives its type there, if the Go type does not imply it.
//
// It imports nothing of Trefoil's.
package abi
