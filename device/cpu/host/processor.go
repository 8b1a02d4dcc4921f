package host

import (
	"bufio"
	"strings"

	"trefoil/internal/protocol"
)

// Processor is the host's CPU, as TREFOIL_CPU lets kernels use it.
type Processor struct {
	Target        protocol.Target
	Name, Vendor  string
	VendorID      uint32
	ClockMHz      uint32
	CacheLineSize uint32
}

// readCPUInfo returns the fields of the first CPU in /proc/cpuinfo. It is empty without that file.
func readCPUInfo() map[string]string {
	facts := map[string]string{}
	file, err := systemFiles.Open("proc/cpuinfo")
	if err != nil {
		return facts
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan() && lines.Text() != ""; {
		name, value, _ := strings.Cut(lines.Text(), ":")
		facts[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return facts
}
