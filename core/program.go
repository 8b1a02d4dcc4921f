package core

import (
	"trefoil/binary"
	"trefoil/cl"
)

// Compiler turns source into program binaries.
type Compiler any

// Executable is a program binary that a device has loaded.
type Executable any

// Program is source or a binary, with what has been built from it.
type Program struct {
	Object

	Context *Context
	Devices []Device
}

// Executable returns what the program has been built into for a device, or nil.
func (p *Program) Executable(Device) Executable { return nil }

// Attach holds the program for a new kernel, and returns its executable binary.
func (p *Program) Attach() (*binary.Program, error) {
	return nil, cl.InvalidProgramExecutable.Because("the program has not been built")
}

// Detach undoes an Attach that succeeded.
func (p *Program) Detach() { p.Drop() }
