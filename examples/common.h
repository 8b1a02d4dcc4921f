// What the C examples share: a check of each call, and the set-up.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(cl_int error, const char *what) {
    if (error == CL_SUCCESS)
        return;
    fprintf(stderr, "%s gave error %d; TREFOIL_LOG=error shows why\n", what, error);
    exit(1);
}

#define CHECK(call) check(call, #call)

struct session {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
};

// Opens the first device of the first platform.
static inline struct session open_session(void) {
    struct session s;
    cl_platform_id platform;
    cl_int error;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &s.device, NULL));
    s.context = clCreateContext(NULL, 1, &s.device, NULL, NULL, &error);
    check(error, "clCreateContext");
    s.queue = clCreateCommandQueueWithProperties(s.context, s.device, NULL, &error);
    check(error, "clCreateCommandQueueWithProperties");
    return s;
}

static inline void close_session(struct session s) {
    CHECK(clReleaseCommandQueue(s.queue));
    CHECK(clReleaseContext(s.context));
}

static inline cl_kernel build_kernel(struct session s, const char *source, const char *name,
                                     const char *options) {
    cl_int error;
    cl_program program = clCreateProgramWithSource(s.context, 1, &source, NULL, &error);
    check(error, "clCreateProgramWithSource");
    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, &error);
    check(error, "clCreateKernel");
    CHECK(clReleaseProgram(program));
    return kernel;
}

// Returns a buffer that holds a copy of data, unless that is null.
static inline cl_mem make_buffer(struct session s, size_t size, void *data) {
    cl_int error;
    cl_mem buffer = clCreateBuffer(s.context, data ? CL_MEM_COPY_HOST_PTR : 0, size, data, &error);
    check(error, "clCreateBuffer");
    return buffer;
}
