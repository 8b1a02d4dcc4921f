package main

// #include "capi.h"
import "C"

import (
	"unsafe"

	"trefoil/api"
	"trefoil/cl"
	"trefoil/core"
)

//export clEnqueueNDRangeKernel
func clEnqueueNDRangeKernel(queue C.cl_command_queue, kernel C.cl_kernel, dims C.cl_uint,
	offset, global, local *C.csize_t, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueNDRangeKernel(q, c, kernels.get(kernel), ndRange(dims, offset, global, local))
	})
}

func ndRange(dims C.cl_uint, offset, global, local *C.csize_t) core.Range {
	return core.Range{Dims: uint32(dims), Offset: sizesAt(offset, dims), Global: sizesAt(global, dims),
		Local: sizesAt(local, dims)}
}

//export clGetKernelSuggestedLocalWorkSize
func clGetKernelSuggestedLocalWorkSize(queue C.cl_command_queue, kernel C.cl_kernel, dims C.cl_uint,
	offset, global *C.csize_t, suggested *C.size_t,
) C.cl_int {
	return call(queue, func() error {
		local, err := api.GetKernelSuggestedLocalWorkSize(queues.get(queue), kernels.get(kernel),
			ndRange(dims, offset, global, nil))
		if err == nil {
			required("suggested_local_work_size", suggested != nil)
			copy(sizesAt(suggested, dims), local)
		}
		return err
	})
}

//export clEnqueueTask
func clEnqueueTask(queue C.cl_command_queue, kernel C.cl_kernel, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueTask(q, c, kernels.get(kernel))
	})
}

//export clEnqueueNativeKernel
func clEnqueueNativeKernel(queue C.cl_command_queue, function C.native_kernel, args unsafe.Pointer, argsSize C.size_t,
	memCount C.cl_uint, list *C.cmem, locations **C.cvoid, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		required("user_func", function != nil)
		native := api.Native{
			Function:  func(copied unsafe.Pointer) { C.call_native_kernel(function, copied) },
			Args:      args,
			ArgsSize:  uint64(argsSize),
			Locations: pointersAt("args_mem_loc", memCount, locations),
		}
		for _, handle := range array("mem_list", cl.InvalidValue, memCount, list) {
			native.Mems = append(native.Mems, mems.optional(handle))
		}
		return api.EnqueueNativeKernel(q, c, native)
	})
}
