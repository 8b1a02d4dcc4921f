// TREFOIL_KERNEL_SECONDS fails a launch that does not end, whatever it is doing, and nothing else.
#include "runtime.h"

#include <pthread.h>
#include <signal.h>

SETTING(TREFOIL_KERNEL_SECONDS, "0.5")
SETTING(TREFOIL_THREADS, "3")

static void expect_working(void) {
    static cl_kernel k;
    k = k ?: build_kernel(SOURCE(kernel void f(global int *a) { a[get_global_id(0)] *= 2; }), "");
    cl_mem buffer = BUFFER_OF(((int[]){1, 2, 3}));
    SET_ARGS(k, buffer);
    run_1d(k, 3, 0);
    EXPECT_BUFFER(buffer, ((int[]){2, 4, 6}));
}

// Returns what the launch writes to standard error. Unless waiting, it is left to the workers.
static const char *report_of(const char *source, size_t global, size_t local, bool waiting) {
    cl_kernel k = build_kernel(source, "-cl-std=CL3.0");
    SET_ARGS(k, BUFFER_OF(((int[4]){0})));
    struct capture errors = start_capture(STDERR_FILENO);
    cl_event event = enqueue_1d(queue, k, global, local);
    while (!waiting && status_of(event) > CL_COMPLETE)
        usleep(1000);
    cl_int error = clWaitForEvents(1, &event);
    const char *text = end_capture(errors);
    EXPECT_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, error);
    EXPECT_EQ(status_of(event), CL_OUT_OF_RESOURCES);
    EXPECT_CONTAINS(text, "was stopped after running for more than 500ms (TREFOIL_KERNEL_SECONDS)");
    expect_working();
    return text;
}

// The value stays even.
static const char computing[] = SOURCE(kernel void endless(global uint *a) {
    uint x = a[0];
    while (get_group_id(0) == 5 && x != 1)
        x = x * 3 + 2;
    a[1] = x;
});

TEST(a_loop_that_touches_no_memory) {
    for (int waiting = 0; waiting < 2; waiting++)
        EXPECT_CONTAINS(report_of(computing, 1024, 64, waiting),
                        "kernel endless, work-group 5 (global ids 320 to 383)");
}

TEST(work_groups_that_wait_for_what_never_comes) {
    const char *source = SOURCE(kernel void waits(volatile global int *a) {
        while (get_local_id(0) == 0 && !a[0])
            ;
        barrier(CLK_GLOBAL_MEM_FENCE);
    });
    EXPECT_CONTAINS(report_of(source, 64 * 64, 64, true), "kernel waits, work-group ");
}

TEST(a_range_that_is_too_long) {
    const char *source = SOURCE(kernel void many(global int *a) { atomic_xchg(a, get_global_id(0)); });
    EXPECT_CONTAINS(report_of(source, 1ul << 46, 0, true), "kernel many, ");
}

TEST(a_kernel_that_enqueues_itself_for_ever) {
    cl_queue_properties on_device[] = {
        CL_QUEUE_PROPERTIES,
        CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    CREATE(clCreateCommandQueueWithProperties, context, device, on_device);
    const char *source = "kernel void again(global int *a) {"
                         "    enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ again(a); }); }";
    EXPECT_CONTAINS(report_of(source, 1, 1, true), "kernel again");
}

static void *run_with_signals_blocked(void *unused) {
    sigset_t mask;
    sigfillset(&mask);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    report_of(computing, 6, 1, true);
    sigpending(&mask);
    EXPECT(!sigismember(&mask, SIGSEGV));
    return NULL;
}

TEST(a_thread_that_takes_no_signals) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_with_signals_blocked, NULL);
    pthread_join(thread, NULL);
}

TEST(the_time_that_a_launch_waits_does_not_count) {
    cl_event gate = CREATE(clCreateUserEvent, context);
    cl_kernel k = build_kernel("kernel void f(global int *a) { ++*a; }", "");
    cl_mem count = BUFFER_OF(((int[]){0}));
    SET_ARGS(k, count);
    CHECK(clEnqueueTask(queue, k, 1, &gate, NULL));
    usleep(700000);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_BUFFER(count, ((int[]){1}));
}
