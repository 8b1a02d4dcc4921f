// The device cuda, on a stand-in for the driver. With REAL_CARD=1 it takes the machine's driver, and also
// expects what only kernels can give.
#include "devices.h"
#include "driver/stand_in.h"

#include <dlfcn.h>
#include <sys/wait.h>

SETTING(TREFOIL_DEVICES, "cuda,cpu")
SETTING(TREFOIL_SPECIALIZE, "never")

#define USM(name) ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(platform, #name))

static struct stand_in *driver; // or null
static bool has_faulted;        // The driver is then in another process, whose stand-in this one cannot ask.

__attribute__((constructor)) static void load_stand_in(void) {
    if (!getenv("REAL_CARD"))
        driver = dlsym(dlopen(BUILD_DIR "/tests/devices/driver/libcuda.so.1", RTLD_NOW), "stand_in");
}

static cl_device_id processor(void) {
    cl_device_id cpu;
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cpu, NULL));
    return cpu;
}

static unsigned char *noise(size_t size, unsigned seed) {
    unsigned char *bytes = malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (seed = seed * 1664525 + 1013904223) >> 24;
    return bytes;
}

static cl_int state_of(cl_event event) {
    cl_int status;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static cl_event start(cl_command_queue q, cl_kernel k, size_t items, cl_event after) {
    cl_event done;
    CHECK(clEnqueueNDRangeKernel(q, k, 1, NULL, &items, NULL, after != NULL, after ? &after : NULL, &done));
    return done;
}

static cl_kernel incrementer(cl_mem a) {
    cl_kernel k = build_kernel("kernel void increment(global int *a) { a[get_global_id(0)]++; }", "");
    SET_ARGS(k, a);
    return k;
}

TEST(the_card_is_a_gpu_with_what_it_supports) {
    EXPECT_EQ(DEVICE_INFO(cl_device_type, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
    EXPECT_EQ(DEVICE_INFO(cl_bool, CL_DEVICE_HOST_UNIFIED_MEMORY), false);
    EXPECT_EQ(DEVICE_INFO(cl_bool, CL_DEVICE_PIPE_SUPPORT), false);
    EXPECT_EQ(DEVICE_INFO(cl_device_svm_capabilities, CL_DEVICE_SVM_CAPABILITIES),
              CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    EXPECT_CONTAINS(device_text(CL_DEVICE_EXTENSIONS), "cl_khr_fp16");
    EXPECT_CONTAINS(device_text(CL_DEVICE_IL_VERSION), "SPIR-V");
}

TEST(a_new_buffer_holds_zeros_and_not_an_old_one) {
    static const int zeros[300];
    for (int round = 0; round < 2; round++) {
        cl_mem a = CREATE(clCreateBuffer, context, 0, sizeof zeros, NULL);
        EXPECT_BUFFER(a, zeros);
        CHECK(clEnqueueFillBuffer(queue, a, "x", 1, 0, sizeof zeros, 0, NULL, NULL) | clFinish(queue));
        CHECK(clReleaseMemObject(a));
    }
}

TEST(transfers_of_all_sizes_keep_their_order) {
    const size_t sizes[] = {1, 65536, 65537, (1 << 20) + 3, (29 << 20) + 1};
    for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
        size_t size = sizes[i / 2];
        unsigned char *want = noise(size, i), *passed = calloc(size, 1), *got = calloc(size, 1);
        cl_mem a = make_buffer(size, NULL), b = make_buffer(size + 1, NULL);
        CHECK(clEnqueueWriteBuffer(queue, a, i % 2, 0, size, want, 0, NULL, NULL));
        CHECK(clEnqueueReadBuffer(queue, a, i % 2, 0, size, passed, 0, NULL, NULL));
        CHECK(clEnqueueWriteBuffer(queue, b, i % 2, 1, size, passed, 0, NULL, NULL));
        CHECK(clEnqueueReadBuffer(queue, b, i % 2, 1, size, got, 0, NULL, NULL) | clFinish(queue));
        EXPECT_ARRAY(got, want, size);
        CHECK(clReleaseMemObject(a) | clReleaseMemObject(b));
        free(want), free(passed), free(got);
    }
}

TEST(rectangles_of_any_pitch_are_copied) {
    const size_t pitches[] = {40, 3 << 20}, region[] = {33, 2, 2}, origin[] = {1, 1, 0}, none[3] = {0};
    for (size_t i = 0; i < COUNT(pitches); i++) {
        size_t row = pitches[i], size = 6 * row;
        unsigned char *whole = noise(size, 1), want[33 * 2 * 2], got[sizeof want];
        for (size_t at = 0; at < sizeof want; at++)
            want[at] = whole[1 + at % 33 + (1 + at / 33 % 2) * row + at / 66 * 3 * row];
        cl_mem a = make_buffer(size, whole), b = make_buffer(sizeof want, NULL);
        CHECK(clEnqueueReadBufferRect(queue, a, CL_TRUE, origin, none, region, row, 3 * row, 0, 0, got, 0,
                                      NULL, NULL));
        EXPECT_ARRAY(got, want, sizeof want);
        CHECK(clEnqueueCopyBufferRect(queue, a, b, origin, none, region, row, 3 * row, 0, 0, 0, NULL, NULL));
        EXPECT_BUFFER(b, want);
        CHECK(clReleaseMemObject(a));
        free(whole);
    }
}

TEST(fills_repeat_patterns_of_all_sizes) {
    enum { SIZE = 300 << 10 };
    unsigned char *pattern = noise(128, 2), *want = malloc(SIZE);
    for (size_t size = 1; size <= 128; size *= 2) {
        cl_mem a = make_buffer(SIZE, NULL);
        CHECK(clEnqueueFillBuffer(queue, a, pattern, size, size, SIZE - 2 * size, 0, NULL, NULL));
        for (size_t i = 0; i < SIZE; i++)
            want[i] = i < size || i >= SIZE - size ? 0 : pattern[i % size];
        EXPECT_BUFFER_N(a, want, SIZE);
    }
}

TEST(a_box_of_an_image_is_filled) {
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE3D, 7, 6, 5};
    cl_uint got[5][6][7][4], color[] = {1, 2, 3, 4};
    cl_mem image =
        CREATE(clCreateImage, context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT32}, &shape, NULL);
    CHECK(clEnqueueFillImage(queue, image, color, (size_t[]){1, 1, 1}, (size_t[]){5, 5, 3}, 0, NULL, NULL));
    CHECK(clEnqueueReadImage(queue, image, CL_TRUE, (size_t[3]){0}, (size_t[]){7, 6, 5}, 0, 0, got, 0, NULL,
                             NULL));
    for (int i = 0; i < 5 * 6 * 7; i++) {
        int x = i % 7, y = i / 7 % 6, z = i / 42;
        EXPECT_EQ(got[z][y][x][2], x >= 1 && x < 6 && y >= 1 && z >= 1 && z < 4 ? 3 : 0);
    }
}

TEST(a_mapping_is_pinned_and_no_call_waits_for_the_card) {
    enum { SIZE = 1 << 20 };
    cl_mem staging = CREATE(clCreateBuffer, context, CL_MEM_ALLOC_HOST_PTR, SIZE, NULL),
           a = make_buffer(SIZE, NULL);
    char *pinned = CREATE(clEnqueueMapBuffer, queue, staging, CL_TRUE, CL_MAP_WRITE, 0, SIZE, 0, NULL, NULL);
    cl_command_queue other = queue_with(0);
    cl_kernel k = incrementer(a);
    run_1d(k, 1, 0);
    memset(pinned, 1, SIZE);
    struct stand_in before = driver ? *driver : (struct stand_in){0};
    if (driver)
        driver->is_stalled = true;
    cl_event written, read;
    CHECK(clEnqueueWriteBuffer(other, a, CL_FALSE, 0, SIZE, pinned, 0, NULL, &written));
    cl_event computed = start(queue, k, 1, written);
    CHECK(clEnqueueReadBuffer(other, a, CL_FALSE, 0, 4, pinned + 8, 1, &computed, &read));
    if (driver) {
        EXPECT(state_of(read) > CL_COMPLETE);
        EXPECT_EQ(driver->stream_waits - before.stream_waits, 2);
        EXPECT_EQ(driver->pageable_bytes, before.pageable_bytes);
        driver->is_stalled = false;
    }
    CHECK(clWaitForEvents(1, &read));
    EXPECT_EQ(pinned[8], driver ? 1 : 2);
    EXPECT_EQ(state_of(written), CL_COMPLETE);
}

static void CL_CALLBACK set_flag(cl_event event, cl_int status, void *flag) { *(atomic_bool *)flag = true; }

TEST(a_long_burst_of_launches_keeps_its_order) {
    enum { LAUNCHES = 20000 };
    cl_mem a = make_buffer(4, NULL);
    cl_kernel k = incrementer(a);
    run_1d(k, 1, 0);
    unsigned long before = driver ? driver->launches : 0;
    for (int i = 0; i < 2 * LAUNCHES; i++) {
        if (i == LAUNCHES)
            CHECK(clEnqueueFillBuffer(queue, a, &(int){7}, 4, 0, 4, 0, NULL, NULL));
        CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    }
    EXPECT_BUFFER(a, ((int[]){driver ? 7 : 7 + LAUNCHES}));
    EXPECT(!driver || driver->launches == before + 2 * LAUNCHES);
}

TEST(commands_end_while_nobody_waits) {
    static atomic_bool has_ended;
    cl_event done = start(queue, incrementer(make_buffer(4, NULL)), 1, NULL);
    CHECK(clSetEventCallback(done, CL_COMPLETE, set_flag, &has_ended));
    while (!has_ended)
        usleep(100);
    EXPECT_EQ(state_of(done), CL_COMPLETE);
}

TEST(profiling_times_are_in_order) {
    cl_command_queue timed = queue_with(CL_QUEUE_PROFILING_ENABLE);
    cl_kernel k = incrementer(make_buffer(4, NULL));
    cl_event events[] = {start(timed, k, 1, NULL), start(timed, k, 1, NULL), start(timed, k, 1, NULL)};
    CHECK(clFinish(timed));
    cl_ulong last_end = 0, now, t[5];
    for (size_t i = 0; i < COUNT(events); last_end = t[3], i++) {
        for (int j = 0; j < 5; j++)
            CHECK(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_QUEUED + j, 8, &t[j], NULL));
        EXPECT(0 < t[0] && t[0] <= t[1] && t[1] <= t[2] && t[2] <= t[3] && t[3] <= t[4] && last_end <= t[3]);
    }
    CHECK(clGetHostTimer(device, &now));
    EXPECT(last_end <= now && now - last_end < 10e9);
}

