package main

// #include "capi.h"
import "C"

import (
	"unsafe"

	"trefoil/api"
	"trefoil/core"
)

func imageRegion(image C.cl_mem, origin, region *C.csize_t) api.ImageRegion {
	return api.ImageRegion{
		Mem: mems.get(image), Box: core.Box{Origin: triple("the origin", origin), Size: triple("region", region)},
	}
}

//export clEnqueueReadImage
func clEnqueueReadImage(queue C.cl_command_queue, image C.cl_mem, blocking C.cl_bool, origin, region *C.csize_t,
	rowPitch, slicePitch C.size_t, host unsafe.Pointer, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, blocking, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueReadImage(q, c, imageRegion(image, origin, region), host, pitches(rowPitch, slicePitch))
	})
}

//export clEnqueueWriteImage
func clEnqueueWriteImage(queue C.cl_command_queue, image C.cl_mem, blocking C.cl_bool, origin, region *C.csize_t,
	rowPitch, slicePitch C.size_t, host *C.cvoid, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, blocking, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueWriteImage(q, c, imageRegion(image, origin, region), unsafe.Pointer(host),
			pitches(rowPitch, slicePitch))
	})
}

//export clEnqueueCopyImage
func clEnqueueCopyImage(queue C.cl_command_queue, src, dst C.cl_mem, srcOrigin, dstOrigin, region *C.csize_t,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueCopyImage(q, c, imageRegion(src, srcOrigin, region), imageRegion(dst, dstOrigin, region))
	})
}

//export clEnqueueCopyImageToBuffer
func clEnqueueCopyImageToBuffer(queue C.cl_command_queue, image, buffer C.cl_mem, origin, region *C.csize_t,
	offset C.size_t, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueCopyImageToBuffer(q, c, imageRegion(image, origin, region), mems.get(buffer), uint64(offset))
	})
}

//export clEnqueueCopyBufferToImage
func clEnqueueCopyBufferToImage(queue C.cl_command_queue, buffer, image C.cl_mem, offset C.size_t,
	origin, region *C.csize_t, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueCopyBufferToImage(q, c, mems.get(buffer), uint64(offset), imageRegion(image, origin, region))
	})
}

//export clEnqueueFillImage
func clEnqueueFillImage(queue C.cl_command_queue, image C.cl_mem, color *C.cvoid, origin, region *C.csize_t,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueFillImage(q, c, imageRegion(image, origin, region), (*uint32)(unsafe.Pointer(color)))
	})
}

//export clEnqueueMapImage
func clEnqueueMapImage(queue C.cl_command_queue, image C.cl_mem, blocking C.cl_bool, flags C.cl_map_flags,
	origin, region *C.csize_t, rowPitch, slicePitch *C.size_t, count C.cl_uint, wait *C.cevent, event *C.cl_event,
	code *C.cl_int,
) (mapped unsafe.Pointer) {
	waits := waitList{count, wait, event}
	set(code, enqueue(queue, blocking, waits, func(q *core.Queue, c core.Command) (e *core.Event, err error) {
		mapped, e, err = api.EnqueueMapImage(q, c, imageRegion(image, origin, region), uint64(flags),
			(*uint64)(rowPitch), (*uint64)(slicePitch))
		return e, err
	}))
	return mapped
}
