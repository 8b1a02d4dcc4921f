// Programs from source: creating, building and querying them.
#include "program/program.h"

#include <pthread.h>

static const char *source = SOURCE(kernel void get(global int *out) { *out = VALUE; } kernel void other(){});

static const char *info_string(cl_program program, cl_program_info name) {
    static char text[256];
    CHECK(clGetProgramInfo(program, name, sizeof text, text, NULL));
    return text;
}

TEST(creation_errors) {
    const char *with_null[] = {source, NULL};
    EXPECT_CREATE_ERROR(CL_INVALID_CONTEXT, clCreateProgramWithSource, (cl_context)queue, 1, &source, NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateProgramWithSource, context, 0, &source, NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateProgramWithSource, context, 1, NULL, NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateProgramWithSource, context, 2, with_null, NULL);
}

TEST(there_are_no_built_in_kernels_and_no_release_callbacks) {
    cl_device_id stranger = sub_device();
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateProgramWithBuiltInKernels, context, 1, &device, "any");
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateProgramWithBuiltInKernels, context, 0, NULL, "any");
    EXPECT_CREATE_ERROR(CL_INVALID_DEVICE, clCreateProgramWithBuiltInKernels, context, 1, &stranger, "any");
    EXPECT_ERROR(CL_INVALID_OPERATION, clSetProgramReleaseCallback(from_source(source), (void *)abort, NULL));
}

TEST(strings_are_joined_without_their_nulls) {
    const char *strings[] = {"abXX", "cd", "", "e\0f"};
    cl_program program = CREATE(clCreateProgramWithSource, context, 4, strings, (size_t[]){2, 0, 0, 4});
    EXPECT_STRING(info_string(program, CL_PROGRAM_SOURCE), "abcdef");
}

TEST(queries_before_a_build) {
    cl_program program = from_source(source);
    size_t size;
    EXPECT_EQ(PROGRAM_INFO(cl_context, program, CL_PROGRAM_CONTEXT), context);
    EXPECT_EQ(PROGRAM_INFO(cl_uint, program, CL_PROGRAM_NUM_DEVICES), 1);
    EXPECT_EQ(PROGRAM_INFO(cl_device_id, program, CL_PROGRAM_DEVICES), device);
    EXPECT_EQ(PROGRAM_INFO(size_t, program, CL_PROGRAM_BINARY_SIZES), 0);
    EXPECT_EQ(STATUS(program), CL_BUILD_NONE);
    EXPECT_EQ(BINARY_TYPE(program), CL_PROGRAM_BINARY_TYPE_NONE);
    EXPECT_STRING(build_log(program), "");
    EXPECT(clGetProgramInfo(program, CL_PROGRAM_IL, 0, NULL, &size) == CL_SUCCESS && size == 0);
    EXPECT_ERROR(CL_INVALID_PROGRAM_EXECUTABLE,
                 clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, 0, NULL, &size));
    EXPECT_CREATE_ERROR(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "get");
}

TEST(queries_after_a_build) {
    cl_program program = build_program(source, "-DVALUE=1");
    char options[16];
    EXPECT_EQ(STATUS(program), CL_BUILD_SUCCESS);
    EXPECT_EQ(BINARY_TYPE(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    EXPECT_EQ(PROGRAM_INFO(size_t, program, CL_PROGRAM_NUM_KERNELS), 2);
    EXPECT_EQ(PROGRAM_INFO(cl_bool, program, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT), CL_FALSE);
    EXPECT_STRING(info_string(program, CL_PROGRAM_KERNEL_NAMES), "get;other");
    EXPECT_STRING(build_log(program), "");
    CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL));
    EXPECT_STRING(options, "-DVALUE=1");
}

