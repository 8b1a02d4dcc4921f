// Creating and querying kernels, and setting their arguments.
#include "api/query.h"

static const char *source = SOURCE(
    typedef struct {
        char c;
        long l;
    } pair;
    kernel void all(global long *restrict out, constant int *in, local volatile int *scratch, char c, int3 v,
                    pair p) {
        *scratch = in ? *in : -1;
        out[0] = *scratch, out[1] = c, out[2] = v.z, out[3] = p.c, out[4] = p.l;
    } __attribute__((reqd_work_group_size(4, 2, 1))) kernel void sized(global int *out) {
        local int shared[100];
        shared[*out] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = shared[1];
    } kernel void sample(read_only image2d_t image, sampler_t sampler){});

struct pair {
    cl_char c;
    cl_long l;
};

static cl_program program(void) {
    static cl_program built;
    return built ? built : (built = build_program(source, "-cl-kernel-arg-info"));
}

static cl_kernel kernel(const char *name) { return CREATE(clCreateKernel, program(), name); }

TEST(creation) {
    cl_program unbuilt = CREATE(clCreateProgramWithSource, context, 1, &source, NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, unbuilt, "all");
    EXPECT_CREATE_ERROR(CL_INVALID_KERNEL_NAME, clCreateKernel, program(), "al");
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateKernel, program(), NULL);
    cl_kernel kernels[3];
    cl_uint count;
    EXPECT_ERROR(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernelsInProgram(unbuilt, 0, NULL, &count));
    EXPECT_ERROR(CL_INVALID_VALUE, clCreateKernelsInProgram(program(), 2, kernels, NULL));
    CHECK(clCreateKernelsInProgram(program(), 0, NULL, &count));
    EXPECT_EQ(count, 3);
    CHECK(clCreateKernelsInProgram(program(), 3, kernels, NULL));
    EXPECT_STRING(QUERY_TEXT(clGetKernelInfo, kernels[1], CL_KERNEL_FUNCTION_NAME), "sized");
    EXPECT_STRING(QUERY_TEXT(clGetKernelInfo, kernels[1], CL_KERNEL_ATTRIBUTES),
                  "reqd_work_group_size(4,2,1)");
    EXPECT_EQ(QUERY(cl_uint, clGetKernelInfo, kernels[0], CL_KERNEL_NUM_ARGS), 6);
    EXPECT_EQ(QUERY(cl_program, clGetKernelInfo, kernels[0], CL_KERNEL_PROGRAM), program());
    EXPECT_EQ(QUERY(cl_context, clGetKernelInfo, kernels[0], CL_KERNEL_CONTEXT), context);
    EXPECT_QUERY_ERROR(CL_INVALID_VALUE, clGetKernelInfo, kernels[0], 0);
}

TEST(arguments_are_captured_by_a_launch_and_by_a_clone) {
    cl_kernel k = kernel("all");
    cl_mem first = make_buffer(40, NULL), second = make_buffer(40, NULL);
    cl_event gate = CREATE(clCreateUserEvent, context);
    SET_ARGS(k, first, BUFFER_OF((int[]){9}), LOCAL(4), (cl_char)-2, ((cl_int3){{1, 2, 3}}),
             ((struct pair){4, 1l << 40}));
    CHECK(clEnqueueTask(queue, k, 1, &gate, NULL));
    cl_kernel clone = CREATE(clCloneKernel, k);
    SET_ARGS(clone, second);
    CHECK(clSetKernelArg(clone, 1, sizeof(cl_mem), NULL));
    CHECK(clSetKernelArg(k, 3, 1, "x"));
    CHECK(clEnqueueTask(queue, clone, NO_EVENTS));
    CHECK(clReleaseKernel(k));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_BUFFER(first, ((cl_long[]){9, -2, 3, 4, 1l << 40}));
    EXPECT_BUFFER(second, ((cl_long[]){-1, -2, 3, 4, 1l << 40}));
}

TEST(bad_arguments) {
    cl_kernel k = kernel("all");
    cl_mem m = buffer_with(0, 4), foreign = CREATE(clCreateBuffer, other_context(), 0, 4, NULL);
    EXPECT_ERROR(CL_INVALID_ARG_INDEX, clSetKernelArg(k, 6, sizeof m, &m));
    EXPECT_ERROR(CL_INVALID_ARG_SIZE, clSetKernelArg(k, 0, 4, &m));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clSetKernelArg(k, 0, sizeof queue, &queue));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clSetKernelArg(k, 0, 8, &(cl_long){12345}));
    EXPECT_ERROR(CL_INVALID_CONTEXT, clSetKernelArg(k, 0, sizeof foreign, &foreign));
    EXPECT_ERROR(CL_INVALID_ARG_VALUE, clSetKernelArg(k, 2, sizeof m, &m));
    EXPECT_ERROR(CL_INVALID_ARG_VALUE, clSetKernelArg(k, 3, 1, NULL));
    EXPECT_ERROR(CL_INVALID_ARG_SIZE, clSetKernelArg(k, 4, 12, &(cl_int3){0}));
    EXPECT_ERROR(CL_INVALID_ARG_SIZE, clSetKernelArg(k, 5, SIZE_MAX, &m));
}

