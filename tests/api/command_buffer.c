// cl_khr_command_buffer, with mutable dispatch.
#include "api/query.h"

#include <signal.h>

#define PROPERTIES(...) ((const cl_properties[]){__VA_ARGS__, 0})
#define NO_POINTS 0, NULL, NULL, NULL
#define STATE(b) QUERY(cl_uint, EXTENSION(clGetCommandBufferInfoKHR), b, CL_COMMAND_BUFFER_STATE_KHR)

typedef trefoil_mutable_dispatch_config_khr config;

static cl_command_buffer_khr new_buffer(cl_properties flags) {
    return CREATE(EXTENSION(clCreateCommandBufferKHR), 1, &queue,
                  PROPERTIES(CL_COMMAND_BUFFER_FLAGS_KHR, flags));
}

static cl_kernel adder(void) {
    return build_kernel("kernel void add(global int *a, int n) { a[get_global_id(0)] += n; }", "");
}

static cl_int record_launch(cl_command_buffer_khr b, const cl_properties *properties, cl_kernel k,
                            size_t global, cl_mutable_command_khr *command) {
    return EXTENSION(clCommandNDRangeKernelKHR)(b, NULL, properties, k, 1, NULL, &global, NULL, 0, NULL, NULL,
                                                command);
}

static cl_int finalize(cl_command_buffer_khr b) { return EXTENSION(clFinalizeCommandBufferKHR)(b); }

static cl_int replay(cl_command_buffer_khr b) {
    return EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, b, NO_EVENTS);
}

static cl_int update(cl_command_buffer_khr b, cl_uint count, const config *configs) {
    const cl_uint types[] = {CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR,
                             CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR};
    return EXTENSION(clUpdateMutableCommandsKHR)(b, count, types, (const void *[]){configs, configs + 1});
}

static void mark_destroyed(cl_mem m, void *flag) { *(volatile bool *)flag = true; }

TEST(a_replay_keeps_what_was_recorded_and_what_it_uses) {
    cl_command_buffer_khr b = new_buffer(0);
    cl_mem sums = make_buffer(12, NULL), scratch = buffer_with(0, 4);
    cl_kernel k = adder();
    cl_sync_point_khr filled;
    bool destroyed = false;
    CHECK(clSetMemObjectDestructorCallback(scratch, mark_destroyed, &destroyed));
    CHECK(EXTENSION(clCommandFillBufferKHR)(b, NULL, NULL, scratch, &(int){100}, 4, 0, 4, 0, NULL, &filled,
                                            NULL));
    CHECK(EXTENSION(clCommandCopyBufferKHR)(b, NULL, NULL, scratch, sums, 0, 4, 4, 1, &filled, NULL, NULL));
    CHECK(EXTENSION(clCommandBarrierWithWaitListKHR)(b, NULL, NULL, NO_POINTS));
    SET_ARGS(k, sums, 7);
    CHECK(record_launch(b, NULL, k, 2, NULL));
    SET_ARGS(k, sums, 1000);
    CHECK(clReleaseKernel(k));
    CHECK(clReleaseMemObject(scratch));
    CHECK(finalize(b));
    EXPECT_BUFFER(sums, ((int[]){0, 0, 0}));

    cl_event gate = CREATE(clCreateUserEvent, context), e;
    CHECK(replay(b));
    CHECK(EXTENSION(clEnqueueCommandBufferKHR)(1, &queue, b, 1, &gate, &e));
    CHECK(EXTENSION(clReleaseCommandBufferKHR)(b));
    EXPECT(!destroyed);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    expect_command(e, CL_COMMAND_COMMAND_BUFFER_KHR);
    EXPECT_BUFFER(sums, ((int[]){14, 107, 0}));
    EXPECT(destroyed);
}