// Each work-item counts itself, and adds the size of its group.
TEST(ranges_that_no_grid_holds_are_divided) {
    const size_t ranges[][6] = {{7, 5, 3, 4, 2, 2}, {2, 70001, 1, 2, 1, 1}, {3, 1, 140001, 2, 1, 2}};
    cl_kernel k =
        build_kernel(SOURCE(kernel void f(global int *a) {
                         atomic_add(a + get_global_linear_id(),
                                    1 + (get_global_id(2) - get_global_offset(2) !=
                                         get_group_id(2) * get_enqueued_local_size(2) + get_local_id(2)));
                     }),
                     "-cl-std=CL3.0");
    for (size_t i = 0; i < COUNT(ranges); i++) {
        size_t items = ranges[i][0] * ranges[i][1] * ranges[i][2], before = driver ? driver->threads : 0;
        cl_mem a = make_buffer(4 * items, NULL);
        SET_ARGS(k, a);
        CHECK(clEnqueueNDRangeKernel(queue, k, 3, (size_t[]){i & 2, 0, i & 2}, ranges[i], ranges[i] + 3, 0,
                                     NULL, NULL));
        int *counts = malloc(4 * items), ones = 0;
        read_buffer(a, 4 * items, counts);
        for (size_t j = 0; j < items; j++)
            ones += counts[j] == 1;
        EXPECT_EQ(driver ? driver->threads - before : ones, items);
        free(counts);
    }
}

