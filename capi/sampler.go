package main

// #include "capi.h"
import "C"

import (
	"unsafe"

	"trefoil/api"
	"trefoil/core"
)

//export clCreateSampler
func clCreateSampler(context C.cl_context, normalized C.cl_bool, addressing C.cl_addressing_mode,
	filter C.cl_filter_mode, code *C.cl_int,
) C.cl_sampler {
	return create(&samplers, context, code, func() (*core.Sampler, error) {
		return api.CreateSampler(contexts.get(context), uint64(normalized), uint64(addressing), uint64(filter))
	})
}

//export clCreateSamplerWithProperties
func clCreateSamplerWithProperties(context C.cl_context, properties *C.cproperties, code *C.cl_int) C.cl_sampler {
	return create(&samplers, context, code, func() (*core.Sampler, error) {
		return api.CreateSamplerWithProperties(contexts.get(context), propertyList[uint64](properties))
	})
}

//export clRetainSampler
func clRetainSampler(sampler C.cl_sampler) C.cl_int { return samplers.retain(sampler) }

//export clReleaseSampler
func clReleaseSampler(sampler C.cl_sampler) C.cl_int { return samplers.release(sampler) }

//export clGetSamplerInfo
func clGetSamplerInfo(sampler C.cl_sampler, name C.cl_sampler_info, size C.size_t, value unsafe.Pointer,
	sizeRet *C.size_t,
) C.cl_int {
	return query(sampler, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetSamplerInfo(samplers.get(sampler), uint32(name))
	})
}
