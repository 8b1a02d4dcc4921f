// Shapes of barriers that have broken other runtimes.
#include "support/test.h"

enum { GROUP = 24, ITEMS = 3 * GROUP };

TEST(barrier_in_a_loop_that_items_leave_at_different_times) {
    const char *source = SOURCE(kernel void f(global uint * out, uint common) {
        local uint mailbox[24];
        uint id = get_local_id(0), x = get_global_id(0);
        for (uint step = 0; step < common + (id & 3); step++) {
            x = x * 5 + step;
            if (step >= common)
                continue;
            mailbox[23 - id] = x;
            barrier(CLK_LOCAL_MEM_FENCE);
            x += mailbox[id];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[get_global_id(0)] = x;
    });
    cl_kernel k = build_kernel(source, "");
    cl_uint want[ITEMS], common = 2;
    for (cl_uint i = 0; i < ITEMS; i++) {
        cl_uint pair = i + (i / GROUP * GROUP + GROUP - 1 - i % GROUP);
        want[i] = 2 * (5 * (5 * pair) + 1);
        for (cl_uint step = common; step < common + (i & 3); step++)
            want[i] = want[i] * 5 + step;
    }
    cl_mem out = make_buffer(sizeof want, NULL);
    SET_ARGS(k, out, common);
    run_1d(k, ITEMS, GROUP);
    EXPECT_BUFFER(out, want);
}

TEST(groups_return_before_a_barrier_and_items_after_it) {
    const char *source = SOURCE(kernel void f(global int *out) {
        local int squares[24];
        int id = get_local_id(0);
        if (get_group_id(0) == 1)
            return;
        squares[id] = id * id;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id % 5 == 0)
            return;
        int total = 0;
        for (int i = id; i < 24; i += 2) {
            if (squares[i] == 100)
                return;
            total += squares[i];
        }
        out[get_global_id(0)] = total;
    });
    cl_kernel k = build_kernel(source, "");
    int want[ITEMS] = {0};
    for (int at = 0; at < ITEMS; at++) {
        int id = at % GROUP;
        if (at / GROUP != 1 && id % 5 != 0 && (id % 2 == 1 || id > 10))
            for (int i = id; i < GROUP; i += 2)
                want[at] += i * i;
    }
    cl_mem out = make_buffer(sizeof want, NULL);
    SET_ARGS(k, out);
    run_1d(k, ITEMS, GROUP);
    EXPECT_BUFFER(out, want);
}

TEST(a_barrier_refreshes_what_was_read_from_a_distinct_buffer) {
    const char *options[] = {"-D QUALIFIER=", "-D QUALIFIER=restrict"};
    for (size_t i = 0; i < COUNT(options); i++) {
        const char *source = SOURCE(kernel void f(global int *QUALIFIER flag, global int *QUALIFIER out) {
            int first = *flag;
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (get_local_id(0) == get_local_size(0) - 2)
                *flag = first + 4;
            barrier(CLK_GLOBAL_MEM_FENCE);
            out[get_local_id(0)] = 10 * first + *flag;
        });
        cl_kernel k = build_kernel(source, options[i]);
        int want[ITEMS];
        for (int j = 0; j < ITEMS; j++)
            want[j] = 15;
        cl_mem flag = BUFFER_OF(((int[]){1})), out = make_buffer(sizeof want, NULL);
        SET_ARGS(k, flag, out);
        run_1d(k, ITEMS, ITEMS);
        EXPECT_BUFFER(out, want);
    }
}

TEST(a_large_private_array_lives_across_a_barrier_in_the_largest_group) {
    const char *source = SOURCE(kernel void f(global uint * out, uint stride) {
        uint history[2000], id = get_global_id(0);
        for (uint i = 0; i < 2000; i++)
            history[i] = id ^ i;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = history[id * stride % 2000];
    });
    cl_kernel k = build_kernel(source, "");
    size_t size;
    CHECK(clGetKernelWorkGroupInfo(k, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, NULL));
    cl_uint want[size], stride = 7;
    for (cl_uint id = 0; id < size; id++)
        want[id] = id ^ id * stride % 2000;
    cl_mem out = make_buffer(sizeof want, NULL);
    SET_ARGS(k, out, stride);
    run_1d(k, size, size);
    EXPECT_BUFFER_N(out, want, size);
}
