// Package jitevents tells perf and gdb about code that has no file.
//
// It may import settings and nothing else of Trefoil's.
package jitevents

import (
	"fmt"
	"os"
	"sync"
	"syscall"

	"trefoil/internal/settings"
)

// perfMap is nil unless it is wanted. `perf record` sets PERF_BUILDID_DIR for the command that it runs.
var perfMap = sync.OnceValue(func() *os.File {
	choice := settings.Choice("TREFOIL_PERF_MAP", "0", "1")
	if choice == 0 || choice < 0 && settings.Getenv("PERF_BUILDID_DIR") == "" {
		return nil
	}
	// The name is perf's. Another compiler in this process, such as a JVM's, may be appending too.
	name := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		settings.Warnf("perf will not know the kernels' names: %v", err)
	}
	return file
})

// ToPerf names a range of code, and reports whether perf wants to know. If so, the range must never hold
// other code, because the map has no way to say that.
func ToPerf(name string, address, size uintptr) bool {
	if perfMap() == nil {
		return false
	}
	fmt.Fprintf(perfMap(), "%x %x %s\n", address, size, name)
	return true
}
