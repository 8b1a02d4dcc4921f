package cpu

import (
	"os"
	"runtime"

	"trefoil/printf"
	"trefoil/settings"
)

// runPrinting runs a launch with a printf buffer of its own, and writes the text even after a fault.
func (l *launch) runPrinting() error {
	buffer, err := printf.NewBuffer()
	if err != nil {
		return err
	}
	header, j := l.header, l.job
	header.Printf, j.launch = buffer.Address(), heapAddress(&header)
	err = l.run(&j)
	runtime.KeepAlive(&header)
	if lost := buffer.Flush(os.Stdout); lost != nil {
		settings.Warnf("kernel %s: %v", l.kernel.Name, lost)
	}
	return err
}
