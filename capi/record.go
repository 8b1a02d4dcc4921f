package main

// #include "capi.h"
import "C"

import (
	"unsafe"

	"trefoil/api"
	"trefoil/cl"
	"trefoil/core"
)

// recording is the parameters that start and end a clCommand*KHR call.
type recording struct {
	buffer     C.cl_command_buffer_khr
	queue      C.cl_command_queue
	properties *C.cproperties
	count      C.cl_uint
	wait       *C.cuint
	point      *C.cl_uint
	handle     *C.cl_mutable_command_khr
}

// run runs the body of an entry point that records a command, and returns its synchronization point.
func (r recording) run(body func(api.Recording) (uint32, error)) C.cl_int {
	return call(r.buffer, func() error {
		b := commandBuffers.get(r.buffer)
		if r.queue != nil {
			return cl.InvalidCommandQueue.Because("command_queue is %#x, but must be null", address(r.queue))
		}
		wait := array("sync_point_wait_list", cl.InvalidSyncPointWaitListKHR, r.count, (*uint32)(r.wait))
		point, err := body(api.Recording{Buffer: b, Properties: propertyList[uint64](r.properties), Wait: wait})
		if err == nil {
			set(r.point, C.cl_uint(point))
		}
		return err
	})
}

// record is run for a command that cannot be changed later.
func (r recording) record(enqueue func(*core.Queue, core.Command) (*core.Event, error)) C.cl_int {
	return r.run(func(into api.Recording) (uint32, error) {
		if r.handle != nil {
			return 0, cl.InvalidValue.Because("mutable_handle is not null, but only a launch can be changed")
		}
		return api.Record(into, enqueue)
	})
}

//export clCommandNDRangeKernelKHR
func clCommandNDRangeKernelKHR(buffer C.cl_command_buffer_khr, queue C.cl_command_queue, properties *C.cproperties,
	kernel C.cl_kernel, dims C.cl_uint, offset, global, local *C.csize_t,
	count C.cl_uint, wait *C.cuint, point *C.cl_uint, handle *C.cl_mutable_command_khr,
) C.cl_int {
	r := recording{buffer, queue, properties, count, wait, point, handle}
	return r.run(func(into api.Recording) (uint32, error) {
		d, point, err := api.CommandNDRangeKernel(into, kernels.get(kernel), ndRange(dims, offset, global, local))
		if err == nil && handle != nil {
			*handle = dispatches.handle(d)
		}
		return point, err
	})
}

//export clCommandBarrierWithWaitListKHR
func clCommandBarrierWithWaitListKHR(buffer C.cl_command_buffer_khr, queue C.cl_command_queue,
	properties *C.cproperties, count C.cl_uint, wait *C.cuint, point *C.cl_uint, handle *C.cl_mutable_command_khr,
) C.cl_int {
	return recording{buffer, queue, properties, count, wait, point, handle}.record(api.EnqueueBarrierWithWaitList)
}

//export clCommandCopyBufferKHR
func clCommandCopyBufferKHR(buffer C.cl_command_buffer_khr, queue C.cl_command_queue, properties *C.cproperties,
	src, dst C.cl_mem, srcOffset, dstOffset, size C.size_t,
	count C.cl_uint, wait *C.cuint, point *C.cl_uint, handle *C.cl_mutable_command_khr,
) C.cl_int {
	r := recording{buffer, queue, properties, count, wait, point, handle}
	return r.record(func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueCopyBuffer(q, c, mems.get(src), mems.get(dst), uint64(srcOffset), uint64(dstOffset),
			uint64(size))
	})
}

//export clCommandCopyBufferRectKHR
func clCommandCopyBufferRectKHR(buffer C.cl_command_buffer_khr, queue C.cl_command_queue, properties *C.cproperties,
	src, dst C.cl_mem, srcOrigin, dstOrigin, region *C.csize_t,
	srcRowPitch, srcSlicePitch, dstRowPitch, dstSlicePitch C.size_t,
	count C.cl_uint, wait *C.cuint, point *C.cl_uint, handle *C.cl_mutable_command_khr,
) C.cl_int {
	r := recording{buffer, queue, properties, count, wait, point, handle}
	return r.record(func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueCopyBufferRect(q, c, bufferRect(src, srcOrigin, srcRowPitch, srcSlicePitch),
			bufferRect(dst, dstOrigin, dstRowPitch, dstSlicePitch), triple("region", region))
	})
}

