// The sharing of launches and transfers among many more workers than there are cores.
#include "runtime.h"

#include <sched.h>
#include <sys/resource.h>

SETTING(TREFOIL_THREADS, "128")

static void expect_all(cl_mem buffer, size_t count, cl_uint want) {
    cl_uint *got = malloc(count * sizeof *got);
    read_buffer(buffer, count * sizeof *got, got);
    size_t i = 0;
    while (i < count && got[i] == want)
        i++;
    EXPECTF(i == count, "element %zu is not %u", i, want);
    free(got);
}

TEST(the_setting_gives_the_compute_units) { EXPECT_EQ(compute_units(device), 128); }

TEST(every_work_item_runs_once_in_any_shape) {
    const char *sources[] = {
        SOURCE(kernel void f(global uint * a) { a[get_global_linear_id()]++; }),
        SOURCE(kernel void f(global uint * a) { a[get_global_linear_id()] += get_local_size(0) > 0; }),
    };
    const size_t shapes[][3] = {{1, 1, 1},   {17, 1, 1},  {100003, 1, 1}, {1, 5000, 1},
                                {1, 1, 700}, {3, 211, 7}, {640, 48, 3},   {1 << 20, 1, 1}};
    for (size_t s = 0; s < COUNT(sources); s++) {
        cl_kernel k = build_kernel(sources[s], "-cl-std=CL3.0");
        for (size_t i = 0; i < COUNT(shapes); i++) {
            size_t count = shapes[i][0] * shapes[i][1] * shapes[i][2];
            cl_mem buffer = make_buffer(count * sizeof(cl_uint), NULL);
            SET_ARGS(k, buffer);
            for (int launch = 0; launch < 20; launch++)
                run_nd(k, 3, shapes[i], NULL);
            expect_all(buffer, count, 20);
        }
    }
}

TEST(launches_past_the_limit_of_variants_are_right) {
    cl_kernel k = build_kernel(
        SOURCE(kernel void f(global uint * a) { a[get_global_id(0)] += get_local_size(0); }), "");
    enum { ITEMS = 55440 };
    cl_mem buffer = make_buffer(ITEMS * sizeof(cl_uint), NULL);
    SET_ARGS(k, buffer);
    cl_uint sum = 0;
    for (size_t local = 1; local <= 200; local++)
        if (ITEMS % local == 0) {
            run_1d(k, ITEMS, local);
            sum += local;
        }
    expect_all(buffer, ITEMS, sum);
}

// With wait, no group can end before all have begun, which takes a thread for each.
static const char rendezvous[] = SOURCE(kernel void f(volatile global uint *arrived, int wait) {
    if (wait)
        for (atomic_inc(arrived); atomic_or(arrived, 0) < get_num_groups(0);)
            ;
});

TEST(a_launch_that_was_expected_to_be_brief_gets_help) {
    cl_kernel k = build_kernel(rendezvous, "");
    cl_mem arrived = make_buffer(sizeof(cl_uint), NULL);
    SET_ARGS(k, arrived, 0);
    for (int i = 0; i < 100; i++)
        run_1d(k, 8, 1);
    SET_ARGS(k, arrived, 1);
    run_1d(k, 8, 1);
    expect_all(arrived, 1, 8);
}

TEST(large_transfers_at_odd_offsets) {
    enum { SIZE = 40 << 20, SKEW = 1 };
    unsigned char *from = malloc(SIZE), *to = calloc(SIZE, 1);
    for (size_t i = 0; i < SIZE; i++)
        from[i] = i * 2654435761u >> 13;
    cl_mem a = make_buffer(SIZE, from), b = make_buffer(SIZE, NULL);
    CHECK(clEnqueueCopyBuffer(queue, a, b, SKEW, 3 * SKEW, SIZE - 5, 0, NULL, NULL));
    read_buffer(b, SIZE, to);
    EXPECT(memcmp(to + 3 * SKEW, from + SKEW, SIZE - 5) == 0 && to[2] == 0 && to[SIZE - 2] == 0);

    CHECK(clEnqueueFillBuffer(queue, a, from, 128, 128, SIZE - 256, 0, NULL, NULL));
    read_buffer(a, SIZE, to);
    EXPECT(memcmp(to, from, 128) == 0 && memcmp(to + 128, to, SIZE - 256) == 0);
    EXPECT(memcmp(to + SIZE - 128, from + SIZE - 128, 128) == 0);
    free(from);
    free(to);
}

TEST(sub_devices_work_on_their_own_cores) {
    cl_device_id halves[2];
    cpu_set_t all, own[2], shared;
    sched_getaffinity(0, sizeof all, &all);
    CHECK(clCreateSubDevices(device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 64, 0}, 2,
                             halves, NULL));
    cl_context both = CREATE(clCreateContext, NULL, 2, halves, NULL, NULL);
    for (int i = 0; i < 2; i++) {
        cl_command_queue q = CREATE(clCreateCommandQueue, both, halves[i], 0);
        CHECK(clReleaseEvent(enqueue_call(q, note_cpus, &own[i], NULL)));
        CHECK(clFinish(q) | clReleaseCommandQueue(q) | clReleaseDevice(halves[i]));
    }
    CHECK(clReleaseContext(both));
    CPU_AND(&shared, &own[0], &own[1]);
    EXPECT(CPU_COUNT(&shared) <= CPU_COUNT(&all) % 2);
}

static long switches(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

static bool is_quiet(void) {
    long before = switches();
    clock_t time = clock();
    usleep(100000);
    return switches() - before < 5 && clock() - time < CLOCKS_PER_SEC / 200;
}

TEST(idle_threads_sleep) {
    bool quiet = false;
    EVENTUALLY(quiet = quiet || is_quiet());
}

TEST(two_queues_each_run_a_barrier_across_all_units) {
    cl_kernel k = build_kernel(SOURCE(kernel void meet(volatile global int *arrived) {
                                   if (get_local_id(0) == 0) {
                                       atomic_inc(arrived);
                                       while (atomic_or(arrived, 0) < get_num_groups(0))
                                           ;
                                   }
                                   barrier(CLK_GLOBAL_MEM_FENCE);
                               }),
                               "");
    cl_command_queue queues[] = {queue_with(0), queue_with(0)};
    size_t groups = compute_units(device);
    for (int round = 0; round < 3; round++) {
        cl_event gate = CREATE(clCreateUserEvent, context), launches[2];
        cl_mem counts[2];
        for (int i = 0; i < 2; i++) {
            counts[i] = make_buffer(sizeof(int), NULL);
            SET_ARGS(k, counts[i]);
            CHECK(clEnqueueNDRangeKernel(queues[i], k, 1, NULL, &(size_t){16 * groups}, &(size_t){16}, 1,
                                         &gate, &launches[i]));
        }
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE) | clWaitForEvents(2, launches));
        for (int i = 0; i < 2; i++)
            EXPECT_BUFFER(counts[i], ((int[]){groups}));
    }
}