TEST(a_kernel_gets_all_the_local_memory_that_is_advertised) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(global int *a, local int *rest, int last) {
                                   local int own[16384];
                                   own[get_local_id(0)] = 1, rest[last - get_local_id(0)] = 2;
                                   barrier(CLK_LOCAL_MEM_FENCE);
                                   *a = work_group_reduce_add(own[63 - get_local_id(0)] +
                                                              rest[last - 63 + get_local_id(0)]);
                               }),
                               "-cl-std=CL3.0");
    cl_ulong rest = DEVICE_INFO(cl_ulong, CL_DEVICE_LOCAL_MEM_SIZE) - 65536;
    cl_mem a = make_buffer(4, NULL);
    SET_ARGS(k, a, LOCAL(rest), (int)rest / 4 - 1);
    run_1d(k, 64, 64);
    EXPECT_BUFFER(a, ((int[]){driver ? 0 : 192}));
}

TEST(variables_point_to_each_other_on_the_card) {
    cl_kernel k =
        build_kernel(SOURCE(global int value = 7; global int *global pointer = &value;
                            global int *constant table[] = {0, &value};
                            kernel void f(global int *a, int i) { *a = *pointer + 10 * *table[i]; }),
                     "-cl-std=CL3.0");
    cl_program program;
    CHECK(clGetKernelInfo(k, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    cl_int (*read_variable)(cl_command_queue, cl_program, const char *, cl_bool, size_t, size_t, void *,
                            cl_uint, const cl_event *, cl_event *) =
        clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueReadGlobalVariableINTEL");
    void *pointer;
    int value;
    CHECK(read_variable(queue, program, "pointer", CL_TRUE, sizeof pointer, 0, &pointer, 0, NULL, NULL));
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, &value, pointer, sizeof value, 0, NULL, NULL));
    EXPECT_EQ(value, 7);
    cl_mem a = make_buffer(4, NULL);
    SET_ARGS(k, a, 1);
    run_1d(k, 1, 1);
    EXPECT_BUFFER(a, ((int[]){driver ? 0 : 77}));
}

