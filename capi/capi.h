// The C types of the entry points. With these names for const types, cgo's declaration of each
// exported function must agree with that in CL/cl.h, and the C compiler checks that it does.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>
// The system may declare the command-buffer calls at an earlier revision.
#define CL_NO_PROTOTYPES
#include "../include/CL/cl_trefoil.h"

#define DECLARE(name) trefoil_##name name
DECLARE(clGetKernelSuggestedLocalWorkSize);
DECLARE(clCreateCommandBufferKHR);
DECLARE(clRetainCommandBufferKHR);
DECLARE(clReleaseCommandBufferKHR);
DECLARE(clFinalizeCommandBufferKHR);
DECLARE(clEnqueueCommandBufferKHR);
DECLARE(clGetCommandBufferInfoKHR);
DECLARE(clUpdateMutableCommandsKHR);
DECLARE(clGetMutableCommandInfoKHR);
DECLARE(clCommandBarrierWithWaitListKHR);
DECLARE(clCommandCopyBufferKHR);
DECLARE(clCommandCopyBufferRectKHR);
DECLARE(clCommandCopyBufferToImageKHR);
DECLARE(clCommandCopyImageKHR);
DECLARE(clCommandCopyImageToBufferKHR);
DECLARE(clCommandFillBufferKHR);
DECLARE(clCommandFillImageKHR);
DECLARE(clCommandSVMMemcpyKHR);
DECLARE(clCommandSVMMemFillKHR);
DECLARE(clCommandNDRangeKernelKHR);

typedef const void cvoid;
typedef const char cchar;
typedef const unsigned char cuchar;
typedef const cl_uint cuint;
typedef const cl_command_queue cqueue;
typedef const size_t csize_t;
typedef const cl_device_id cdevice;
typedef const cl_event cevent;
typedef const cl_mem cmem;
typedef const cl_program cprogram;
typedef const cl_properties cproperties;
typedef const intptr_t cintptr_t;
typedef const cl_image_format cimage_format;
typedef const cl_image_desc cimage_desc;

typedef void (*context_notify)(const char *, const void *, size_t, void *);
typedef void (*context_callback)(cl_context, void *);
typedef void (*mem_callback)(cl_mem, void *);
typedef void (*program_callback)(cl_program, void *);
typedef void (*event_callback)(cl_event, cl_int, void *);
typedef void (*svm_free_callback)(cl_command_queue, cl_uint, void **, void *);
typedef void (*native_kernel)(void *);

// Go cannot call a function pointer.

static inline void call_context_notify(context_notify f, const char *reason, uintptr_t data) {
    f(reason, NULL, 0, (void *)data);
}

// Serves for contexts, memory objects and programs, whose callbacks differ only in the handle's type.
static inline void call_object_callback(void (*f)(), uintptr_t handle, uintptr_t data) {
    ((void (*)(void *, void *))f)((void *)handle, (void *)data);
}

static inline void call_event_callback(event_callback f, cl_event event, cl_int status, uintptr_t data) {
    f(event, status, (void *)data);
}

static inline void call_svm_free_callback(svm_free_callback f, cl_command_queue queue, cl_uint count,
                                          void **pointers, uintptr_t data) {
    f(queue, count, pointers, (void *)data);
}

static inline void call_native_kernel(native_kernel f, void *args) { f(args); }
