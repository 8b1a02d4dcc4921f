// The ranges that a launch takes and refuses, and native kernels.
#include "api/query.h"

#include <CL/cl_icd.h>

// The last work-item writes its ids and its group's size.
#define BODY                                                                                                 \
    SOURCE(kernel void f(global ulong *out, local int *scratch) {                                            \
        for (int d = 0; d < 3; d++)                                                                          \
            if (get_global_id(d) - get_global_offset(d) != get_global_size(d) - 1)                           \
                return;                                                                                      \
        for (int d = 0; d < 3; d++)                                                                          \
            out[d] = get_global_id(d), out[3 + d] = get_local_size(d);                                       \
    })

static cl_mem out;

static cl_kernel ready(const char *source, const char *options) {
    cl_kernel k = build_kernel(source, options);
    out = make_buffer(6 * sizeof(cl_ulong), NULL);
    SET_ARGS(k, out, LOCAL(4));
    return k;
}

static cl_int launch(cl_kernel k, cl_uint dims, const size_t *offset, const size_t *global,
                     const size_t *local) {
    return clEnqueueNDRangeKernel(queue, k, dims, offset, global, local, NO_EVENTS);
}

TEST(offsets_and_dimensions) {
    cl_kernel k = ready(BODY, "");
    CHECK(launch(k, 3, SIZES(1, 1ul << 40, SIZE_MAX - 4), SIZES(6, 3, 4), SIZES(3, 1, 2)));
    EXPECT_BUFFER(out, SIZES(6, (1ul << 40) + 2, SIZE_MAX - 1, 3, 1, 2));
    cl_event e;
    CHECK(clEnqueueTask(queue, k, 0, NULL, &e));
    expect_command(e, CL_COMMAND_TASK);
    EXPECT_BUFFER(out, SIZES(0, 0, 0, 1, 1, 1));
}

TEST(a_local_argument_may_be_empty) {
    cl_kernel k = ready(BODY, "");
    SET_ARGS(k, out, LOCAL(0));
    CHECK(launch(k, 1, NULL, SIZES(4), SIZES(2)));
    EXPECT_BUFFER(out, SIZES(3, 0, 0, 2, 1, 1));
}

TEST(an_empty_range_runs_nothing) {
    cl_kernel k = ready(BODY, "");
    cl_event e;
    CHECK(launch(k, 1, NULL, NULL, NULL));
    CHECK(launch(k, 3, NULL, SIZES(SIZE_MAX, SIZE_MAX, 0), NULL));
    CHECK(clEnqueueNDRangeKernel(queue, k, 2, NULL, SIZES(4, 0), SIZES(2, 2), 0, NULL, &e));
    expect_command(e, CL_COMMAND_NDRANGE_KERNEL);
    EXPECT_BUFFER(out, SIZES(0, 0, 0, 0, 0, 0));
}