TEST(the_cpu_shares_a_context_and_a_binary) {
    cl_device_id both[] = {device, processor()};
    cl_program built = build_program("kernel void f(global int *a) { a[get_global_id(0)] *= 2; }", "");
    size_t sizes[2];
    CHECK(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof *sizes, sizes, NULL));
    const unsigned char *binaries[] = {malloc(sizes[0]), NULL};
    CHECK(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof *binaries, binaries, NULL));
    sizes[1] = sizes[0], binaries[1] = binaries[0];

    context = CREATE(clCreateContext, NULL, 2, both, NULL, NULL);
    cl_program program = CREATE(clCreateProgramWithBinary, context, 2, both, sizes, binaries, NULL);
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_command_queue on_cpu = CREATE(clCreateCommandQueue, context, both[1], 0);
    queue = queue_with(0);
    cl_kernel k = CREATE(clCreateKernel, program, "f");
    cl_mem a = make_buffer(8, NULL);
    SET_ARGS(k, a);
    cl_event filled;
    CHECK(clEnqueueFillBuffer(queue, a, &(int){3}, 4, 0, 8, 0, NULL, &filled));
    start(queue, k, 1, start(on_cpu, k, 2, filled));
    EXPECT_BUFFER(a, ((int[]){driver ? 6 : 12, 6}));

    int *shared = clSVMAlloc(context, 0, 4, 0), got = 0;
    void *own = CREATE(USM(clDeviceMemAllocINTEL), context, device, NULL, 4, 0);
    *shared = 5;
    CHECK(clSetKernelArgSVMPointer(k, 0, shared));
    start(on_cpu, k, 1, NULL);
    CHECK(USM(clEnqueueMemcpyINTEL)(on_cpu, CL_TRUE, own, shared, 4, 0, NULL, NULL));
    CHECK(USM(clEnqueueMemcpyINTEL)(on_cpu, CL_TRUE, &got, own, 4, 0, NULL, NULL));
    EXPECT_EQ(got, 10);
    EXPECT(!driver || has_faulted || driver->managed_bytes == 4);
    clSVMFree(context, shared);
    CHECK(USM(clMemBlockingFreeINTEL)(context, own));
    use_device(0);
}

TEST(a_full_card_is_an_error_code) {
    size_t size = DEVICE_INFO(cl_ulong, CL_DEVICE_GLOBAL_MEM_SIZE) / 10 * 4;
    cl_mem first = CREATE(clCreateBuffer, context, 0, size, NULL),
           second = CREATE(clCreateBuffer, context, 0, size, NULL);
    EXPECT_CREATE_ERROR(CL_MEM_OBJECT_ALLOCATION_FAILURE, clCreateBuffer, context, 0, size, NULL);
    EXPECT(!clSVMAlloc(context, 0, size, 0));
    CHECK(clReleaseMemObject(first) | clReleaseMemObject(second));
    CHECK(clReleaseMemObject(CREATE(clCreateBuffer, context, 0, size + size / 8, NULL)));
}

