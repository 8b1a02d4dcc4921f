package jit

import (
	"bufio"
	"os"
	"strings"
	"sync"
)

// HostFacts returns what the kernel says of the first CPU, by the names in /proc/cpuinfo. It is empty
// without that file. To ask the processor itself takes milliseconds in a virtual machine.
var HostFacts = sync.OnceValue(func() map[string]string {
	facts := map[string]string{}
	file, err := os.Open("/proc/cpuinfo")
	if err != nil {
		return facts
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan() && lines.Text() != ""; {
		name, value, _ := strings.Cut(lines.Text(), ":")
		facts[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return facts
})