// Brief launches of a replay share one check of the fault handler.
TEST(a_fault_in_a_late_brief_launch_fails_the_replay) {
    enum { LAUNCHES = 50, REPLAYS = 200 };
    cl_command_buffer_khr b = new_buffer(0);
    cl_mem count = BUFFER_OF(((cl_long[]){0}));
    cl_kernel k = build_kernel(SOURCE(kernel void f(volatile global long *n, long far, int last) {
                                   if (++*n > last)
                                       n[far] = 0;
                               }),
                               "");
    SET_ARGS(k, count, (cl_long)1 << 50, LAUNCHES * REPLAYS + LAUNCHES / 2);
    for (int i = 0; i < LAUNCHES; i++)
        CHECK(record_launch(b, NULL, k, 1, NULL));
    CHECK(finalize(b));
    for (int i = 0; i < REPLAYS; i++)
        CHECK(replay(b));
    EXPECT_BUFFER(count, ((cl_long[]){LAUNCHES * REPLAYS}));
    signal(SIGSEGV, SIG_DFL);
    CHECK(replay(b));
    EXPECT_ERROR(CL_OUT_OF_RESOURCES, clFinish(queue));
    EXPECT_BUFFER(count, ((cl_long[]){LAUNCHES * REPLAYS + LAUNCHES / 2 + 1}));
}

TEST(rectangles_images_and_shared_memory) {
    cl_command_buffer_khr b = new_buffer(0);
    cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
    cl_mem text = make_buffer(5, "abcd"), image = CREATE(clCreateImage2D, context, 0, &format, 2, 2, 0, NULL);
    const size_t *zero = SIZES(0, 0, 0), *right = SIZES(1, 0, 0), *one = SIZES(1, 1, 1),
                 *all = SIZES(2, 2, 1);
    char host[5] = "";
    CHECK(EXTENSION(clCommandCopyBufferToImageKHR)(b, NULL, NULL, text, image, 0, zero, all, NO_POINTS));
    CHECK(EXTENSION(clCommandCopyImageKHR)(b, NULL, NULL, image, image, zero, right, one, NO_POINTS));
    CHECK(EXTENSION(clCommandFillImageKHR)(b, NULL, NULL, image, (cl_uint[4]){'z'}, zero, one, NO_POINTS));
    CHECK(EXTENSION(clCommandCopyImageToBufferKHR)(b, NULL, NULL, image, text, zero, all, 0, NO_POINTS));
    CHECK(EXTENSION(clCommandCopyBufferRectKHR)(b, NULL, NULL, text, text, right, SIZES(1, 1, 0), one, 2, 0,
                                                2, 0, NO_POINTS));
    CHECK(EXTENSION(clCommandSVMMemFillKHR)(b, NULL, NULL, host, "x", 1, 4, NO_POINTS));
    CHECK(EXTENSION(clCommandSVMMemcpyKHR)(b, NULL, NULL, host + 1, "y", 1, NO_POINTS));
    CHECK(finalize(b));
    CHECK(replay(b));
    EXPECT_BUFFER(text, "zaca");
    EXPECT_STRING(host, "xyxx");
}

TEST(bad_creation_and_recording) {
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, EXTENSION(clCreateCommandBufferKHR), 2,
                        ((cl_command_queue[]){queue, queue}), NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, EXTENSION(clCreateCommandBufferKHR), 1, &queue,
                        PROPERTIES(CL_COMMAND_BUFFER_FLAGS_KHR, 64));
    cl_command_buffer_khr b = new_buffer(0);
    trefoil_clCommandBarrierWithWaitListKHR *barrier = EXTENSION(clCommandBarrierWithWaitListKHR);
    EXPECT_ERROR(CL_INVALID_COMMAND_BUFFER_KHR, barrier(NULL, NULL, NULL, NO_POINTS));
    EXPECT_ERROR(CL_INVALID_COMMAND_QUEUE, barrier(b, queue, NULL, NO_POINTS));
    EXPECT_ERROR(CL_INVALID_VALUE, barrier(b, NULL, PROPERTIES(1, 1), NO_POINTS));
    EXPECT_ERROR(CL_INVALID_VALUE, barrier(b, NULL, NULL, 0, NULL, NULL, &(cl_mutable_command_khr){0}));
    EXPECT_ERROR(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                 barrier(b, NULL, NULL, 1, &(cl_sync_point_khr){1}, NULL, NULL));
    EXPECT_ERROR(CL_INVALID_KERNEL_ARGS, record_launch(b, NULL, adder(), 1, NULL));
    EXPECT_ERROR(CL_INVALID_OPERATION, replay(b));
    CHECK(finalize(b));
    EXPECT_ERROR(CL_INVALID_OPERATION, finalize(b));
    EXPECT_ERROR(CL_INVALID_OPERATION, barrier(b, NULL, NULL, NO_POINTS));
    cl_command_queue foreign = CREATE(clCreateCommandQueue, other_context(), device, 0);
    EXPECT_ERROR(CL_INVALID_CONTEXT, EXTENSION(clEnqueueCommandBufferKHR)(1, &foreign, b, NO_EVENTS));
}

