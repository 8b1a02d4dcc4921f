package frontend

import (
	"runtime"
	"slices"
	"sync"

	"github.com/pkg/errors"

	"trefoil/compiler/llvm"
)

// Executable extracts the kernels and the data of a program, each in time proportional to its own size.
// Several goroutines may use it at once.
type Executable struct {
	mutex  sync.Mutex
	module llvm.Module
}

// OpenExecutable reads a program's bitcode.
func OpenExecutable(bitcode []byte) (*Executable, error) {
	context := llvm.NewContext()
	m, err := context.Parse(bitcode)
	if err != nil {
		context.Dispose()
		return nil, errors.Wrap(err, "reading the program's bitcode")
	}
	// A kernel that another calls is then copied with its caller.
	for _, f := range m.Functions() {
		if !f.IsDeclaration() {
			f.SetLinkage(llvm.Internal)
		}
	}
	chooseLocalSizes(m)
	e := &Executable{module: m}
	runtime.AddCleanup(e, llvm.Context.Dispose, context)
	return e, nil
}

// Kernel returns a new module with one kernel and all that it refers to. Data is only declared, but the
// values of constant data are there for the optimizer.
func (e *Executable) Kernel(name string, context llvm.Context) (llvm.Module, error) {
	bitcode := e.extract(func(part llvm.Module) {
		if f := e.module.Function(name); !f.IsNil() && f.IsKernel() {
			part.Copy(f)
			part.Function(name).SetLinkage(llvm.External)
			e.copyConstants(part)
		}
	})
	m, err := context.Parse(bitcode)
	if err == nil && m.Function(name).IsNil() {
		err = errors.Errorf("the program has no kernel named %s", name)
	}
	return m, err
}

// copyConstants gives a part the values of its constant data. It repeats, as those may point to more constants.
func (e *Executable) copyConstants(part llvm.Module) {
	for hidden := e.declaredConstants(part); len(hidden) > 0; hidden = e.declaredConstants(part) {
		part.Copy(hidden...)
		for _, constant := range hidden {
			part.Symbol(constant.Name()).SetLinkage(llvm.AvailableExternally)
		}
	}
}

// declaredConstants returns the definitions of the constants that a part only declares.
func (e *Executable) declaredConstants(part llvm.Module) (constants []llvm.Value) {
	for _, v := range part.Globals() {
		if !v.IsDeclaration() || !v.IsReadOnly() {
			continue
		}
		if definition := e.module.Symbol(v.Name()); !definition.IsDeclaration() {
			constants = append(constants, definition)
		}
	}
	return constants
}

// Data returns a new module that defines the program's data.
func (e *Executable) Data(context llvm.Context) (llvm.Module, error) {
	return context.Parse(e.extract(func(part llvm.Module) {
		part.Copy(slices.DeleteFunc(e.module.Globals(), llvm.Value.IsLocal)...)
	}))
}

// extract returns the bitcode of a module that fill has made. A module can move to another LLVM context only so.
func (e *Executable) extract(fill func(part llvm.Module)) []byte {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	part := e.module.EmptyLike()
	defer part.Dispose()
	fill(part)
	return part.Bitcode()
}
