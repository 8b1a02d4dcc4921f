// The order of commands, callbacks, failures and profiling.
#include "runtime.h"

SETTING(TREFOIL_THREADS, "3")

static cl_event user_event(void) { return CREATE(clCreateUserEvent, context); }

// Neither of two calls can return before the other has begun.
static void meet(void *argument) {
    count_call(argument);
    EVENTUALLY(**(atomic_int **)argument >= 2);
}

TEST(out_of_order_commands_overlap) {
    cl_command_queue q = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    atomic_int arrived = 0;
    enqueue_call(q, meet, &arrived, NULL);
    enqueue_call(q, meet, &arrived, NULL);
    CHECK(clFinish(q));
}

TEST(commands_of_two_queues_overlap) {
    cl_command_queue other = queue_with(0);
    atomic_int arrived = 0;
    cl_event both[] = {enqueue_call(queue, meet, &arrived, NULL), enqueue_call(other, meet, &arrived, NULL)};
    CHECK(clWaitForEvents(2, both));
}

TEST(a_blocked_command_holds_up_only_an_in_order_queue) {
    cl_command_queue loose = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = user_event();
    atomic_int blocked = 0, free = 0;
    enqueue_call(queue, count_call, &blocked, gate);
    enqueue_call(queue, count_call, &blocked, NULL);
    enqueue_call(loose, count_call, &blocked, gate);
    cl_event passing = enqueue_call(loose, count_call, &free, NULL);
    CHECK(clFlush(queue));
    CHECK(clWaitForEvents(1, &passing));
    EXPECT(free == 1 && blocked == 0);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    EVENTUALLY(blocked == 3);
}

TEST(a_barrier_holds_up_later_commands_and_a_marker_does_not) {
    cl_command_queue q = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = user_event(), marker;
    atomic_int before = 0, between = 0, after = 0;
    enqueue_call(q, count_call, &before, gate);
    CHECK(clEnqueueMarkerWithWaitList(q, 0, NULL, &marker));
    cl_event passing = enqueue_call(q, count_call, &between, NULL);
    CHECK(clEnqueueBarrierWithWaitList(q, 0, NULL, NULL));
    enqueue_call(q, count_call, &after, NULL);
    CHECK(clWaitForEvents(1, &passing));
    EXPECT(status_of(marker) > CL_COMPLETE && after == 0);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(q));
    EXPECT(status_of(marker) == CL_COMPLETE && before == 1 && after == 1);
}

TEST(a_brief_kernel_runs_with_no_flush) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(global int *n) { atomic_inc(n); }), "");
    atomic_int *count =
        clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, sizeof *count, 0);
    *count = 0;
    CHECK(clSetKernelArgSVMPointer(k, 0, count));
    for (int i = 0; i < 50; i++)
        run_1d(k, 1, 1);
    enqueue_1d(queue, k, 1, 1);
    EVENTUALLY(*count == 51);
}

TEST(a_failure_reaches_every_dependent_and_no_other) {
    cl_command_queue loose = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), other = queue_with(0);
    cl_event gate = user_event();
    atomic_int doomed = 0, spared = 0;
    cl_event first = enqueue_call(loose, count_call, &doomed, gate);
    cl_event second = enqueue_call(other, count_call, &doomed, first);
    enqueue_call(loose, count_call, &spared, NULL);
    CHECK(clSetUserEventStatus(gate, -1234));
    cl_event late = enqueue_call(loose, count_call, &doomed, second);
    EXPECT_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &late));
    EXPECT(status_of(gate) == -1234 && status_of(first) < 0 && status_of(second) < 0);
    int word;
    EXPECT_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                 clEnqueueReadBuffer(other, make_buffer(4, NULL), CL_TRUE, 0, 4, &word, 1, &first, NULL));
    enqueue_call(other, count_call, &spared, NULL);
    CHECK(clFinish(loose));
    CHECK(clFinish(other));
    EXPECT(doomed == 0 && spared == 2);
}

