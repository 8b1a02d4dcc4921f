// Package protocol defines the requests that the library sends to the compiler process, and the replies. Both sides
// come from one build, so these types may change freely.
//
// It may import abi, codec and program.
package protocol
