package cpu

// #include <stdio.h>
import "C"

import (
	"os"

	"trefoil/binary"
	"trefoil/printf"
	"trefoil/settings"
)

// runPrinting runs a launch with a printf buffer of its own, and writes the text even after a fault.
func (l *launch) runPrinting(header binary.Launch) error {
	buffer, err := printf.NewBuffer()
	if err != nil {
		return err
	}
	header.Printf = buffer.Address()
	err = l.run(&header)
	if lost := buffer.Flush(standardOutput{}); lost != nil {
		settings.Warnf("kernel %s: %v", l.kernel.Name, lost)
	}
	return err
}

// standardOutput writes after what the application has printed, and C's library may still hold.
type standardOutput struct{}

func (standardOutput) Write(text []byte) (int, error) {
	C.fflush(C.stdout)
	return os.Stdout.Write(text)
}
