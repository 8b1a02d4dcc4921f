package compile

import (
	"trefoil/device/cpu/loader"
	"trefoil/device/cpu/loader/jitevents"
	"trefoil/internal/program"
)

// Registered is a loaded object that perf and gdb have been told of.
type loadedObject struct {
	*loader.Object
	profiled   bool
	unregister func() // from the debugger, or nil
}

// LoadRegistered is Load, and then tells perf and gdb of the object. Its name for perf is that of its kernel, or
// empty if it holds only variables.
func loadObject(object []byte, kernel *program.Kernel, variables map[string]loader.Symbol) (r loadedObject, err error) {
	if r.Object, err = loader.Load(object, variables); err != nil {
		return r, err
	}
	if kernel != nil {
		r.profiled = jitevents.ToPerf(kernel.Name, r.Code.Address, r.Code.Size)
	}
	if r.ForDebugger != nil {
		r.unregister, r.ForDebugger = jitevents.ToDebugger(r.ForDebugger), nil
	}
	return r, nil
}

func (r loadedObject) unload() {
	if r.unregister != nil {
		r.unregister()
	}
	if !r.profiled {
		r.Unload()
	}
}
