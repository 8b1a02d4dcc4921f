// A kernel that faults fails its event, and nothing else.
#include "runtime.h"

#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

SETTING(TREFOIL_THREADS, "3")

enum { ITEMS = 1 << 14, GROUP = 64 };

// Work-item 777, of work-group 12, stores at an offset from its buffer.
static cl_kernel stray_kernel(const char *index) {
    char source[256];
    snprintf(source, sizeof source,
             "kernel void stray(global char *data, long offset) { size_t i = %s; data[i == 777 ? offset : i] "
             "= 1; }",
             index);
    return build_kernel(source, "");
}

static void expect_working(cl_command_queue q) {
    static cl_kernel k;
    k = k ?: build_kernel(SOURCE(kernel void f(global int *a) { a[get_global_id(0)] *= 2; }), "");
    cl_mem buffer = BUFFER_OF(((int[]){1, 2, 3}));
    SET_ARGS(k, buffer);
    enqueue_1d(q, k, 3, 0);
    CHECK(clFinish(q));
    EXPECT_BUFFER(buffer, ((int[]){2, 4, 6}));
}

// Returns what a launch that must fail writes to standard error. Unless waiting, it is left to a worker.
static const char *report_of(cl_kernel k, size_t global, size_t local, bool waiting) {
    struct capture errors = start_capture(STDERR_FILENO);
    cl_event event = enqueue_1d(queue, k, global, local);
    while (!waiting && status_of(event) > CL_COMPLETE)
        usleep(100);
    cl_int error = clWaitForEvents(1, &event);
    const char *text = end_capture(errors);
    EXPECT_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, error);
    EXPECT_EQ(status_of(event), CL_OUT_OF_RESOURCES);
    expect_working(queue);
    return text;
}

// Returns a buffer that is followed by a page that cannot be touched.
static cl_mem fenced_buffer(char **fence) {
    char *start = mmap(NULL, 2 * LARGEST_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(*fence = start + LARGEST_PAGE, LARGEST_PAGE, PROT_NONE));
    return CREATE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, ITEMS, *fence - ITEMS);
}

static cl_kernel faulting_kernel(void) {
    static cl_kernel k;
    if (!k) {
        k = stray_kernel("get_global_id(0)");
        SET_ARGS(k, fenced_buffer(&(char *){0}), (cl_long)ITEMS);
    }
    return k;
}

// Expects a report to name work-groups among which is that of a work-item, and no more of them than one tile
// has.
static void expect_place(const char *report, int item) {
    int first = -1, last = -1, first_group = -1, last_group = -1;
    const char *groups = strstr(report, "work-group ") ?: "", *ids = strstr(report, "(global ids") ?: "";
    if (sscanf(groups, "work-group from %d to %d", &first_group, &last_group) != 2) {
        sscanf(groups, "work-group %d", &first_group);
        last_group = first_group;
    }
    sscanf(ids, "(global ids %d to %d)", &first, &last);
    EXPECTF(first <= item && item <= last && last - first < ITEMS / 2, "no item %d in: %s", item, report);
    EXPECTF(first_group == first / GROUP && last_group == last / GROUP, "wrong groups in: %s", report);
}

TEST(the_report_names_kernel_group_address_and_buffer) {
    const char *indices[] = {"get_global_id(0)", "get_group_id(0) * get_local_size(0) + get_local_id(0)"};
    for (size_t i = 0; i < COUNT(indices); i++) {
        char *fence, address[32];
        cl_kernel k = stray_kernel(indices[i]);
        SET_ARGS(k, fenced_buffer(&fence), (cl_long)ITEMS + 100);
        snprintf(address, sizeof address, "%p", fence + 100);
        for (int waiting = 0; waiting < 2; waiting++) {
            const char *report = report_of(k, ITEMS, GROUP, waiting);
            EXPECT_CONTAINS(report, "kernel stray, ");
            expect_place(report, 777);
            EXPECT_CONTAINS(report, address);
            EXPECT_CONTAINS(report, "argument 0 (data)");
            EXPECT_CONTAINS(report, "100 bytes past its end");
        }
    }
}

TEST(the_group_is_named_when_the_range_runs_as_rows) {
    char *fence;
    cl_kernel k = build_kernel(SOURCE(kernel void f(global char *data, int rows) {
                                   int i = get_global_id(0);
                                   data[i % 128 * rows + i / 128 + 1] = i;
                               }),
                               "");
    SET_ARGS(k, fenced_buffer(&fence), ITEMS / 128);
    expect_place(report_of(k, ITEMS, GROUP, true), ITEMS - 1);
}