TEST(bad_image_and_sampler_arguments) {
    cl_kernel k = kernel("sample");
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_mem flat = CREATE(clCreateImage2D, context, CL_MEM_WRITE_ONLY, &format, 2, 2, 0, NULL);
    cl_mem deep = CREATE(clCreateImage3D, context, 0, &format, 2, 2, 2, 0, 0, NULL);
    EXPECT_ERROR(CL_INVALID_ARG_VALUE, clSetKernelArg(k, 0, sizeof flat, &flat));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clSetKernelArg(k, 0, sizeof deep, &deep));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clSetKernelArg(k, 0, sizeof deep, NULL));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel("all"), 0, sizeof deep, &deep));
    EXPECT_ERROR(CL_INVALID_SAMPLER, clSetKernelArg(k, 1, sizeof deep, &deep));
    EXPECT_ERROR(CL_INVALID_ARG_SIZE, clSetKernelArg(k, 1, 4, &deep));
}

TEST(argument_queries) {
    cl_kernel k = kernel("all");
    EXPECT_STRING(QUERY_TEXT(clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_NAME), "out");
    EXPECT_STRING(QUERY_TEXT(clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_TYPE_NAME), "long*");
    EXPECT_EQ(QUERY(cl_ulong, clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
              CL_KERNEL_ARG_TYPE_RESTRICT);
    EXPECT_EQ(QUERY(cl_ulong, clGetKernelArgInfo, k, 1, CL_KERNEL_ARG_TYPE_QUALIFIER),
              CL_KERNEL_ARG_TYPE_CONST);
    EXPECT_EQ(QUERY(cl_uint, clGetKernelArgInfo, k, 2, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
              CL_KERNEL_ARG_ADDRESS_LOCAL);
    EXPECT_EQ(QUERY(cl_uint, clGetKernelArgInfo, kernel("sample"), 0, CL_KERNEL_ARG_ACCESS_QUALIFIER),
              CL_KERNEL_ARG_ACCESS_READ_ONLY);
    EXPECT_QUERY_ERROR(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, clGetKernelArgInfo,
                       build_kernel("kernel void f(int n) {}", ""), 0, CL_KERNEL_ARG_NAME);
    EXPECT_QUERY_ERROR(CL_INVALID_ARG_INDEX, clGetKernelArgInfo, k, 6, CL_KERNEL_ARG_NAME);
    EXPECT_QUERY_ERROR(CL_INVALID_VALUE, clGetKernelArgInfo, k, 0, 0);
}

TEST(work_group_queries) {
    cl_kernel all = kernel("all"), sized = kernel("sized");
    size_t required[3];
    CHECK(clGetKernelWorkGroupInfo(sized, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required,
                                   NULL));
    EXPECT_ARRAY(required, SIZES(4, 2, 1), 3);
    EXPECT_EQ(QUERY(size_t, clGetKernelWorkGroupInfo, sized, device, CL_KERNEL_WORK_GROUP_SIZE), 8);
    EXPECT_EQ(QUERY(cl_ulong, clGetKernelWorkGroupInfo, sized, device, CL_KERNEL_LOCAL_MEM_SIZE), 400);
    CHECK(clSetKernelArg(all, 2, 1000, NULL));
    EXPECT_EQ(QUERY(cl_ulong, clGetKernelWorkGroupInfo, all, device, CL_KERNEL_LOCAL_MEM_SIZE), 1000);
    EXPECT_QUERY_ERROR(CL_INVALID_VALUE, clGetKernelWorkGroupInfo, all, device, CL_KERNEL_GLOBAL_WORK_SIZE);
    EXPECT_QUERY_ERROR(CL_INVALID_DEVICE, clGetKernelWorkGroupInfo, all, (cl_device_id)queue,
                       CL_KERNEL_WORK_GROUP_SIZE);
}

TEST(sub_group_queries) {
    cl_kernel k = kernel("all");
    size_t size = QUERY(size_t, clGetKernelSubGroupInfo, k, NULL, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 8,
                        SIZES(64));
    EXPECT_EQ(QUERY(size_t, clGetKernelSubGroupInfo, k, NULL, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 16,
                    SIZES(size + 1, 2)),
              3);
    size_t local[2];
    CHECK(clGetKernelSubGroupInfo(k, NULL, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 8, SIZES(3), 16, local,
                                  NULL));
    EXPECT_ARRAY(local, SIZES(3 * size, 1), 2);
    CHECK(clGetKernelSubGroupInfo(k, NULL, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 8, SIZES(SIZE_MAX), 16,
                                  local, NULL));
    EXPECT_ARRAY(local, SIZES(0, 0), 2);
    EXPECT_QUERY_ERROR(CL_INVALID_VALUE, clGetKernelSubGroupInfo, k, NULL,
                       CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 8, NULL);
    EXPECT_QUERY_ERROR(CL_INVALID_VALUE, clGetKernelSubGroupInfo, k, NULL,
                       CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 4, local);
}
