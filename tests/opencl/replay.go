package opencl

/*
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

// With no properties, these calls are the same in every revision of cl_khr_command_buffer.
#define FIND(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

static cl_command_buffer_khr create(cl_platform_id platform, cl_command_queue queue, cl_int *error) {
    *error = CL_INVALID_OPERATION;
    return FIND(clCreateCommandBufferKHR) ? FIND(clCreateCommandBufferKHR)(1, &queue, NULL, error) : NULL;
}

static cl_int record(cl_platform_id platform, cl_command_buffer_khr buffer, cl_kernel kernel, cl_uint dimensions,
                     size_t *offset, size_t *global, size_t *local) {
    return FIND(clCommandNDRangeKernelKHR)(buffer, NULL, NULL, kernel, dimensions, offset, global, local, 0, NULL, NULL, NULL);
}

static cl_int finalize(cl_platform_id platform, cl_command_buffer_khr buffer, clEnqueueCommandBufferKHR_fn *enqueue) {
    *enqueue = FIND(clEnqueueCommandBufferKHR);
    return FIND(clFinalizeCommandBufferKHR)(buffer);
}

static cl_int replay(clEnqueueCommandBufferKHR_fn enqueue, cl_command_buffer_khr buffer) {
    return enqueue(0, NULL, buffer, 0, NULL, NULL);
}

static void release(cl_platform_id platform, cl_command_buffer_khr buffer) { FIND(clReleaseCommandBufferKHR)(buffer); }
*/
import "C"

// Record puts launches into a command buffer, and returns the function that enqueues that.
func (s *Session) Record(launches []Launch) (enqueue func() error, err error) {
	var code C.cl_int
	buffer := C.create(s.platform, s.queue, &code)
	if err := s.own("clCreateCommandBufferKHR", code, func() { C.release(s.platform, buffer) }); err != nil {
		return nil, err
	}
	for _, l := range launches {
		code = C.record(s.platform, buffer, l.handle, C.cl_uint(l.Dimensions), sizes(&l.Offset), sizes(&l.Global), sizes(&l.Local))
		if err := check("clCommandNDRangeKernelKHR", code); err != nil {
			return nil, err
		}
	}
	var call C.clEnqueueCommandBufferKHR_fn
	err = check("clFinalizeCommandBufferKHR", C.finalize(s.platform, buffer, &call))
	return func() error { return check("clEnqueueCommandBufferKHR", C.replay(call, buffer)) }, err
}
