package compiler

import (
	"github.com/pkg/errors"

	"trefoil/compiler/backend"
	"trefoil/compiler/frontend"
	"trefoil/compiler/llvm"
	"trefoil/internal/protocol"
)

// Hooks let a tool watch code being generated.
type Hooks = backend.Hooks

var errForgotten = errors.New("the compiler does not have the program's bitcode")

// Generate answers a request for the code of a kernel, or for a program's data.
func (c *Compiler) Generate(request *protocol.Request, hooks Hooks) (*protocol.Code, error) {
	entry := c.recent.add(request.Digest, request.Bitcode)
	if entry == nil {
		return nil, errForgotten
	}
	executable, err := entry.open()
	if err != nil {
		return nil, err
	}
	context := llvm.NewContext()
	defer context.Dispose()
	if request.Op == protocol.OpData {
		return generateData(executable, context, request.Target)
	}
	m, err := executable.Kernel(request.Kernel.Name, context)
	if err != nil {
		return nil, err
	}
	return c.generateKernel(m, request, hooks)
}

func (c *Compiler) generateKernel(m llvm.Module, request *protocol.Request, hooks Hooks) (*protocol.Code, error) {
	return backend.Compile(m, backend.Job{
		Kernel: request.Kernel, Variant: request.Assumptions, Target: request.Target,
		Library: c.builtins, Passes: c.switches, Hooks: hooks,
	})
}

func generateData(executable *frontend.Executable, context llvm.Context, target protocol.Target) (*protocol.Code, error) {
	m, err := executable.Data(context)
	if err != nil {
		return nil, err
	}
	machine, err := backend.NewMachine(target)
	if err != nil {
		return nil, err
	}
	defer machine.Dispose()
	machine.Adopt(m)
	m.StripDebugInfo()
	object, err := machine.Object(m)
	return &protocol.Code{Object: object}, err
}