TEST(an_address_beyond_the_address_space) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(long a) {
                                   if (get_global_id(0) == 777)
                                       *(global int *)a = 1;
                               }),
                               "");
    SET_ARGS(k, (cl_long)1 << 60);
    expect_place(report_of(k, ITEMS, GROUP, true), 777);
}

TEST(no_work_item_runs_twice) {
    const char *places[] = {"i", "i % 128 * 128 + i / 128"}; // the second runs as rows
    for (size_t i = 0; i < COUNT(places); i++) {
        char options[64];
        snprintf(options, sizeof options, "-DPLACE=\"%s\"", places[i]);
        cl_kernel k = build_kernel(SOURCE(kernel void f(global int *runs, global int *null) {
                                       int i = get_global_id(0);
                                       runs[PLACE]++;
                                       if (i == 777)
                                           null[i] = 1;
                                   }),
                                   options);
        static int runs[ITEMS];
        cl_mem buffer = make_buffer(sizeof runs, NULL);
        SET_ARGS(k, buffer, (cl_mem)NULL);
        expect_place(report_of(k, ITEMS, GROUP, true), 777);
        read_buffer(buffer, sizeof runs, runs);
        for (int item = 0; item < ITEMS; item++)
            EXPECT(runs[item] <= 1);
    }
}

TEST(a_trap) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(int n) {
                                   if (get_group_id(0) == n)
                                       __builtin_trap();
                               }),
                               "");
    SET_ARGS(k, 200);
    EXPECT_CONTAINS(report_of(k, ITEMS, GROUP, true), "work-group 200 (global ids 12800 to 12863): trapped");
}

TEST(a_private_index_that_runs_off_its_memory) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(global int *out, long step) {
                                   volatile int a[4];
                                   for (long i = 0; i < out[0]; i++)
                                       a[-8192 + i * step] = 1;
                               }),
                               "");
    SET_ARGS(k, BUFFER_OF(((int[]){1 << 30})), (cl_long)-64);
    EXPECT_CONTAINS(report_of(k, 1, 1, true), "kernel f, work-group 0 ");
}

TEST(a_blocking_call_tells_of_a_fault_once) {
    int word;
    cl_mem buffer = make_buffer(sizeof word, NULL);
    enqueue_1d(queue, faulting_kernel(), ITEMS, GROUP);
    EXPECT_ERROR(CL_OUT_OF_RESOURCES, clFinish(queue));
    CHECK(clFinish(queue));
    enqueue_1d(queue, faulting_kernel(), ITEMS, GROUP);
    EXPECT(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL) < 0);
    expect_working(queue);
}

static void *fault_with_signals_blocked(void *unused) {
    sigset_t mask;
    sigfillset(&mask);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    for (int i = 0; i < 2; i++)
        report_of(faulting_kernel(), ITEMS, GROUP, true);
    return NULL;
}

TEST(a_thread_with_a_small_stack_and_no_signals) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    faulting_kernel();
    EXPECT_EQ(pthread_create(&thread, &attributes, fault_with_signals_blocked, NULL), 0);
    pthread_join(thread, NULL);
}

static sigjmp_buf recovery;
static struct sigaction covered;
static volatile int passed_on;

static void recover(int number, siginfo_t *info, void *unused) { siglongjmp(recovery, 1); }

static void pass_on(int number, siginfo_t *info, void *state) {
    passed_on++;
    covered.sa_sigaction(number, info, state);
}

TEST(handlers_installed_later_get_the_hosts_faults_alone) {
    char *fence;
    struct sigaction original;
    fenced_buffer(&fence);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, &original);
    report_of(faulting_kernel(), ITEMS, GROUP, true);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO}, &covered);
    report_of(faulting_kernel(), ITEMS, GROUP, false);
    EXPECT_EQ(passed_on, 0);
    if (sigsetjmp(recovery, 1) == 0)
        *(volatile char *)fence = 1;
    EXPECT_EQ(passed_on, 1);
    sigaction(SIGSEGV, &original, NULL);
}

static void give_up(int number) { _exit(number); }