TEST(an_update_changes_only_later_replays) {
    cl_command_buffer_khr b =
        new_buffer(CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
    cl_mem sums = make_buffer(12, NULL);
    cl_kernel k = adder();
    cl_mutable_command_khr command;
    SET_ARGS(k, sums);
    CHECK(record_launch(b, NULL, k, 1, &command));
    CHECK(finalize(b));
    EXPECT_EQ(STATE(b), CL_COMMAND_BUFFER_STATE_FINALIZED_KHR);
    EXPECT_ERROR(CL_INVALID_OPERATION, replay(b));
    CHECK(update(b, 1, &(config){command, 1, .arg_list = &(cl_mutable_dispatch_arg_khr){1, 4, &(int){5}}}));
    EXPECT_EQ(STATE(b), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);

    cl_event gate = CREATE(clCreateUserEvent, context);
    CHECK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, b, 1, &gate, NULL));
    CHECK(update(
        b, 2,
        (config[]){{command, .global_work_offset = SIZES(1)}, {command, .global_work_size = SIZES(2)}}));
    CHECK(replay(b));
    CHECK(replay(b));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_BUFFER(sums, ((int[]){5, 10, 10}));
    EXPECT_EQ(QUERY(size_t, EXTENSION(clGetMutableCommandInfoKHR), command,
                    CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR),
              2);
    EXPECT_EQ(
        QUERY(cl_kernel, EXTENSION(clGetMutableCommandInfoKHR), command, CL_MUTABLE_DISPATCH_KERNEL_KHR), k);
    CHECK(EXTENSION(clReleaseCommandBufferKHR)(b));
    EXPECT_QUERY_ERROR(CL_INVALID_MUTABLE_COMMAND_KHR, EXTENSION(clGetMutableCommandInfoKHR), command,
                       CL_MUTABLE_DISPATCH_KERNEL_KHR);
}

TEST(a_failed_update_changes_nothing) {
    cl_command_buffer_khr b = new_buffer(CL_COMMAND_BUFFER_MUTABLE_KHR), fixed = new_buffer(0);
    cl_mem sums = make_buffer(8, NULL);
    cl_kernel k = adder();
    cl_mutable_command_khr command, foreign;
    SET_ARGS(k, sums, 1);
    CHECK(record_launch(
        b, PROPERTIES(CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR), k, 1,
        &command));
    CHECK(record_launch(fixed, NULL, k, 1, &foreign));
    config good = {command, .global_work_size = SIZES(2)};
    EXPECT_ERROR(CL_INVALID_OPERATION, update(b, 1, &good));
    CHECK(finalize(b));
    CHECK(finalize(fixed));
    EXPECT_ERROR(CL_INVALID_OPERATION, update(fixed, 1, &(config){foreign}));
    EXPECT_ERROR(CL_INVALID_MUTABLE_COMMAND_KHR, update(b, 2, (config[]){good, {foreign}}));
    EXPECT_ERROR(CL_INVALID_OPERATION, update(b, 2, (config[]){good, {command, .work_dim = 2}}));
    EXPECT_ERROR(CL_INVALID_OPERATION,
                 update(b, 2, (config[]){good, {command, .local_work_size = SIZES(1)}}));
    EXPECT_ERROR(CL_INVALID_VALUE, update(b, 2, (config[]){good, {command, .num_args = 1}}));
    CHECK(replay(b));
    EXPECT_BUFFER(sums, ((int[]){1, 0}));
}
