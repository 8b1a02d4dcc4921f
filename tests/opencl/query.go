package opencl

/*
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

static cl_int suggest(cl_platform_id platform, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      size_t *offset, size_t *global, size_t *local) {
    clGetKernelSuggestedLocalWorkSizeKHR_fn call =
        clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSuggestedLocalWorkSizeKHR");
    return call ? call(queue, kernel, dimensions, offset, global, local) : CL_INVALID_OPERATION;
}
*/
import "C"

import "unsafe"

// Query is a figure of a launch that both the host and the kernel can ask for. Zero is none.
type Query int

// The queries. They are about a work-group of the size that was enqueued, or else that the runtime suggests.
const (
	MaxSubGroupSize Query = iota + 1
	SubGroupCount
	LocalSizeX
	LocalSizeY
	LocalSizeZ
)

var subGroupInfo = map[Query]C.cl_kernel_sub_group_info{
	MaxSubGroupSize: C.CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
	SubGroupCount:   C.CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
}

// Ask gives the host's answer to a query. All of the kernel's arguments must be set.
func (s *Session) Ask(l Launch, q Query) (uint64, error) {
	local, err := s.localSize(l)
	if err != nil {
		return 0, err
	}
	if q >= LocalSizeX {
		return max(local[q-LocalSizeX], 1), nil
	}
	var answer C.size_t
	code := C.clGetKernelSubGroupInfo(l.handle, s.device, subGroupInfo[q], C.size_t(l.Dimensions)*C.sizeof_size_t,
		unsafe.Pointer(&local), C.sizeof_size_t, unsafe.Pointer(&answer), nil)
	return uint64(answer), check("clGetKernelSubGroupInfo", code)
}

func (s *Session) localSize(l Launch) (local [3]uint64, err error) {
	if sizes(&l.Local) != nil {
		return l.Local, nil
	}
	code := C.suggest(s.platform, s.queue, l.handle, C.cl_uint(l.Dimensions), sizes(&l.Offset), sizes(&l.Global),
		(*C.size_t)(&local[0]))
	return local, check("clGetKernelSuggestedLocalWorkSizeKHR", code)
}
