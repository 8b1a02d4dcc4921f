package main

// #include "capi.h"
// #include <string.h>
import "C"

import (
	"unsafe"

	"trefoil/api"
	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/reserve"
)

//export clCreateProgramWithSource
func clCreateProgramWithSource(context C.cl_context, count C.cl_uint, strings **C.cchar, lengths *C.csize_t,
	code *C.cl_int,
) C.cl_program {
	return create(&programs, context, code, func() (*core.Program, error) {
		return api.CreateProgramWithSource(contexts.get(context), sourceStrings(count, strings, lengths))
	})
}

func sourceStrings(count C.cl_uint, strings **C.cchar, lengths *C.csize_t) (texts [][]byte) {
	required("strings", strings != nil)
	for i, text := range unsafe.Slice(strings, count) {
		var length C.size_t
		if lengths != nil {
			length = C.size_t(sizesAt(lengths, count)[i])
		}
		if length == 0 && text != nil {
			length = C.strlen(text)
		}
		texts = append(texts, bytesAt(unsafe.Pointer(text), length))
	}
	return texts
}

//export clCreateProgramWithBinary
func clCreateProgramWithBinary(context C.cl_context, count C.cl_uint, list *C.cdevice, lengths *C.csize_t,
	binaries **C.cuchar, status, code *C.cl_int,
) C.cl_program {
	return create(&programs, context, code, func() (*core.Program, error) {
		var codes []cl.Code
		if status != nil {
			codes = unsafe.Slice((*cl.Code)(status), count)
		}
		return api.CreateProgramWithBinary(contexts.get(context), devices.list(count, list),
			binaryList(count, binaries, lengths), codes)
	})
}

func binaryList(count C.cl_uint, binaries **C.cuchar, lengths *C.csize_t) (list [][]byte) {
	required("lengths or binaries", lengths != nil && binaries != nil)
	for i, data := range unsafe.Slice(binaries, count) {
		list = append(list, bytesAt(unsafe.Pointer(data), C.size_t(sizesAt(lengths, count)[i])))
	}
	return list
}

//export clCreateProgramWithBuiltInKernels
func clCreateProgramWithBuiltInKernels(context C.cl_context, count C.cl_uint, list *C.cdevice, names *C.cchar,
	code *C.cl_int,
) C.cl_program {
	return create(&programs, context, code, func() (*core.Program, error) {
		return api.CreateProgramWithBuiltInKernels(contexts.get(context), devices.list(count, list), C.GoString(names))
	})
}

//export clCreateProgramWithIL
func clCreateProgramWithIL(context C.cl_context, il *C.cvoid, length C.size_t, code *C.cl_int) C.cl_program {
	return create(&programs, context, code, func() (*core.Program, error) {
		return api.CreateProgramWithIL(contexts.get(context), bytesAt(unsafe.Pointer(il), length))
	})
}

//export clRetainProgram
func clRetainProgram(prog C.cl_program) C.cl_int { return programs.retain(prog) }

//export clReleaseProgram
func clReleaseProgram(prog C.cl_program) C.cl_int { return programs.release(prog) }

//export clSetProgramReleaseCallback
func clSetProgramReleaseCallback(prog C.cl_program, notify C.program_callback, userData unsafe.Pointer) C.cl_int {
	return call(prog, func() error { return api.SetProgramReleaseCallback(programs.get(prog)) })
}

//export clSetProgramSpecializationConstant
func clSetProgramSpecializationConstant(prog C.cl_program, id C.cl_uint, size C.size_t, value *C.cvoid) C.cl_int {
	return call(prog, func() error {
		return api.SetProgramSpecializationConstant(programs.get(prog), uint32(id),
			bytesAt(unsafe.Pointer(value), size))
	})
}

func buildParameters(count C.cl_uint, list *C.cdevice, options *C.cchar, notify C.program_callback,
	userData unsafe.Pointer,
) api.BuildParameters {
	required("pfn_notify, unlike user_data,", notify != nil || userData == nil)
	if options != nil {
		must(reserve.Check(uint64(C.strlen(options))))
	}
	return api.BuildParameters{
		Devices: devices.list(count, list), Options: C.GoString(options), Notify: objectCallback(notify, userData),
	}
}

