package main

// #include "capi.h"
import "C"

import (
	"unsafe"

	"trefoil/api"
	"trefoil/cl"
	"trefoil/core"
)

//export clCreateContext
func clCreateContext(properties *C.cintptr_t, count C.cl_uint, list *C.cdevice, notify C.context_notify,
	userData unsafe.Pointer, code *C.cl_int,
) C.cl_context {
	return createContext(notify, userData, code, func(tell func(string)) (*core.Context, error) {
		return api.CreateContext(propertyList[int64](properties), devices.list(count, list), tell)
	})
}

//export clCreateContextFromType
func clCreateContextFromType(properties *C.cintptr_t, deviceType C.cl_device_type, notify C.context_notify,
	userData unsafe.Pointer, code *C.cl_int,
) C.cl_context {
	return createContext(notify, userData, code, func(tell func(string)) (*core.Context, error) {
		return api.CreateContextFromType(propertyList[int64](properties), uint64(deviceType), tell)
	})
}

// createContext is create for a context. If it fails, the reason goes to the callback that it would have had.
func createContext(notify C.context_notify, userData unsafe.Pointer, code *C.cl_int,
	body func(tell func(string)) (*core.Context, error),
) (handle C.cl_context) {
	tell := contextCallback(notify, uintptr(userData))
	err := protect(func() error {
		if notify == nil && userData != nil {
			return cl.InvalidValue.Because("pfn_notify is null, but user_data is %p", userData)
		}
		context, err := body(tell)
		if err == nil {
			handle = contexts.newHandle(context)
		}
		return err
	})
	set(code, C.CL_SUCCESS)
	if err != nil {
		set(code, report(tell, err))
	}
	return handle
}

func contextCallback(notify C.context_notify, data uintptr) func(string) {
	if notify == nil {
		return nil
	}
	return func(reason string) {
		text := append([]byte(reason), 0)
		C.call_context_notify(notify, (*C.char)(unsafe.Pointer(&text[0])), C.uintptr_t(data))
	}
}

//export clRetainContext
func clRetainContext(context C.cl_context) C.cl_int { return contexts.retain(context) }

//export clReleaseContext
func clReleaseContext(context C.cl_context) C.cl_int { return contexts.release(context) }

//export clGetContextInfo
func clGetContextInfo(context C.cl_context, name C.cl_context_info, size C.size_t, value unsafe.Pointer,
	sizeRet *C.size_t,
) C.cl_int {
	return query(context, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetContextInfo(contexts.get(context), uint32(name))
	})
}

//export clSetContextDestructorCallback
func clSetContextDestructorCallback(context C.cl_context, notify C.context_callback, userData unsafe.Pointer) C.cl_int {
	return call(context, func() error {
		return api.SetContextDestructorCallback(contexts.get(context), objectCallback(notify, userData))
	})
}
