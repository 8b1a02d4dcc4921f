package cpu

import (
	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/compile"
	"trefoil/internal/program"
)

// executable is a program binary with the code of its kernels.
type executable struct {
	*compile.Program
	variants variantTables
}

// Compiler implements core.Device.
func (d *Device) Compiler() core.Compiler { return compile.Compiler{} }

// Load implements core.Device.
func (d *Device) Load(b *program.Binary) (core.Executable, error) {
	program, err := compile.Load(b, d.target)
	if err != nil {
		return nil, err
	}
	e := &executable{Program: program}
	if b.Initializer != nil {
		if err := d.runOnce(e, b.Initializer); err != nil {
			e.Release()
			return nil, err
		}
	}
	return e, nil
}

func (d *Device) executableOf(k *core.Kernel) (*executable, error) {
	if e, ok := k.Program.Executable(d).(*executable); ok {
		return e, nil
	}
	return nil, cl.InvalidProgramExecutable.Because("the program has not been built for this device")
}
