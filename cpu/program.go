package cpu

import (
	"trefoil/binary"
	"trefoil/cl"
	"trefoil/core"
	"trefoil/jit"
)

// executable is a program binary with the code of its kernels.
type executable struct {
	*jit.Program
	variants variantTables
}

// Compiler implements core.Device.
func (d *Device) Compiler() core.Compiler { return jit.Compiler{} }

// Load implements core.Device.
func (d *Device) Load(b *binary.Program) (core.Executable, error) {
	program, err := jit.Load(b, d.target)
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
