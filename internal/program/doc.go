// Package program defines the program binary that applications store. Its format must stay readable: the `codec`
// tags and the values of the constants are part of it, and the Go names are not. See docs/binaries.md.
//
// It may import cl and codec.
package program
