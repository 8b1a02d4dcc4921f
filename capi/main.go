// Command capi is the core library, built with -buildmode=c-shared. It exports each OpenCL call under its own name,
// turns C values and handles into Go ones, calls package api, and turns the result back. The ICD stub in icd/ owns
// the dispatch table, and finds these functions by name.
//
// It may import any of the library's packages, but none of the compiler's.
package main

func main() {}