//export clBuildProgram
func clBuildProgram(prog C.cl_program, count C.cl_uint, list *C.cdevice, options *C.cchar,
	notify C.program_callback, userData unsafe.Pointer,
) C.cl_int {
	return call(prog, func() error {
		return api.BuildProgram(programs.get(prog), buildParameters(count, list, options, notify, userData))
	})
}

//export clCompileProgram
func clCompileProgram(prog C.cl_program, count C.cl_uint, list *C.cdevice, options *C.cchar,
	headerCount C.cl_uint, headers *C.cprogram, names **C.cchar, notify C.program_callback, userData unsafe.Pointer,
) C.cl_int {
	return call(prog, func() error {
		return api.CompileProgram(programs.get(prog), buildParameters(count, list, options, notify, userData),
			headerList(headerCount, headers, names))
	})
}

func headerList(count C.cl_uint, headers *C.cprogram, names **C.cchar) (list []api.Header) {
	given := array("header_include_names", cl.InvalidValue, count, names)
	for i, prog := range programs.list(count, headers) {
		required("a header's name", given[i] != nil)
		list = append(list, api.Header{Name: C.GoString(given[i]), Program: prog})
	}
	return list
}

//export clLinkProgram
func clLinkProgram(context C.cl_context, count C.cl_uint, list *C.cdevice, options *C.cchar,
	inputCount C.cl_uint, inputs *C.cprogram, notify C.program_callback, userData unsafe.Pointer, code *C.cl_int,
) (handle C.cl_program) {
	set(code, call(context, func() error {
		c, b := contexts.get(context), buildParameters(count, list, options, notify, userData)
		p, err := api.LinkProgram(c, b, programs.list(inputCount, inputs))
		if p != nil {
			handle = programs.newHandle(p)
			if b.Notify != nil {
				b.Notify(p)
			}
		}
		return err
	}))
	return handle
}

//export clUnloadCompiler
func clUnloadCompiler() C.cl_int { return C.CL_SUCCESS }

//export clUnloadPlatformCompiler
func clUnloadPlatformCompiler(platform C.cl_platform_id) C.cl_int {
	return call(platform, func() error {
		api.UnloadPlatformCompiler(platforms.get(platform))
		return nil
	})
}

//export clGetProgramInfo
func clGetProgramInfo(prog C.cl_program, name C.cl_program_info, size C.size_t, value unsafe.Pointer,
	sizeRet *C.size_t,
) C.cl_int {
	to := answer{size, value, sizeRet}
	return query(prog, to, func() (any, error) {
		if name == cl.ProgramBinaries {
			return copyBinaries(programs.get(prog), to), nil
		}
		return api.GetProgramInfo(programs.get(prog), uint32(name))
	})
}

// copyBinaries writes through the application's array of pointers, if that is long enough. The answer
// to the query is that array, unchanged.
func copyBinaries(p *core.Program, to answer) []byte {
	size := len(p.Devices) * int(unsafe.Sizeof(uintptr(0)))
	if to.value == nil || to.size < C.size_t(size) {
		return make([]byte, size)
	}
	targets := unsafe.Slice((*unsafe.Pointer)(to.value), len(p.Devices))
	binaries, err := api.ProgramBinaries(p)
	must(err)
	for i, data := range binaries {
		copy(bytesAt(targets[i], len(data)), data)
	}
	return bytesAt(to.value, size)
}

//export clGetProgramBuildInfo
func clGetProgramBuildInfo(prog C.cl_program, device C.cl_device_id, name C.cl_program_build_info, size C.size_t,
	value unsafe.Pointer, sizeRet *C.size_t,
) C.cl_int {
	return query(prog, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetProgramBuildInfo(programs.get(prog), devices.get(device), uint32(name))
	})
}