TEST(query_errors) {
    cl_program program = from_source(source);
    char byte;
    EXPECT_ERROR(CL_INVALID_PROGRAM, clGetProgramInfo((cl_program)queue, CL_PROGRAM_SOURCE, 0, NULL, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, clGetProgramInfo(program, CL_PROGRAM_BUILD_LOG, 0, NULL, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, clGetProgramInfo(program, CL_PROGRAM_SOURCE, 1, &byte, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, clGetProgramInfo(program, CL_PROGRAM_BINARIES, 1, &byte, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, clGetProgramBuildInfo(program, device, CL_PROGRAM_SOURCE, 0, NULL, NULL));
    EXPECT_ERROR(CL_INVALID_DEVICE,
                 clGetProgramBuildInfo(program, sub_device(), CL_PROGRAM_BUILD_LOG, 0, NULL, NULL));
}

TEST(build_errors) {
    cl_program program = from_source(source);
    cl_device_id stranger = sub_device();
    EXPECT_ERROR(CL_INVALID_PROGRAM, build((cl_program)queue, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, clBuildProgram(program, 1, NULL, NULL, NULL, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, clBuildProgram(program, 0, &device, NULL, NULL, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, clBuildProgram(program, 0, NULL, NULL, NULL, &program));
    EXPECT_ERROR(CL_INVALID_DEVICE, clBuildProgram(program, 1, &stranger, NULL, NULL, NULL));
    EXPECT_EQ(STATUS(program), CL_BUILD_NONE);
    EXPECT_ERROR(CL_INVALID_BUILD_OPTIONS, build(program, "-no-such-option"));
    EXPECT_CONTAINS(build_log(program), "-no-such-option");
    EXPECT_ERROR(CL_BUILD_PROGRAM_FAILURE, build(program, NULL));
    EXPECT_CONTAINS(build_log(program), "VALUE");
    EXPECT_EQ(STATUS(program), CL_BUILD_ERROR);
}

TEST(a_rebuild_replaces_the_code_unless_a_kernel_is_attached) {
    cl_program program = build_program(source, "-DVALUE=1");
    EXPECT_EQ(result_of(program), 1);
    cl_kernel kernel = CREATE(clCreateKernel, program, "other");
    EXPECT_ERROR(CL_INVALID_OPERATION, build(program, "-DVALUE=2"));
    CHECK(clReleaseKernel(kernel));
    CHECK(build(program, "-DVALUE=2"));
    EXPECT_EQ(result_of(program), 2);
    EXPECT_ERROR(CL_BUILD_PROGRAM_FAILURE, build(program, NULL));
    EXPECT_CREATE_ERROR(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "get");
}

static void note_status(cl_program program, void *status) { *(cl_build_status *)status = STATUS(program); }

TEST(the_callback_sees_the_outcome) {
    cl_build_status status = CL_BUILD_NONE;
    CHECK(clBuildProgram(from_source(source), 0, NULL, "-DVALUE=1", note_status, &status));
    EXPECT_EQ(status, CL_BUILD_SUCCESS);
    clBuildProgram(from_source(source), 0, NULL, NULL, note_status, &status);
    EXPECT_EQ(status, CL_BUILD_ERROR);
}

TEST(a_kernel_keeps_its_program_alive) {
    cl_program program = build_program(source, "-DVALUE=1");
    CHECK(clRetainProgram(program));
    EXPECT_EQ(PROGRAM_INFO(cl_uint, program, CL_PROGRAM_REFERENCE_COUNT), 2);
    cl_kernel kernel = CREATE(clCreateKernel, program, "other");
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseProgram(program));
    run_1d(kernel, 1, 0);
    CHECK(clReleaseKernel(kernel));
    EXPECT_ERROR(CL_INVALID_PROGRAM, clRetainProgram(program));
}

static void *build_and_run(void *value) {
    char options[32];
    sprintf(options, "-DVALUE=%ld", (long)value);
    EXPECT_EQ(result_of(build_program(source, options)), value);
    return NULL;
}

TEST(threads_build_at_once) {
    pthread_t threads[8];
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, build_and_run, (void *)(10 + i));
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}

TEST(each_device_has_its_own_build_or_its_parents) {
    cl_device_id sub = sub_device();
    cl_context both = CREATE(clCreateContext, NULL, 2, (cl_device_id[]){device, sub}, NULL, NULL);
    cl_command_queue on_root = CREATE(clCreateCommandQueue, both, device, 0);
    cl_command_queue on_sub = CREATE(clCreateCommandQueue, both, sub, 0);
    cl_program program = CREATE(clCreateProgramWithSource, both, 1, &source, NULL);
    CHECK(clBuildProgram(program, 1, &device, "-DVALUE=1", NULL, NULL));
    EXPECT_EQ(result_on(on_sub, program), 1);
    CHECK(clBuildProgram(program, 1, &sub, "-DVALUE=2", NULL, NULL));
    EXPECT_EQ(result_on(on_root, program), 1);
    EXPECT_EQ(result_on(on_sub, program), 2);
}
