// Package compile gets programs and machine code for the library: from the cache if they are there, and
// otherwise from the compiler process, which it starts, watches and stops.
//
// It may import binary, cl, headroom, settings, trace and its own subpackages.
package compile
