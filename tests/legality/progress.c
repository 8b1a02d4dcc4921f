// Work-groups that wait for later ones, however few compute units there are, and lanes that act while others
// spin.
#include "support/test.h"

enum { GROUPS = 24, GROUP = 16, ITEMS = GROUPS * GROUP };

// Runs a kernel whose arguments are its output and some words that start at zero.
static void expect_output(const char *source, const char *options, const int *want) {
    cl_kernel k = build_kernel(source, options);
    cl_mem out = make_buffer(ITEMS * sizeof(int), NULL);
    SET_ARGS(k, out, make_buffer(2 * ITEMS * sizeof(int), NULL));
    run_1d(k, ITEMS, GROUP);
    EXPECT_BUFFER_N(out, want, ITEMS);
}

// Breaks: waits/coroutines
TEST(all_groups_meet_at_a_barrier_of_their_own_making) {
    const char *source = SOURCE(kernel void f(volatile global int *out, global int *arrived) {
        local int own[16];
        int id = get_global_id(0), me = get_local_id(0), n = get_global_size(0);
        own[me] = id;
        for (int step = 1; step <= 6; step++) {
            if (step % 2)
                out[id] = own[me] + 1;
            else
                own[me] = out[(id + 40) % n];
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (me == 0) {
                atomic_inc(arrived);
                while (atomic_add(arrived, 0) < step * get_num_groups(0))
                    ;
            }
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
    });
    int want[ITEMS];
    for (int id = 0; id < ITEMS; id++)
        want[id] = (id + 80) % ITEMS + 3;
    expect_output(source, "", want);
}

TEST(each_group_polls_for_the_next_between_barriers_in_its_own_mode) {
    const char *source = SOURCE(kernel void f(global int *out, volatile global int *totals) {
        local int seen;
        int group = get_group_id(0);
        do {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) == 0)
                seen = group + 1 < get_num_groups(0) ? totals[group + 1] : 1;
            barrier(CLK_LOCAL_MEM_FENCE);
        } while (!seen);
        totals[group] = seen + 1;
        out[get_global_id(0)] = seen + as_int(as_float(0x800000 + seen) * 0.5f); // flushed to zero
    });
    int want[ITEMS];
    for (int id = 0; id < ITEMS; id++)
        want[id] = GROUPS - id / GROUP;
    expect_output(source, "-cl-denorms-are-zero", want);
}

TEST(a_fault_ends_the_groups_that_wait_for_it) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(volatile global int *flag, global int *nowhere) {
                                   if (get_group_id(0) == 5)
                                       *flag = *nowhere;
                                   while (!*flag)
                                       ;
                               }),
                               "");
    SET_ARGS(k, make_buffer(sizeof(int), NULL), (cl_mem)NULL);
    cl_event launch;
    struct capture errors = start_capture(STDERR_FILENO);
    CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, (size_t[]){ITEMS}, (size_t[]){GROUP}, 0, NULL, &launch));
    EXPECT_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &launch));
    EXPECT_CONTAINS(end_capture(errors), "work-group 5 ");
    queue = CREATE(clCreateCommandQueueWithProperties, context, device, NULL);
}

// Breaks: copies/volatile
TEST(a_work_item_polls_by_copying_a_volatile_struct) {
    const char *source = SOURCE(
        typedef struct { int words[6]; } Note; kernel void f(global int *out, global int *zeros) {
            volatile local Note notes[17];
            int me = get_local_id(0), k = zeros[me] + 4;
            notes[me].words[k] = 0, notes[16].words[k] = 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            Note next;
            do
                next = notes[me + 1];
            while (!next.words[k]);
            out[get_global_id(0)] = notes[me].words[k] = next.words[k] + 1;
        });
    int want[ITEMS];
    for (int id = 0; id < ITEMS; id++)
        want[id] = GROUP + 1 - id % GROUP;
    expect_output(source, "", want);
}

// Breaks: barriers/holder
TEST(the_holder_of_a_lock_is_alone_in_a_sub_group_function) {
    const char *source = SOURCE(kernel void f(global int *out, volatile global int *words) {
        TAKE;
        out[get_global_id(0)] = sub_group_non_uniform_reduce_add(3);
        atomic_xchg(words, NEXT);
        out[get_global_id(0)] += sub_group_shuffle_xor((int)get_global_id(0), 1);
    });
    int want[ITEMS];
    for (int id = 0; id < ITEMS; id++)
        want[id] = 3 + (id ^ 1);
    expect_output(source, "-DTAKE=while(atomic_cmpxchg(words,0,1)) -DNEXT=0", want);
    expect_output(source, "\"-DTAKE=int t = atomic_inc(words + 1); while (*words != t)\" -DNEXT=t+1", want);
}

// Breaks: barriers/whole
TEST(lanes_that_hold_different_locks_meet_where_all_must) {
    const char *source = SOURCE(kernel void f(global int *out, volatile global int *locks) {
        int id = get_global_id(0);
        locks[id] = id % 3;
        while (atomic_dec(locks + id) > 0) // each gets its lock after another number of tries
            ;
        out[id] = sub_group_reduce_add(-locks[id]) - get_sub_group_size() + 7;
        atomic_xchg(locks + id, 0);
    });
    int want[ITEMS];
    for (int id = 0; id < ITEMS; id++)
        want[id] = 7;
    expect_output(source, "", want);
}

// Breaks: exits/iteration
TEST(lanes_that_leave_a_loop_together_vote_among_themselves) {
    const char *source = SOURCE(kernel void f(global int *out, global int *zeros) {
        int id = get_global_id(0), key = id % 2 + zeros[id];
        for (;;)
            if (key == sub_group_broadcast_first(key)) {
                out[id] = 2 * sub_group_non_uniform_reduce_add(1) - get_sub_group_size() + 7;
                break;
            }
    });
    int want[ITEMS];
    for (int id = 0; id < ITEMS; id++)
        want[id] = 7;
    expect_output(source, "", want);
}

// Breaks: barriers/race-alias
TEST(a_value_that_races_through_another_argument_stays_as_it_was_read) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(global int *changes, global int *flag, global int *same) {
                                   int id = get_global_id(0), seen = *flag;
                                   changes[id] = seen;
                                   *same = 1;
                                   barrier(CLK_GLOBAL_MEM_FENCE);
                                   changes[id] -= seen;
                               }),
                               "");
    int want[ITEMS] = {0};
    cl_mem changes = make_buffer(sizeof want, NULL), flag = make_buffer(sizeof(int), NULL);
    SET_ARGS(k, changes, flag, flag);
    run_1d(k, ITEMS, ITEMS);
    EXPECT_BUFFER(changes, want);
}
