package compile

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// Affinity holds the CPUs that the host may use, and so its compiler. The loader front has given them to the
// thread that starts the Go runtime. Those of a thread that calls may be fewer.
var Affinity = func() (set unix.CPUSet) {
	if unix.SchedGetaffinity(0, &set) != nil {
		for cpu := range runtime.NumCPU() {
			set.Set(cpu)
		}
	}
	return set
}()