TEST(a_long_chain_ends_without_recursion) {
    cl_event gate = user_event();
    atomic_int count = 0;
    CHECK(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
    for (int i = 0; i < 200000; i++)
        CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
    enqueue_call(queue, count_call, &count, NULL);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
    EXPECT_EQ(count, 1);
}

struct history {
    atomic_int count;
    cl_int statuses[3];
};

static void record(cl_event event, cl_int status, void *data) {
    struct history *history = data;
    history->statuses[history->count] = status;
    history->count++;
}

static void record_all(cl_event event, struct history *history) {
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        CHECK(clSetEventCallback(event, status, record, history));
}

TEST(callbacks_come_in_order_of_status) {
    cl_event gate = user_event();
    atomic_int count = 0;
    struct history history = {0};
    cl_event event = enqueue_call(queue, count_call, &count, gate);
    record_all(event, &history);
    CHECK(clReleaseEvent(event));
    EXPECT_EQ(history.count, 0);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    EVENTUALLY(history.count == 3);
    EXPECT_ARRAY(history.statuses, ((cl_int[]){CL_SUBMITTED, CL_RUNNING, CL_COMPLETE}), 3);
}

TEST(callbacks_learn_of_a_failure_before_or_after) {
    cl_event gate = user_event(), marker;
    struct history early = {0}, late = {0};
    CHECK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
    record_all(marker, &early);
    CHECK(clSetUserEventStatus(gate, -1));
    record_all(marker, &late);
    EVENTUALLY(early.count == 3 && late.count == 3);
    for (int i = 0; i < 3; i++)
        EXPECT(early.statuses[i] < 0 && late.statuses[i] < 0);
}

static void enqueue_and_finish(cl_event event, cl_int status, void *count) {
    enqueue_call(queue, count_call, count, event);
    CHECK(clFinish(queue));
    ++*(atomic_int *)count;
}

TEST(a_callback_can_enqueue_and_wait) {
    cl_event gate = user_event();
    atomic_int count = 0;
    CHECK(clSetEventCallback(enqueue_call(queue, count_call, &count, gate), CL_COMPLETE, enqueue_and_finish,
                             &count));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    EVENTUALLY(count == 3);
}

static void count_destruction(cl_mem buffer, void *count) { ++*(atomic_int *)count; }

TEST(objects_outlive_their_release_while_in_use) {
    cl_command_queue q = queue_with(0);
    cl_kernel k = build_kernel(SOURCE(kernel void f(global int *a) { a[0] += 2; }), "");
    cl_mem buffer = BUFFER_OF(((int[]){40}));
    cl_event gate = user_event(), read;
    atomic_int destroyed = 0;
    int result = 0;
    CHECK(clSetMemObjectDestructorCallback(buffer, count_destruction, &destroyed));
    SET_ARGS(k, buffer);
    CHECK(clEnqueueTask(q, k, 1, &gate, NULL));
    CHECK(clEnqueueReadBuffer(q, buffer, CL_FALSE, 0, sizeof result, &result, 0, NULL, &read));
    CHECK(clReleaseKernel(k) | clReleaseMemObject(buffer) | clReleaseCommandQueue(q));
    EXPECT_EQ(destroyed, 0);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &read));
    EXPECT(result == 42 && destroyed == 1);
}

TEST(profiling_times_lie_in_order_on_the_host_clock) {
    cl_command_queue q = queue_with(CL_QUEUE_PROFILING_ENABLE);
    cl_kernel k = build_kernel(SOURCE(kernel void f(global int *a) { a[get_global_id(0)] = 7; }), "");
    SET_ARGS(k, make_buffer(4096, NULL));
    cl_ulong times[7];
    CHECK(clGetHostTimer(device, &times[0]));
    cl_event event = enqueue_1d(q, k, 1024, 0);
    CHECK(clFinish(q));
    CHECK(clGetHostTimer(device, &times[6]));
    for (int i = 0; i < 5; i++)
        CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof *times, &times[1 + i],
                                      NULL));
    for (int i = 0; i < 6; i++)
        EXPECTF(times[i] <= times[i + 1], "time %d is after the next", i);
}
