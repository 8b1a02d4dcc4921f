// A lock that a kernel takes and releases excludes all other work-items, and leaves none waiting for ever.
#include "groups.h"

PASSES("-keep-scalar")

TEST(a_compare_exchange_is_a_lock) {
    EXPECT_TICKETS("LOCK(far); v = far[1]++; UNLOCK(far);");
    EXPECT_GROUP_TICKETS("LOCK(near); v = near[1]++; UNLOCK(near);");
}

TEST(an_exchange_is_a_lock_also_if_it_looks_first) {
    EXPECT_GROUP_TICKETS("while (atomic_xchg(near, 1)); FENCE; v = near[1]++; UNLOCK(near);");
    EXPECT_TICKETS("do { while (*(volatile global int *)far); } while (atomic_xchg(far, 1));"
                   "FENCE; v = far[1]++; UNLOCK(far);");
}

TEST(an_atomic_flag_is_a_lock) {
    EXPECT_TICKETS("global atomic_flag *flag = (global atomic_flag *)far;"
                   "while (atomic_flag_test_and_set(flag)); v = far[1]++; atomic_flag_clear(flag);");
}

TEST(a_ticket_lock_serves_in_the_order_of_arrival) {
    EXPECT_RESULTS(0, "int ticket = atomic_inc(far); while (atomic_or(far + 1, 0) != ticket);"
                      "FENCE; v = far[2]++ - ticket; FENCE; atomic_inc(far + 1);");
}

TEST(the_critical_section_may_be_inside_the_loop) {
    EXPECT_TICKETS("for (bool done = false; !done;)"
                   "    if (!atomic_cmpxchg(far, 0, 1)) { FENCE; v = far[1]++; UNLOCK(far); done = true; }");
}

TEST(the_result_of_an_attempt_may_pass_through_memory) {
    EXPECT_TICKETS("volatile int busy; do busy = atomic_xchg(far, 1); while (busy);"
                   "FENCE; v = far[1]++; UNLOCK(far);");
    EXPECT_TICKETS("do near[l] = atomic_xchg(far, 1); while (near[l + zero]);"
                   "FENCE; v = far[1]++; UNLOCK(far);");
}

TEST(a_lock_may_resemble_a_lock_free_update) {
    EXPECT_TICKETS(
        "int old; do old = atomic_or(far, 0) & ~1; while (atomic_cmpxchg(far, old, old | 1) != old);"
        "FENCE; v = far[1]++ + LANE / LANES; FENCE; atomic_inc(far);");
    EXPECT_TICKETS("int old; do old = atomic_or(far, 0); while (old || atomic_cmpxchg(far, old, 1) != old);"
                   "FENCE; v = far[1]++ + LANE / LANES; UNLOCK(far);");
}

TEST(the_loop_of_a_lock_may_have_two_entries) {
    EXPECT_TICKETS(
        "if (l % 2) goto attempt; again: if (zero) out[id]++; attempt: if (atomic_xchg(far, 1)) goto again;"
        "FENCE; v = far[1]++ + LANE / LANES; UNLOCK(far);");
}

TEST(a_group_holds_a_lock_across_its_barriers) {
    EXPECT_TICKETS(
        "if (l == 0) LOCK(far); SYNC; v = far[1] + l; SYNC; if (l == 0) { far[1] += n; UNLOCK(far); }");
}

TEST(locks_nest) {
    EXPECT_TICKETS("LOCK(near); LOCK(far); v = far[1]++; UNLOCK(far); UNLOCK(near);");
    EXPECT_RESULTS(n, "LOCK(near + l % 2); LOCK(far); near[2]++; UNLOCK(far); UNLOCK(near + l % 2);"
                      "SYNC; v = near[2];");
}

