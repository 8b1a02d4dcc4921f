package compile

import (
	"trefoil/device/cpu/loader"
	"trefoil/device/cpu/loader/jitevents"
	"trefoil/internal/program"
)

// resident is a loaded object, as the native tools know it.
type resident struct {
	*loader.Object
	profiled bool
	withdraw func() // from the debugger, or nil
}

// settle loads the code of a kernel, or a program's variables if kernel is nil.
func settle(object []byte, kernel *program.Kernel, variables map[string]loader.Symbol) (r resident, err error) {
	if r.Object, err = loader.Load(object, variables); err != nil {
		return r, err
	}
	if kernel != nil {
		r.profiled = jitevents.ToPerf(kernel.Name, r.Code.Address, r.Code.Size)
	}
	if r.ForDebugger != nil {
		r.withdraw, r.ForDebugger = jitevents.ToDebugger(r.ForDebugger), nil
	}
	return r, nil
}

func (r resident) unload() {
	if r.withdraw != nil {
		r.withdraw()
	}
	if !r.profiled {
		r.Unload()
	}
}
