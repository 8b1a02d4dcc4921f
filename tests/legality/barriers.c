// Cutting a kernel into regions changes no value that lives across a barrier, and no order that it can see.
#include "groups.h"

PASSES("-keep-scalar")

// Breaks: barriers/rematerialize
TEST(a_loaded_value_outlives_its_memory) {
    EXPECT_RESULTS((l + 1) % n + 100 * 7, "near[l] = l; SYNC; int old = near[(l + 1) % n];"
                                          "SYNC; near[l] = 7; SYNC; v = old + 100 * near[0];");
}

// Breaks: barriers/slots
TEST(two_values_of_one_variable_cross_a_barrier) {
    EXPECT_RESULTS(9 * id + 4 + 100 * (27 * id + 13),
                   "int old = 0; v = id;"
                   "for (int i = 0; i < three; i++) { old = v; v = 3 * v + 1; near[l] = v; SYNC; }"
                   "v = old + 100 * v;");
}

// Breaks: barriers/divergent
TEST(work_items_that_have_returned_stay_out_of_later_regions) {
    EXPECT_RESULTS(l % 3 == 1 ? id : 0, "if (l % 3 != 1) return; SYNC; v = id;");
}

// Breaks: barriers/stride
TEST(an_index_survives_although_the_first_lane_has_returned) {
    EXPECT_RESULTS(l % 4 ? id + 5 : 0, "far[id] = id + 5; SYNC;"
                                       "int own = id + near[0]; if (l % 4 == 0) return;"
                                       "SYNC; v = far[own];");
}

// Whatever a work-item has read, it still has the same after the barrier.
// Breaks: barriers/race
TEST(a_value_that_others_overwrite_is_kept_for_each_work_item) {
    EXPECT_RESULTS(0,
                   "int seen = near[0]; atomic_inc(near); far[id] = seen; SYNC; v = seen - far[id + zero];");
}

// Breaks: barriers/acquire
TEST(a_value_read_after_an_atomic_is_kept_for_each_work_item) {
    EXPECT_RESULTS(0, "near[l] = atomic_inc(far); int seen = alias[0]; out[id] = seen;"
                      "SYNC; v = seen - out[id + zero];");
}

// Breaks: retarget/restrict
TEST(a_restricted_pointer_sees_what_others_wrote_before_a_barrier) {
    cl_kernel kernel = build_kernel("kernel void f(global int *restrict words) {"
                                    "    global int *own = words + get_local_id(0);"
                                    "    own[0] = 1; barrier(CLK_GLOBAL_MEM_FENCE);"
                                    "    own[1] = 20; barrier(CLK_GLOBAL_MEM_FENCE);"
                                    "    own[0] += 100;"
                                    "}",
                                    "");
    cl_mem words = make_buffer(4 * sizeof(int), NULL);
    SET_ARGS(kernel, words);
    run_1d(kernel, 3, 3);
    EXPECT_BUFFER(words, ((int[]){101, 120, 120, 20}));
}

// So many conditional barriers make the compiler start a region of its own behind them.
#define STEP(bit, flags) "if ((" flags ") >> " #bit " & 1) { SYNC; v += 1 << " #bit "; }"
#define STEPS(flags) STEP(0, flags) STEP(1, flags) STEP(2, flags) STEP(3, flags) STEP(4, flags) STEP(5, flags)

TEST(all_take_part_in_collectives_after_conditional_barriers) {
    EXPECT_RESULTS((l + 1) * (11 * g) + n, STEPS("11 * g") "v = work_group_scan_inclusive_add(v);"
                                                           "v += work_group_reduce_add(1);");
    EXPECT_RESULTS(l * 11 * g + n - 1,
                   STEPS("11 * g + far[id]") "v = work_group_scan_exclusive_add(v);"
                                             "v += work_group_broadcast(l, n - 1) * work_group_all(v >= 0);");
    EXPECT_RESULTS(11 * g, STEPS("11 * g + far[id]") "v += ACTIVE - LANES;");
}

// Breaks: barriers/cut-order
TEST(a_collective_follows_barriers_that_only_some_pass_by) {
    EXPECT_RESULTS(l + l / 2, "if (l % 2) {" STEPS("zero") "far[id] = ++v; }"
                                                           "v = work_group_scan_exclusive_add(v + 1);");
    EXPECT_RESULTS(l % 2, "if (l % 2) {" STEPS("zero") "far[id] = ++v; }"
                                                       "v += ACTIVE - LANES;");
}

// Breaks: barriers/cut-loop
TEST(an_iteration_ends_for_all_before_the_next_begins) {
    EXPECT_RESULTS(
        (l + 1) % n % 2 + (l + 2) % n % 2 + l % 2,
        "for (int i = 0; i < three; i++) { PASS; if (l % 2) {" STEPS("zero + far[id]") "out[id] = ++v; } }");
}
