package cpu

import (
	"trefoil/binary"
	"trefoil/cl"
	"trefoil/core"
)

var errNoCompiler = cl.CompilerNotAvailable.Because("the device has no compiler yet")

// executable is a program binary with the code of its kernels.
type executable struct{ variants variantTables }

// Compiler implements core.Device.
func (d *Device) Compiler() core.Compiler { return nil }

// Load implements core.Device.
func (d *Device) Load(*binary.Program) (core.Executable, error) { return nil, errNoCompiler }

func (d *Device) executableOf(*core.Kernel) (*executable, error) { return nil, errNoCompiler }

func (e *executable) function(*binary.Kernel, binary.Variant) (uintptr, *binary.Code, error) {
	return 0, nil, errNoCompiler
}