TEST(what_was_read_under_a_lock_is_kept_across_a_barrier) {
    EXPECT_GROUP_TICKETS("LOCK(near); v = near[1]; near[1] = v + 1; UNLOCK(near); SYNC; PASS;");
    EXPECT_TICKETS("LOCK(far); v = alias[1]; far[1] = v + 1; UNLOCK(far); SYNC;");
}

// Breaks: barriers/yield
TEST(every_lane_of_a_sub_group_takes_the_lock) {
    EXPECT_TICKETS("LOCK(far); v = far[1]++; UNLOCK(far); v += LANE / LANES;");
    EXPECT_GROUP_TICKETS("while (atomic_xchg(near, 1 + LANE)); FENCE; v = near[1]++; UNLOCK(near);");
}

TEST(a_leader_holds_the_lock_for_its_sub_group_across_barriers) {
    EXPECT_TICKETS("if (LANE == 0) LOCK(far);"
                   "sub_group_barrier(CLK_GLOBAL_MEM_FENCE); v = far[1] + LANE;"
                   "sub_group_barrier(CLK_GLOBAL_MEM_FENCE);"
                   "if (LANE == 0) { far[1] += LANES; UNLOCK(far); }"
                   "SYNC;");
    EXPECT_GROUP_TICKETS("if (LANE == 0) { LOCK(near); v = near[1]; near[1] += LANES; UNLOCK(near); }"
                         "v = sub_group_broadcast(v, 0) + LANE;");
}

// Breaks: barriers/reconverge
TEST(sub_group_functions_around_a_lock_have_all_their_lanes) {
    EXPECT_RESULTS(
        0, "int before = sub_group_scan_exclusive_add(1 + far[2]);"
           "LOCK(far); far[1]++; UNLOCK(far);"
           "v = abs(sub_group_reduce_add(1 + far[2]) - LANES) + abs(before - LANE) + LANES - ACTIVE;");
}

TEST(a_sub_group_votes_inside_the_loop_that_waits) {
    EXPECT_TICKETS(
        "for (bool done = false; sub_group_any(!done);)"
        "    if (!done && !atomic_xchg(far, 1)) { FENCE; v = far[1]++; UNLOCK(far); done = true; }");
    EXPECT_TICKETS("while (sub_group_broadcast(LANE == 0 ? atomic_xchg(far, 1) : 0, 0));"
                   "FENCE; v = far[1] + LANE; sub_group_barrier(CLK_GLOBAL_MEM_FENCE);"
                   "if (LANE == 0) { far[1] += LANES; UNLOCK(far); }");
}

// Breaks: barriers/iterations
TEST(lanes_that_skip_a_lock_wait_at_the_end_of_the_iteration) {
    EXPECT_RESULTS(0, "for (int i = 0; i < three; i++) {"
                      "    v += LANES - ACTIVE;"
                      "    if (LANE % 2) {"
                      "        LOCK(far); far[1]++; UNLOCK(far);"
                      "        v += LANES / 2 - ACTIVE;"
                      "    }"
                      "}");
}

TEST(each_lane_counts_its_own_rounds_with_a_lock) {
    EXPECT_RESULTS(6 * n + 3, "for (int i = 1; i <= three; i++) {"
                              "    LOCK(near); near[1] += i; UNLOCK(near); v += 1 + LANE / LANES;"
                              "}"
                              "SYNC; v += near[1];");
}

TEST(scans_and_reductions_follow_a_lock) {
    EXPECT_RESULTS(l * (l + 1) / 2 + 1000 * n * (n - 1) / 2,
                   "LOCK(near); int ticket = near[1]++ + LANE / LANES; UNLOCK(near);"
                   "v = work_group_scan_inclusive_add(l) + 1000 * work_group_reduce_add(ticket);");
    EXPECT_RESULTS(l + n, "LOCK(far); far[1]++; UNLOCK(far);"
                          "v = work_group_scan_exclusive_add(1) + work_group_reduce_max(l + 1);");
}

TEST(all_hold_with_one_thread) { rerun_with("TREFOIL_THREADS", "1"); }
