package main

// #include "capi.h"
import "C"

import (
	"unsafe"

	"trefoil/api"
	"trefoil/cl"
	"trefoil/core"
)

//export clCreateUserEvent
func clCreateUserEvent(context C.cl_context, code *C.cl_int) C.cl_event {
	return create(&events, context, code,
		func() (*core.Event, error) { return core.NewUserEvent(contexts.get(context)) })
}

//export clSetUserEventStatus
func clSetUserEventStatus(event C.cl_event, status C.cl_int) C.cl_int {
	return call(event, func() error { return api.SetUserEventStatus(events.get(event), int32(status)) })
}

//export clWaitForEvents
func clWaitForEvents(count C.cl_uint, list *C.cevent) C.cl_int {
	return call(firstOf(count, list), func() error {
		var room [4]*core.Event
		return api.WaitForEvents(events.appendList(room[:0], cl.InvalidValue, cl.InvalidEvent, count, list))
	})
}

//export clSetEventCallback
func clSetEventCallback(event C.cl_event, status C.cl_int, notify C.event_callback, userData unsafe.Pointer) C.cl_int {
	data := C.uintptr_t(uintptr(userData))
	return call(event, func() error {
		e := events.get(event)
		required("pfn_notify", notify != nil)
		return api.SetEventCallback(e, int32(status), func(reached int32) {
			C.call_event_callback(notify, event, C.cl_int(reached), data)
		})
	})
}

//export clRetainEvent
func clRetainEvent(event C.cl_event) C.cl_int { return events.retain(event) }

//export clReleaseEvent
func clReleaseEvent(event C.cl_event) C.cl_int { return events.release(event) }

//export clGetEventInfo
func clGetEventInfo(event C.cl_event, name C.cl_event_info, size C.size_t, value unsafe.Pointer, sizeRet *C.size_t,
) C.cl_int {
	return query(event, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetEventInfo(events.get(event), uint32(name))
	})
}

//export clGetEventProfilingInfo
func clGetEventProfilingInfo(event C.cl_event, name C.cl_profiling_info, size C.size_t, value unsafe.Pointer,
	sizeRet *C.size_t,
) C.cl_int {
	return query(event, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetEventProfilingInfo(events.get(event), uint32(name))
	})
}
