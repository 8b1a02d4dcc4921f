package main

// #include "capi.h"
import "C"

import (
	"errors"
	"runtime"
	"strings"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/settings"
)

// report gives the reason for a failed call to the log and to a context's callback, which may be nil,
// and returns the call's code.
func report(notify func(string), err error) C.cl_int {
	code := cl.CodeOf(err)
	if notify == nil && !settings.Error.Enabled() {
		return C.cl_int(code)
	}
	if !errors.Is(err, code) {
		err = code.Because("%v", err)
	}
	message := entryPoint() + ": " + err.Error()
	settings.Error.Logf("%s", message)
	if notify != nil {
		notify(message)
	}
	return C.cl_int(code)
}

// entryPoint returns the name of the OpenCL call that this thread is in.
func entryPoint() string {
	const wrapper = "_cgoexp_" // followed by a hash, an underscore and the name
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.Contains(frame.Function, wrapper) {
			return frame.Function[strings.LastIndexByte(frame.Function, '_')+1:]
		}
	}
	return "an OpenCL call"
}

// listener returns the callback of the context that a handle of any type belongs to, or nil.
func listener(handle uintptr) func(string) {
	if context := contextOf(objectOf(handle)); context != nil {
		return context.Notify
	}
	return nil
}

func contextOf(object any) *core.Context {
	switch object := object.(type) {
	case *core.Context:
		return object
	case *core.Queue:
		return object.Context
	case *core.Mem:
		return object.Context
	case *core.Sampler:
		return object.Context
	case *core.Program:
		return object.Context
	case *core.Kernel:
		return object.Program.Context
	case *core.CommandBuffer:
		return object.Queue.Context
	case *core.Dispatch:
		return object.Buffer.Queue.Context
	case *core.Event:
		return object.Context
	}
	return nil
}