// Both kernels are known to be brief. One cannot fault, and the other does if it has more than one work-item.
TEST(a_launch_after_a_fault_free_one_checks_the_handler) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(global char *a) { a[get_global_id(0) << 30] = 1; }), "");
    cl_kernel brief = build_kernel(SOURCE(kernel void f(global char *a) { a[get_global_id(0)] = 1; }), "");
    cl_mem buffer = make_buffer(256, NULL);
    SET_ARGS(k, buffer);
    SET_ARGS(brief, buffer);
    for (int i = 0; i < 100; i++) {
        run_1d(k, 1, 0);
        run_1d(brief, 256, 0);
    }
    sighandler_t original = signal(SIGSEGV, give_up);
    enqueue_1d(queue, brief, 256, 0);
    EXPECT_CONTAINS(report_of(k, 4, 0, true), "kernel f");
    signal(SIGSEGV, original);
}

TEST(kernels_and_host_keep_their_floating_point_modes) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(global float *a) {
                                   a[0] += a[1];
                                   a[2] = a[2] / a[3];
                               }),
                               "");
    for (int i = 0; i < 20; i++) {
        cl_mem buffer = BUFFER_OF(((float[]){1, 0x1p-30f, 1, 0}));
        SET_ARGS(k, buffer);
        fesetround(FE_UPWARD);
        feenableexcept(FE_DIVBYZERO);
        feclearexcept(FE_ALL_EXCEPT);
        run_1d(k, 1, 1);
        volatile float one = 1, tiny = 0x1p-30f;
        EXPECT(!fetestexcept(FE_DIVBYZERO) && one + tiny > one);
        fesetenv(FE_DFL_ENV);
        EXPECT_BUFFER(buffer, ((float[]){1, 0x1p-30f, __builtin_inff(), 0}));
    }
}

static cl_kernel private_kernel(const char *options) {
    return build_kernel(SOURCE(kernel void f(global long *a) {
                            int big[N];
                            size_t id = get_global_id(0);
                            for (long i = 0; i < N; i += 1024)
                                big[i] = i + id;
                            SYNC;
                            a[id] = big[a[id]];
                        }),
                        options);
}

TEST(huge_private_arrays_run) {
    const char *options[] = {"-DN=3000000 -DSYNC=", "-DN=3000000 -DSYNC=barrier(CLK_LOCAL_MEM_FENCE)"};
    for (size_t i = 0; i < COUNT(options); i++) {
        cl_kernel k = private_kernel(options[i]);
        cl_mem buffer = BUFFER_OF(((cl_long[]){0, 1024, 2048000, 4096}));
        SET_ARGS(k, buffer);
        run_1d(k, 4, 2);
        EXPECT_BUFFER(buffer, ((cl_long[]){0, 1025, 2048002, 4099}));
    }
}

TEST(impossible_private_arrays_are_refused) {
    cl_kernel k = private_kernel("-DN=(1L<<42) -DSYNC=");
    SET_ARGS(k, make_buffer(8, NULL));
    EXPECT_ERROR(CL_OUT_OF_RESOURCES, clEnqueueTask(queue, k, 0, NULL, NULL));
}

TEST(local_memory_runs_up_to_its_limit) {
    cl_ulong limit;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof limit, &limit, NULL));
    cl_kernel k = build_kernel(SOURCE(kernel void f(global int *out, local int *a, int n) {
                                   for (int i = get_local_id(0); i < n; i += get_local_size(0))
                                       a[i] = i + get_group_id(0);
                                   barrier(CLK_LOCAL_MEM_FENCE);
                                   out[get_group_id(0)] = a[n - 1] - n;
                               }),
                               "");
    cl_mem buffer = make_buffer(4 * sizeof(int), NULL);
    SET_ARGS(k, buffer, LOCAL(limit), (int)(limit / sizeof(int)));
    run_1d(k, 4 * GROUP, GROUP);
    EXPECT_BUFFER(buffer, ((int[]){-1, 0, 1, 2}));
    SET_ARGS(k, buffer, LOCAL(limit + 1));
    EXPECT_ERROR(CL_OUT_OF_RESOURCES, clEnqueueTask(queue, k, 0, NULL, NULL));
}

TEST(the_report_names_the_line_in_a_program_with_debug_information) {
    cl_kernel k = build_kernel("kernel void stray(global char *data, long offset) {\n"
                               "    data[0] = 1;\n"
                               "    data[offset] = 2;\n"
                               "}",
                               "-g");
    SET_ARGS(k, make_buffer(1, NULL), (cl_long)1 << 45);
    EXPECT_CONTAINS(report_of(k, 1, 1, true), "<source>:3: kernel stray, work-group 0");
}
