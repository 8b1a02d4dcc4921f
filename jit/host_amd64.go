package jit

import "fmt"

// hostCPU tells apart the machines that may share a cache, by all that LLVM's "host" depends on.
func hostCPU() string {
	facts := HostFacts()
	return fmt.Sprintln(facts["vendor_id"], facts["cpu family"], facts["model"], facts["stepping"], facts["flags"])
}
