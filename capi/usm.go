package main

// #include "capi.h"
import "C"

import (
	"unsafe"

	"trefoil/api"
	"trefoil/cl"
	"trefoil/core"
)

//export clHostMemAllocINTEL
func clHostMemAllocINTEL(context C.cl_context, properties *C.cproperties, size C.size_t, alignment C.cl_uint,
	code *C.cl_int,
) unsafe.Pointer {
	return allocate(context, cl.MemTypeHostIntel, nil, properties, size, alignment, code)
}

//export clDeviceMemAllocINTEL
func clDeviceMemAllocINTEL(context C.cl_context, device C.cl_device_id, properties *C.cproperties, size C.size_t,
	alignment C.cl_uint, code *C.cl_int,
) unsafe.Pointer {
	return allocate(context, cl.MemTypeDeviceIntel, device, properties, size, alignment, code)
}

//export clSharedMemAllocINTEL
func clSharedMemAllocINTEL(context C.cl_context, device C.cl_device_id, properties *C.cproperties, size C.size_t,
	alignment C.cl_uint, code *C.cl_int,
) unsafe.Pointer {
	return allocate(context, cl.MemTypeSharedIntel, device, properties, size, alignment, code)
}

func allocate(context C.cl_context, memType uint32, device C.cl_device_id, properties *C.cproperties, size C.size_t,
	alignment C.cl_uint, code *C.cl_int,
) (p unsafe.Pointer) {
	set(code, call(context, func() (err error) {
		c, usm := contexts.get(context), core.USM{Type: memType}
		if device != nil || memType == cl.MemTypeDeviceIntel {
			usm.Device = devices.get(device)
		}
		p, err = api.MemAlloc(c, usm, propertyList[uint64](properties), uint64(size), uint64(alignment))
		return err
	}))
	return p
}

//export clMemFreeINTEL
func clMemFreeINTEL(context C.cl_context, p unsafe.Pointer) C.cl_int {
	return call(context, func() error { return api.MemFree(contexts.get(context), p, false) })
}

//export clMemBlockingFreeINTEL
func clMemBlockingFreeINTEL(context C.cl_context, p unsafe.Pointer) C.cl_int {
	return call(context, func() error { return api.MemFree(contexts.get(context), p, true) })
}

//export clGetMemAllocInfoINTEL
func clGetMemAllocInfoINTEL(context C.cl_context, p *C.cvoid, name C.cl_uint, size C.size_t, value unsafe.Pointer,
	sizeRet *C.size_t,
) C.cl_int {
	return query(context, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetMemAllocInfo(contexts.get(context), unsafe.Pointer(p), uint32(name))
	})
}

//export clEnqueueMemcpyINTEL
func clEnqueueMemcpyINTEL(queue C.cl_command_queue, blocking C.cl_bool, dst unsafe.Pointer, src *C.cvoid, size C.size_t,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, blocking, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueMemcpy(q, c, dst, unsafe.Pointer(src), uint64(size))
	})
}

//export clEnqueueMemFillINTEL
func clEnqueueMemFillINTEL(queue C.cl_command_queue, p unsafe.Pointer, data *C.cvoid, patternSize, size C.size_t,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueMemFill(q, c, p, pattern(data, patternSize), uint64(size))
	})
}

//export clEnqueueMemsetINTEL
func clEnqueueMemsetINTEL(queue C.cl_command_queue, p unsafe.Pointer, value C.cl_int, size C.size_t,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	low := byte(value)
	return clEnqueueMemFillINTEL(queue, p, (*C.cvoid)(unsafe.Pointer(&low)), 1, size, count, wait, event)
}

//export clEnqueueMigrateMemINTEL
func clEnqueueMigrateMemINTEL(queue C.cl_command_queue, p *C.cvoid, size C.size_t, flags C.cl_mem_migration_flags,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueMigrateMem(q, c, unsafe.Pointer(p), uint64(size), uint64(flags))
	})
}

//export clEnqueueMemAdviseINTEL
func clEnqueueMemAdviseINTEL(queue C.cl_command_queue, p *C.cvoid, size C.size_t, advice C.cl_uint,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueMemAdvise(q, c, unsafe.Pointer(p), uint64(size), uint32(advice))
	})
}