TEST(bad_ranges) {
    cl_kernel k = ready(BODY, "");
    size_t max = QUERY(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    EXPECT_ERROR(CL_INVALID_WORK_DIMENSION, launch(k, 0, NULL, SIZES(1), NULL));
    EXPECT_ERROR(CL_INVALID_WORK_DIMENSION, launch(k, UINT32_MAX, NULL, SIZES(1), NULL));
    EXPECT_ERROR(CL_INVALID_GLOBAL_OFFSET, launch(k, 1, SIZES(SIZE_MAX - 3), SIZES(4), NULL));
    EXPECT_ERROR(CL_INVALID_GLOBAL_WORK_SIZE, launch(k, 2, NULL, SIZES(1ul << 32, 1ul << 32), NULL));
    EXPECT_ERROR(CL_INVALID_WORK_ITEM_SIZE, launch(k, 1, NULL, SIZES(max + 1), SIZES(max + 1)));
    EXPECT_ERROR(CL_INVALID_WORK_GROUP_SIZE, launch(k, 2, NULL, SIZES(max, 2), SIZES(max, 2)));
    EXPECT_ERROR(CL_INVALID_WORK_GROUP_SIZE, launch(k, 2, NULL, SIZES(4, 4), SIZES(4, 0)));
    CHECK(launch(k, 1, NULL, SIZES(max), SIZES(max)));
    EXPECT_BUFFER(out, SIZES(max - 1, 0, 0, max, 1, 1));
}

TEST(non_uniform_groups_need_the_programs_consent) {
    const char *refusing[] = {"", "-cl-std=CL3.0 -cl-uniform-work-group-size"};
    for (size_t i = 0; i < COUNT(refusing); i++)
        EXPECT_ERROR(CL_INVALID_WORK_GROUP_SIZE,
                     launch(ready(BODY, refusing[i]), 2, NULL, SIZES(4, 7), SIZES(4, 4)));
    CHECK(launch(ready(BODY, "-cl-std=CL3.0"), 2, NULL, SIZES(4, 7), SIZES(4, 4)));
    EXPECT_BUFFER(out, SIZES(3, 6, 0, 4, 3, 1));
}

TEST(a_required_size_is_the_default_and_the_only_one) {
    cl_kernel k = ready("__attribute__((reqd_work_group_size(2, 3, 1)))" BODY, "");
    CHECK(launch(k, 2, NULL, SIZES(4, 6), NULL));
    EXPECT_BUFFER(out, SIZES(3, 5, 0, 2, 3, 1));
    EXPECT_ERROR(CL_INVALID_WORK_GROUP_SIZE, launch(k, 2, NULL, SIZES(4, 6), SIZES(2, 2)));
    EXPECT_ERROR(CL_INVALID_WORK_GROUP_SIZE, launch(k, 2, NULL, SIZES(4, 7), NULL));
    EXPECT_ERROR(CL_INVALID_WORK_GROUP_SIZE, launch(k, 1, NULL, SIZES(4), NULL));
    EXPECT_ERROR(CL_INVALID_WORK_GROUP_SIZE, clEnqueueTask(queue, k, NO_EVENTS));
}

TEST(bad_kernels) {
    cl_kernel k = ready(BODY, "");
    cl_ulong limit = QUERY(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
    EXPECT_ERROR(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, build_kernel(BODY, ""), NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_CONTEXT,
                 clEnqueueTask(CREATE(clCreateCommandQueue, other_context(), device, 0), k, NO_EVENTS));
    SET_ARGS(k, out, LOCAL(limit + 1));
    EXPECT_ERROR(CL_OUT_OF_RESOURCES, clEnqueueTask(queue, k, NO_EVENTS));
    SET_ARGS(k, out, LOCAL(limit));
    CHECK(clEnqueueTask(queue, k, NO_EVENTS));
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(out));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clEnqueueTask(queue, k, NO_EVENTS));
}

TEST(the_suggested_size_is_the_one_that_a_launch_takes) {
    enum { SLOT = offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *) + 1 };
    trefoil_clGetKernelSuggestedLocalWorkSize *suggest = (*(void ***)queue)[SLOT];
    EXPECT_EQ(suggest,
              clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSuggestedLocalWorkSizeKHR"));
    cl_kernel k = ready(BODY, "");
    size_t local[3] = {0, 0, 1};
    CHECK(suggest(queue, k, 2, NULL, SIZES(3000, 35), local));
    CHECK(launch(k, 2, NULL, SIZES(3000, 35), NULL));
    EXPECT_BUFFER(out, SIZES(2999, 34, 0, local[0], local[1], local[2]));
    EXPECT_ERROR(CL_INVALID_GLOBAL_WORK_SIZE, suggest(queue, k, 2, NULL, SIZES(8, 0), local));
    EXPECT_ERROR(CL_INVALID_WORK_DIMENSION, suggest(queue, k, 4, NULL, SIZES(8), local));
    EXPECT_ERROR(CL_INVALID_VALUE, suggest(queue, k, 1, NULL, SIZES(8), NULL));
}

struct native_args {
    int value;
    void *to, *nothing;
};

static void store_value(void *block) {
    struct native_args *args = block;
    *(int *)args->to = args->nothing ? -1 : args->value;
}

TEST(native_kernels) {
    cl_mem parent = make_buffer(132, NULL), mems[] = {sub_buffer(parent, 0, 128, 4), NULL};
    struct native_args args = {5, mems[0], &args};
    const void *places[] = {&args.to, &args.nothing};
    cl_event gate = CREATE(clCreateUserEvent, context), e;
    CHECK(clEnqueueNativeKernel(queue, store_value, &args, sizeof args, 2, mems, places, 1, &gate, &e));
    args.value = 6;
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    expect_command(e, CL_COMMAND_NATIVE_KERNEL);
    EXPECT_BUFFER(mems[0], (int[]){5});

    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueNativeKernel(queue, NULL, NULL, 0, 0, NULL, NULL, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE,
                 clEnqueueNativeKernel(queue, store_value, NULL, 8, 0, NULL, NULL, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE,
                 clEnqueueNativeKernel(queue, store_value, &args, 0, 0, NULL, NULL, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE,
                 clEnqueueNativeKernel(queue, store_value, &args, 24, 1, mems, NULL, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE,
                 clEnqueueNativeKernel(queue, store_value, &args, 23, 2, mems, places, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clEnqueueNativeKernel(queue, store_value, &args, 24, 1,
                                                              (cl_mem *)&queue, places, NO_EVENTS));
}
