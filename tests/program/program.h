// Steps that the tests of programs share.
#pragma once

#include "support/test.h"

// A device with one compute unit has no sub-devices.
SETTING(TREFOIL_THREADS, "2")

#define PROGRAM_INFO(type, program, name)                                                                    \
    ({                                                                                                       \
        type value_;                                                                                         \
        size_t size_;                                                                                        \
        CHECK(clGetProgramInfo(program, name, sizeof value_, &value_, &size_));                              \
        EXPECT_EQ(size_, sizeof value_);                                                                     \
        value_;                                                                                              \
    })
#define BUILD_INFO(type, program, name)                                                                      \
    ({                                                                                                       \
        type value_;                                                                                         \
        CHECK(clGetProgramBuildInfo(program, device, name, sizeof value_, &value_, NULL));                   \
        value_;                                                                                              \
    })
#define STATUS(program) BUILD_INFO(cl_build_status, program, CL_PROGRAM_BUILD_STATUS)
#define BINARY_TYPE(program) BUILD_INFO(cl_program_binary_type, program, CL_PROGRAM_BINARY_TYPE)

struct binary {
    unsigned char *bytes;
    size_t size;
};

static inline cl_program from_source(const char *source) {
    return CREATE(clCreateProgramWithSource, context, 1, &source, NULL);
}

static inline cl_int build(cl_program program, const char *options) {
    return clBuildProgram(program, 0, NULL, options, NULL, NULL);
}

static inline cl_program compiled(const char *source) {
    cl_program program = from_source(source);
    CHECK(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

#define LINKED(options, ...)                                                                                 \
    ({                                                                                                       \
        cl_program inputs_[] = {__VA_ARGS__};                                                                \
        CREATE(clLinkProgram, context, 0, NULL, options, COUNT(inputs_), inputs_, NULL, NULL);               \
    })

static inline struct binary binary_of(cl_program program) {
    struct binary binary = {.size = PROGRAM_INFO(size_t, program, CL_PROGRAM_BINARY_SIZES)};
    binary.bytes = malloc(binary.size);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.bytes, &binary.bytes, NULL));
    return binary;
}

static inline cl_program from_binary(struct binary binary) {
    cl_int status = 1;
    cl_program program = CREATE(clCreateProgramWithBinary, context, 1, &device, &binary.size,
                                (const unsigned char **)&binary.bytes, &status);
    EXPECT_ERROR(CL_SUCCESS, status);
    return program;
}

// Runs the program's `kernel void get(global int *)` once, and returns what it wrote.
static inline int result_on(cl_command_queue on, cl_program program) {
    int result = 0;
    cl_kernel kernel = CREATE(clCreateKernel, program, "get");
    cl_mem buffer = CREATE(clCreateBuffer, PROGRAM_INFO(cl_context, program, CL_PROGRAM_CONTEXT), 0, 4, NULL);
    SET_ARGS(kernel, buffer);
    CHECK(clEnqueueTask(on, kernel, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    return result;
}

static inline int result_of(cl_program program) { return result_on(queue, program); }

// Returns a device that is not in the context.
static inline cl_device_id sub_device(void) {
    cl_device_id sub;
    CHECK(clCreateSubDevices(device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0},
                             1, &sub, NULL));
    return sub;
}
