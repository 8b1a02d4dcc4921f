package main

// #include "capi.h"
import "C"

import (
	"math"
	"unsafe"

	"trefoil/api"
	"trefoil/core"
)

//export clCreateKernel
func clCreateKernel(prog C.cl_program, name *C.cchar, code *C.cl_int) C.cl_kernel {
	return create(&kernels, prog, code, func() (*core.Kernel, error) {
		p := programs.get(prog)
		required("kernel_name", name != nil)
		return api.CreateKernel(p, C.GoString(name))
	})
}

//export clCreateKernelsInProgram
func clCreateKernelsInProgram(prog C.cl_program, room C.cl_uint, out *C.cl_kernel, count *C.cl_uint) C.cl_int {
	return call(prog, func() error {
		created, n, err := api.CreateKernelsInProgram(programs.get(prog), int(room), out != nil)
		if err == nil {
			kernels.newHandles(created, out)
			set(count, C.cl_uint(n))
		}
		return err
	})
}

//export clCloneKernel
func clCloneKernel(kernel C.cl_kernel, code *C.cl_int) C.cl_kernel {
	return create(&kernels, kernel, code, func() (*core.Kernel, error) { return kernels.get(kernel).Clone() })
}

//export clRetainKernel
func clRetainKernel(kernel C.cl_kernel) C.cl_int { return kernels.retain(kernel) }

//export clReleaseKernel
func clReleaseKernel(kernel C.cl_kernel) C.cl_int { return kernels.release(kernel) }

//export clSetKernelArg
func clSetKernelArg(kernel C.cl_kernel, index C.cl_uint, size C.size_t, value *C.cvoid) C.cl_int {
	return call(kernel, func() error {
		return api.SetKernelArg(kernels.get(kernel), uint32(index), argumentValue(size, unsafe.Pointer(value)))
	})
}

func argumentValue(size C.size_t, data unsafe.Pointer) api.Value {
	return api.Value{Size: uint64(size), Data: data, Object: objectOf}
}

//export clSetKernelArgSVMPointer
func clSetKernelArgSVMPointer(kernel C.cl_kernel, index C.cl_uint, value *C.cvoid) C.cl_int {
	return call(kernel, func() error {
		return api.SetKernelArgSVMPointer(kernels.get(kernel), uint32(index), unsafe.Pointer(value))
	})
}

//export clSetKernelExecInfo
func clSetKernelExecInfo(kernel C.cl_kernel, name C.cl_kernel_exec_info, size C.size_t, value *C.cvoid) C.cl_int {
	return call(kernel, func() error {
		return api.SetKernelExecInfo(kernels.get(kernel), uint32(name), uint64(size), unsafe.Pointer(value))
	})
}

//export clGetKernelInfo
func clGetKernelInfo(kernel C.cl_kernel, name C.cl_kernel_info, size C.size_t, value unsafe.Pointer, sizeRet *C.size_t,
) C.cl_int {
	return query(kernel, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetKernelInfo(kernels.get(kernel), uint32(name))
	})
}

//export clGetKernelArgInfo
func clGetKernelArgInfo(kernel C.cl_kernel, index C.cl_uint, name C.cl_kernel_arg_info, size C.size_t,
	value unsafe.Pointer, sizeRet *C.size_t,
) C.cl_int {
	return query(kernel, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetKernelArgInfo(kernels.get(kernel), uint32(index), uint32(name))
	})
}

//export clGetKernelWorkGroupInfo
func clGetKernelWorkGroupInfo(kernel C.cl_kernel, device C.cl_device_id, name C.cl_kernel_work_group_info,
	size C.size_t, value unsafe.Pointer, sizeRet *C.size_t,
) C.cl_int {
	return query(kernel, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetKernelWorkGroupInfo(kernels.get(kernel), devices.optional(device), uint32(name))
	})
}

//export clGetKernelSubGroupInfo
func clGetKernelSubGroupInfo(kernel C.cl_kernel, device C.cl_device_id, name C.cl_kernel_sub_group_info,
	inputSize C.size_t, input *C.cvoid, size C.size_t, value unsafe.Pointer, sizeRet *C.size_t,
) C.cl_int {
	return query(kernel, answer{size, value, sizeRet}, func() (any, error) {
		given := bytesAt(unsafe.Pointer(input), min(inputSize, math.MaxInt32))
		return api.GetKernelSubGroupInfo(kernels.get(kernel), devices.optional(device), uint32(name), given,
			uint64(size))
	})
}