TEST(the_child_of_a_fork_gets_errors_and_the_cpu) {
    UNLESS_EMULATED(NO_THREADS_AFTER_FORK);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        struct capture log = start_capture(STDERR_FILENO);
        cl_int finished = clFinish(queue);
        EXPECT_CONTAINS(end_capture(log), "forked after NVIDIA's driver started");
        EXPECT_EQ(finished, CL_INVALID_COMMAND_QUEUE);
        EXPECT_CREATE_ERROR(CL_INVALID_DEVICE, clCreateContext, NULL, 1, &device, NULL, NULL);
        EXPECT_ERROR(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
        set_up();
        cl_mem a = make_buffer(4, NULL);
        run_1d(incrementer(a), 1, 0);
        EXPECT_BUFFER(a, ((int[]){1}));
        _exit(test_status());
    }
    int status;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

#define NO_HELPER "the helper process reserves all addresses, and QEMU keeps a record of each page"

static char reason[512];

static void CL_CALLBACK keep_reason(const char *text, const void *data, size_t size, void *unused) {
    if (!*reason)
        snprintf(reason, sizeof reason, "%s", text);
}

TEST(a_fault_names_the_kernel_and_a_new_context_works) {
    UNLESS_EMULATED(NO_HELPER);
    for (int round = 0; round < 2; round++) {
        *reason = 0;
        context = CREATE(clCreateContext, NULL, 1, &device, keep_reason, NULL);
        queue = queue_with(0);
        cl_mem a = make_buffer(4, NULL);
        cl_kernel good = incrementer(a), bad = build_kernel(SOURCE(kernel void wild(global int *a, long far) {
                                                                a[far] = 1;
                                                                if (a[0] == 12345)
                                                                    __builtin_trap();
                                                            }),
                                                            "");
        int *mapped = CREATE(clEnqueueMapBuffer, queue, make_buffer(4, &round), CL_TRUE, CL_MAP_READ, 0, 4, 0,
                             NULL, NULL);
        void *shared = round ? clSVMAlloc(context, 0, 4, 0) : NULL;
        run_1d(good, 1, 0);
        SET_ARGS(bad, a, 1L << 40);
        cl_event failed = start(queue, bad, 1, NULL);
        EXPECT_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &failed));
        EXPECT_EQ(state_of(failed), CL_OUT_OF_RESOURCES);
        EXPECT_CONTAINS(reason, "kernel wild faulted");

        cl_context lost = context;
        cl_command_queue late = queue_with(0);
        EXPECT_ERROR(CL_OUT_OF_RESOURCES,
                     clEnqueueReadBuffer(late, a, CL_TRUE, 0, 4, &(int){0}, 0, NULL, NULL));
        start(late, good, 1, NULL);
        EXPECT_ERROR(CL_OUT_OF_RESOURCES, clFinish(late));
        EXPECT_EQ(*mapped, round);

        set_up();
        a = BUFFER_OF(((int[]){5}));
        run_1d(incrementer(a), 1, 0);
        EXPECT_BUFFER(a, ((int[]){driver ? 5 : 6}));
        clSVMFree(lost, shared);
        EXPECT(!driver || driver->contexts == 0);
    }
}

static void lose_the_context(void) {
    cl_kernel bad = build_kernel("kernel void trap(void) { __builtin_trap(); }", "");
    cl_event failed = start(queue, bad, 1, NULL);
    EXPECT_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &failed));
    has_faulted = true;
    set_up();
}

TEST(transfers_and_launches_work_after_a_fault) {
    UNLESS_EMULATED(NO_HELPER);
    lose_the_context();
    test_a_new_buffer_holds_zeros_and_not_an_old_one();
    test_rectangles_of_any_pitch_are_copied();
    test_fills_repeat_patterns_of_all_sizes();
    test_a_box_of_an_image_is_filled();
    test_profiling_times_are_in_order();
    test_variables_point_to_each_other_on_the_card();
    test_the_cpu_shares_a_context_and_a_binary();
    test_transfers_of_all_sizes_keep_their_order();
}

TEST(shared_memory_works_after_a_fault_and_lost_memory_is_refused) {
    UNLESS_EMULATED(NO_HELPER);
    cl_context lost = context;
    cl_command_queue late = queue_with(0);
    void *gone = CREATE(USM(clDeviceMemAllocINTEL), lost, device, NULL, 1 << 20, 0);
    lose_the_context();
    int *shared = clSVMAlloc(context, 0, 1 << 20, 0), got = 0;
    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, 4, 0, NULL, NULL));
    *shared = 5;
    CHECK(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
    cl_kernel k = incrementer(NULL);
    CHECK(clSetKernelArgSVMPointer(k, 0, shared));
    run_1d(k, 1, 0);
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, &got, shared, 4, 0, NULL, NULL));
    EXPECT_EQ(got, driver ? 5 : 6);
    EXPECT_ERROR(CL_OUT_OF_RESOURCES,
                 USM(clEnqueueMemcpyINTEL)(late, CL_TRUE, noise(1 << 20, 1), gone, 1 << 20, 0, NULL, NULL));
}

TEST(faults_may_follow_each_other) {
    UNLESS_EMULATED(NO_HELPER);
    for (int round = 0; round < 24; round++)
        lose_the_context();
    test_a_new_buffer_holds_zeros_and_not_an_old_one();
}
