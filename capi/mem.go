package main

// #include "capi.h"
import "C"

import (
	"unsafe"

	"trefoil/api"
	"trefoil/core"
)

//export clCreateBuffer
func clCreateBuffer(context C.cl_context, flags C.cl_mem_flags, size C.size_t, host unsafe.Pointer, code *C.cl_int,
) C.cl_mem {
	return clCreateBufferWithProperties(context, nil, flags, size, host, code)
}

//export clCreateBufferWithProperties
func clCreateBufferWithProperties(context C.cl_context, properties *C.cproperties, flags C.cl_mem_flags, size C.size_t,
	host unsafe.Pointer, code *C.cl_int,
) C.cl_mem {
	return create(&mems, context, code, func() (*core.Mem, error) {
		return api.CreateBuffer(contexts.get(context), propertyList[uint64](properties), uint64(flags), uint64(size),
			host)
	})
}

//export clCreateSubBuffer
func clCreateSubBuffer(buffer C.cl_mem, flags C.cl_mem_flags, createType C.cl_buffer_create_type, info *C.cvoid,
	code *C.cl_int,
) C.cl_mem {
	return create(&mems, buffer, code, func() (*core.Mem, error) {
		return api.CreateSubBuffer(mems.get(buffer), uint64(flags), uint32(createType),
			(*api.Region)(unsafe.Pointer(info)))
	})
}

//export clCreatePipe
func clCreatePipe(context C.cl_context, flags C.cl_mem_flags, packetSize, maxPackets C.cl_uint, properties *C.cintptr_t,
	code *C.cl_int,
) C.cl_mem {
	return create(&mems, context, code, func() (*core.Mem, error) {
		shape := core.Pipe{PacketSize: uint32(packetSize), MaxPackets: uint32(maxPackets)}
		return api.CreatePipe(contexts.get(context), uint64(flags), shape, properties != nil)
	})
}

//export clGetPipeInfo
func clGetPipeInfo(
	pipe C.cl_mem, name C.cl_pipe_info, size C.size_t, value unsafe.Pointer, sizeRet *C.size_t,
) C.cl_int {
	return query(pipe, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetPipeInfo(mems.get(pipe), uint32(name))
	})
}

//export clRetainMemObject
func clRetainMemObject(mem C.cl_mem) C.cl_int { return mems.retain(mem) }

//export clReleaseMemObject
func clReleaseMemObject(mem C.cl_mem) C.cl_int { return mems.release(mem) }

//export clGetMemObjectInfo
func clGetMemObjectInfo(mem C.cl_mem, name C.cl_mem_info, size C.size_t, value unsafe.Pointer, sizeRet *C.size_t,
) C.cl_int {
	return query(mem, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetMemObjectInfo(mems.get(mem), uint32(name))
	})
}

//export clSetMemObjectDestructorCallback
func clSetMemObjectDestructorCallback(mem C.cl_mem, notify C.mem_callback, userData unsafe.Pointer) C.cl_int {
	return call(mem, func() error {
		return api.SetMemObjectDestructorCallback(mems.get(mem), objectCallback(notify, userData))
	})
}

//export clEnqueueMapBuffer
func clEnqueueMapBuffer(queue C.cl_command_queue, buffer C.cl_mem, blocking C.cl_bool, flags C.cl_map_flags,
	offset, size C.size_t, count C.cl_uint, wait *C.cevent, event *C.cl_event, code *C.cl_int,
) (mapped unsafe.Pointer) {
	waits := waitList{count, wait, event}
	set(code, enqueue(queue, blocking, waits, func(q *core.Queue, c core.Command) (e *core.Event, err error) {
		mapped, e, err = api.EnqueueMapBuffer(q, c, mems.get(buffer), uint64(flags), uint64(offset), uint64(size))
		return e, err
	}))
	return mapped
}

//export clEnqueueUnmapMemObject
func clEnqueueUnmapMemObject(queue C.cl_command_queue, mem C.cl_mem, mapped unsafe.Pointer,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueUnmapMemObject(q, c, mems.get(mem), mapped)
	})
}

//export clEnqueueMigrateMemObjects
func clEnqueueMigrateMemObjects(queue C.cl_command_queue, memCount C.cl_uint, list *C.cmem,
	flags C.cl_mem_migration_flags, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueMigrateMemObjects(q, c, mems.list(memCount, list), uint64(flags))
	})
}