//export clCommandFillBufferKHR
func clCommandFillBufferKHR(buffer C.cl_command_buffer_khr, queue C.cl_command_queue, properties *C.cproperties,
	dst C.cl_mem, data *C.cvoid, patternSize, offset, size C.size_t,
	count C.cl_uint, wait *C.cuint, point *C.cl_uint, handle *C.cl_mutable_command_khr,
) C.cl_int {
	r := recording{buffer, queue, properties, count, wait, point, handle}
	return r.record(func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueFillBuffer(q, c, mems.get(dst), pattern(data, patternSize), uint64(offset), uint64(size))
	})
}

//export clCommandCopyImageKHR
func clCommandCopyImageKHR(buffer C.cl_command_buffer_khr, queue C.cl_command_queue, properties *C.cproperties,
	src, dst C.cl_mem, srcOrigin, dstOrigin, region *C.csize_t,
	count C.cl_uint, wait *C.cuint, point *C.cl_uint, handle *C.cl_mutable_command_khr,
) C.cl_int {
	r := recording{buffer, queue, properties, count, wait, point, handle}
	return r.record(func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueCopyImage(q, c, imageRegion(src, srcOrigin, region), imageRegion(dst, dstOrigin, region))
	})
}

//export clCommandCopyImageToBufferKHR
func clCommandCopyImageToBufferKHR(buffer C.cl_command_buffer_khr, queue C.cl_command_queue, properties *C.cproperties,
	src, dst C.cl_mem, origin, region *C.csize_t, offset C.size_t,
	count C.cl_uint, wait *C.cuint, point *C.cl_uint, handle *C.cl_mutable_command_khr,
) C.cl_int {
	r := recording{buffer, queue, properties, count, wait, point, handle}
	return r.record(func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueCopyImageToBuffer(q, c, imageRegion(src, origin, region), mems.get(dst), uint64(offset))
	})
}

//export clCommandCopyBufferToImageKHR
func clCommandCopyBufferToImageKHR(buffer C.cl_command_buffer_khr, queue C.cl_command_queue, properties *C.cproperties,
	src, dst C.cl_mem, offset C.size_t, origin, region *C.csize_t,
	count C.cl_uint, wait *C.cuint, point *C.cl_uint, handle *C.cl_mutable_command_khr,
) C.cl_int {
	r := recording{buffer, queue, properties, count, wait, point, handle}
	return r.record(func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueCopyBufferToImage(q, c, mems.get(src), uint64(offset), imageRegion(dst, origin, region))
	})
}

//export clCommandFillImageKHR
func clCommandFillImageKHR(buffer C.cl_command_buffer_khr, queue C.cl_command_queue, properties *C.cproperties,
	dst C.cl_mem, color *C.cvoid, origin, region *C.csize_t,
	count C.cl_uint, wait *C.cuint, point *C.cl_uint, handle *C.cl_mutable_command_khr,
) C.cl_int {
	r := recording{buffer, queue, properties, count, wait, point, handle}
	return r.record(func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueFillImage(q, c, imageRegion(dst, origin, region), (*uint32)(unsafe.Pointer(color)))
	})
}

//export clCommandSVMMemcpyKHR
func clCommandSVMMemcpyKHR(buffer C.cl_command_buffer_khr, queue C.cl_command_queue, properties *C.cproperties,
	dst unsafe.Pointer, src *C.cvoid, size C.size_t,
	count C.cl_uint, wait *C.cuint, point *C.cl_uint, handle *C.cl_mutable_command_khr,
) C.cl_int {
	r := recording{buffer, queue, properties, count, wait, point, handle}
	return r.record(func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueSVMMemcpy(q, c, dst, unsafe.Pointer(src), uint64(size))
	})
}

//export clCommandSVMMemFillKHR
func clCommandSVMMemFillKHR(buffer C.cl_command_buffer_khr, queue C.cl_command_queue, properties *C.cproperties,
	dst unsafe.Pointer, data *C.cvoid, patternSize, size C.size_t,
	count C.cl_uint, wait *C.cuint, point *C.cl_uint, handle *C.cl_mutable_command_khr,
) C.cl_int {
	r := recording{buffer, queue, properties, count, wait, point, handle}
	return r.record(func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueSVMMemFill(q, c, dst, pattern(data, patternSize), uint64(size))
	})
}
