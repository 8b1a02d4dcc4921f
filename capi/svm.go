package main

// #include "capi.h"
import "C"

import (
	"slices"
	"unsafe"

	"trefoil/api"
	"trefoil/cl"
	"trefoil/core"
)

//export clSVMAlloc
func clSVMAlloc(context C.cl_context, flags C.cl_svm_mem_flags, size C.size_t, alignment C.cl_uint) (p unsafe.Pointer) {
	call(context, func() (err error) {
		p, err = api.SVMAlloc(contexts.get(context), uint64(flags), uint64(size), uint64(alignment))
		return err
	})
	return p
}

//export clSVMFree
func clSVMFree(context C.cl_context, p unsafe.Pointer) {
	call(context, func() error { return api.SVMFree(contexts.get(context), p) })
}

//export clEnqueueSVMFree
func clEnqueueSVMFree(queue C.cl_command_queue, pointerCount C.cl_uint, list *unsafe.Pointer,
	callback C.svm_free_callback, userData unsafe.Pointer, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		pointers := slices.Clone(array("svm_pointers", cl.InvalidValue, pointerCount, list))
		data := C.uintptr_t(uintptr(userData))
		if callback == nil {
			return api.EnqueueSVMFree(q, c, pointers, nil)
		}
		return api.EnqueueSVMFree(q, c, pointers, func() {
			C.call_svm_free_callback(callback, queue, pointerCount, unsafe.SliceData(pointers), data)
		})
	})
}

//export clEnqueueSVMMemcpy
func clEnqueueSVMMemcpy(queue C.cl_command_queue, blocking C.cl_bool, dst unsafe.Pointer, src *C.cvoid, size C.size_t,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, blocking, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueSVMMemcpy(q, c, dst, unsafe.Pointer(src), uint64(size))
	})
}

//export clEnqueueSVMMemFill
func clEnqueueSVMMemFill(queue C.cl_command_queue, p unsafe.Pointer, data *C.cvoid, patternSize, size C.size_t,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueSVMMemFill(q, c, p, pattern(data, patternSize), uint64(size))
	})
}

//export clEnqueueSVMMap
func clEnqueueSVMMap(queue C.cl_command_queue, blocking C.cl_bool, flags C.cl_map_flags, p unsafe.Pointer,
	size C.size_t, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, blocking, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueSVMMap(q, c, uint64(flags), p, uint64(size))
	})
}

//export clEnqueueSVMUnmap
func clEnqueueSVMUnmap(queue C.cl_command_queue, p unsafe.Pointer, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		return api.EnqueueSVMUnmap(q, c, p)
	})
}

//export clEnqueueSVMMigrateMem
func clEnqueueSVMMigrateMem(queue C.cl_command_queue, pointerCount C.cl_uint, list **C.cvoid, sizes *C.csize_t,
	flags C.cl_mem_migration_flags, count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	waits := waitList{count, wait, event}
	return enqueue(queue, C.CL_FALSE, waits, func(q *core.Queue, c core.Command) (*core.Event, error) {
		pointers := pointersAt("svm_pointers", pointerCount, list)
		return api.EnqueueSVMMigrateMem(q, c, pointers, sizesAt(sizes, pointerCount), uint64(flags))
	})
}
