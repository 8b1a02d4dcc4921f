package main

// #include "capi.h"
import "C"

import (
	"unsafe"

	"trefoil/api"
	"trefoil/core"
)

//export clEnqueueReadBuffer
func clEnqueueReadBuffer(queue C.cl_command_queue, buffer C.cl_mem, blocking C.cl_bool, offset, size C.size_t,
	ptr unsafe.Pointer, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, blocking, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueReadBuffer(q, c, mems.get(buffer), uint64(offset), uint64(size), ptr)
	})
}

//export clEnqueueWriteBuffer
func clEnqueueWriteBuffer(queue C.cl_command_queue, buffer C.cl_mem, blocking C.cl_bool, offset, size C.size_t,
	ptr *C.cvoid, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, blocking, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueWriteBuffer(q, c, mems.get(buffer), uint64(offset), uint64(size), unsafe.Pointer(ptr))
	})
}

//export clEnqueueCopyBuffer
func clEnqueueCopyBuffer(queue C.cl_command_queue, src, dst C.cl_mem, srcOffset, dstOffset, size C.size_t,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueCopyBuffer(q, c, mems.get(src), mems.get(dst), uint64(srcOffset), uint64(dstOffset),
			uint64(size))
	})
}

//export clEnqueueFillBuffer
func clEnqueueFillBuffer(queue C.cl_command_queue, buffer C.cl_mem, data *C.cvoid, patternSize, offset, size C.size_t,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueFillBuffer(q, c, mems.get(buffer), pattern(data, patternSize), uint64(offset), uint64(size))
	})
}

func pattern(data *C.cvoid, size C.size_t) api.Pattern {
	return api.Pattern{Data: unsafe.Pointer(data), Size: uint64(size)}
}

//export clEnqueueReadBufferRect
func clEnqueueReadBufferRect(queue C.cl_command_queue, buffer C.cl_mem, blocking C.cl_bool,
	origin, hostOrigin, region *C.csize_t, rowPitch, slicePitch, hostRowPitch, hostSlicePitch C.size_t,
	ptr unsafe.Pointer, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, blocking, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueReadBufferRect(q, c, bufferRect(buffer, origin, rowPitch, slicePitch),
			hostRect(ptr, hostOrigin, hostRowPitch, hostSlicePitch), triple("region", region))
	})
}

//export clEnqueueWriteBufferRect
func clEnqueueWriteBufferRect(queue C.cl_command_queue, buffer C.cl_mem, blocking C.cl_bool,
	origin, hostOrigin, region *C.csize_t, rowPitch, slicePitch, hostRowPitch, hostSlicePitch C.size_t,
	ptr *C.cvoid, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, blocking, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueWriteBufferRect(q, c, bufferRect(buffer, origin, rowPitch, slicePitch),
			hostRect(unsafe.Pointer(ptr), hostOrigin, hostRowPitch, hostSlicePitch), triple("region", region))
	})
}

//export clEnqueueCopyBufferRect
func clEnqueueCopyBufferRect(queue C.cl_command_queue, src, dst C.cl_mem, srcOrigin, dstOrigin, region *C.csize_t,
	srcRowPitch, srcSlicePitch, dstRowPitch, dstSlicePitch C.size_t, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueCopyBufferRect(q, c, bufferRect(src, srcOrigin, srcRowPitch, srcSlicePitch),
			bufferRect(dst, dstOrigin, dstRowPitch, dstSlicePitch), triple("region", region))
	})
}

func bufferRect(buffer C.cl_mem, origin *C.csize_t, rowPitch, slicePitch C.size_t) api.Rect {
	return api.Rect{
		Mem: mems.get(buffer), Origin: triple("a buffer's origin", origin),
		RowPitch: uint64(rowPitch), SlicePitch: uint64(slicePitch),
	}
}

func hostRect(ptr unsafe.Pointer, origin *C.csize_t, rowPitch, slicePitch C.size_t) api.Rect {
	return api.Rect{Host: ptr, Origin: triple("host_origin", origin), RowPitch: uint64(rowPitch),
		SlicePitch: uint64(slicePitch)}
}
