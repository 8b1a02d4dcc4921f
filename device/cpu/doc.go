// Package cpu is the core.Device for the host's processor: its memory, its worker threads, and the
// launch of kernels on them. The threads, their stacks and the fault handler are written in C.
//
// It may import core, jit, printf, trace, headroom, settings, binary and cl.
package cpu
