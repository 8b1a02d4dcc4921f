// Package thread has what all of Trefoil's threads have in common: the CPUs that they may use and, in thread.h,
// their signal mask. A package whose C includes that header must import this one, to link thread.c.
//
// It imports nothing of Trefoil's.
package thread

// #cgo CFLAGS: -D_GNU_SOURCE -fvisibility=hidden -Wall -Werror
import "C"

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// Affinity holds the CPUs that the process may use. It is read while the Go runtime starts, on a thread to which the
// ICD stub has given all of them. A thread that calls later may be bound to fewer.
var Affinity = func() (set unix.CPUSet) {
	if unix.SchedGetaffinity(0, &set) != nil {
		for cpu := range runtime.NumCPU() {
			set.Set(cpu)
		}
	}
	return set
}()
