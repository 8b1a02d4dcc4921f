// A work-item may wait for any other of its group, and for any of an earlier group.
#include "groups.h"

PASSES("-keep-scalar")

TEST(each_waits_for_the_one_before) {
    EXPECT_RESULTS(id + 1, "if (id > 0) AWAIT(far + id - 1);"
                           "v = id > 0 ? atomic_or(far + id - 1, 0) + 1 : 1; atomic_xchg(far + id, v);");
}

// Breaks: barriers/yield
TEST(each_waits_for_the_one_after) {
    EXPECT_RESULTS(n - l, "if (l < n - 1) while (!(v = atomic_or(near + l + 1, 0)));"
                          "atomic_xchg(near + l, ++v);");
    EXPECT_RESULTS(n - l, "volatile global int *flags = far;"
                          "if (l < n - 1) while (!(v = flags[id + 1]));"
                          "flags[id] = ++v + LANE / LANES;");
}

TEST(a_counter_serves_as_a_barrier) {
    EXPECT_RESULTS((l + 1) % n, "far[id] = l; FENCE; atomic_inc(near); while (atomic_or(near, 0) < n);"
                                "FENCE; v = far[g * n + (l + 1) % n];");
}

TEST(a_sub_group_waits_for_the_one_after) {
    EXPECT_RESULTS(0, "int s = get_sub_group_id();"
                      "if (s + 1 < get_num_sub_groups()) while (!sub_group_all(atomic_or(near + s + 1, 0)));"
                      "v = LANES - ACTIVE; if (LANE == 0) atomic_xchg(near + s, 1);");
}

TEST(a_private_array_outlives_a_wait) {
    EXPECT_RESULTS(l * (l % 8), "int a[100]; for (int i = 0; i < 97 + three; i++) a[i] = l * i;"
                                "if (l < n - 1) AWAIT(near + l + 1);"
                                "atomic_xchg(near + l, 1 + LANE); v = a[l % 8 + zero];");
}

TEST(plain_loads_poll_between_fences) {
    EXPECT_RESULTS(7, "if (l == n - 1) { near[0] = 7; FENCE; } do FENCE; while (!(v = near[0]));");
}

// Breaks: vectorize/alternate
TEST(work_items_in_different_loops_wait_for_each_other) {
    EXPECT_RESULTS(n - l, "if (l == n - 1) v = 0;"
                          "else if (l % 2) while (!(v = atomic_or(near + l + 1, 0)));"
                          "else while (!(v = atomic_or(far + id + 1, 0)));"
                          "atomic_xchg(near + l, ++v); atomic_xchg(far + id, v);");
}

// Breaks: barriers/yield-values
TEST(work_items_wait_in_different_iterations_of_a_loop) {
    EXPECT_RESULTS(1000 * l + 123, "v = l;"
                                   "for (int i = 1; i <= three; i++) {"
                                   "    if (i == 1 + l % 3 && l < n - 1) AWAIT(near + l + 1);"
                                   "    v = 10 * v + i;"
                                   "}"
                                   "atomic_xchg(near + l, 1);");
}

// Breaks: waits/collective
TEST(a_scan_keeps_its_order_when_work_items_arrive_backwards) {
    EXPECT_RESULTS(l * (l - 1) / 2, "if (l < n - 1) AWAIT(near + l + 1); atomic_xchg(near + l, 1);"
                                    "v = work_group_scan_exclusive_add(l);");
}

TEST(a_group_polls_the_one_before_between_barriers) {
    EXPECT_RESULTS(g + 1, "do {"
                          "    SYNC; if (l == 0) near[0] = g ? atomic_or(far + g - 1, 0) : -1;"
                          "    SYNC; v = near[0];"
                          "} while (!v);"
                          "v = max(v, 0) + 1; if (l == n - 1) atomic_xchg(far + g, v);");
}

// Each link adds one to the number that it has waited for.
static void check_chain(const char *link, cl_uint dimensions, const size_t *global, const size_t *local,
                        int links) {
    enum { LAUNCHES = 20, MOST_LINKS = 4096 };
    char source[1024];
    snprintf(source, sizeof source,
             "kernel void f(global int *chain) {"
             "    int v = 0, link = %s;"
             "    if (link > 0) while (!(v = atomic_or(chain + link - 1, 0)));"
             "    atomic_xchg(chain + link, v + 1);"
             "}",
             link);
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0");
    int want[MOST_LINKS];
    for (int i = 0; i < links; i++)
        want[i] = i + 1;
    for (int launch = 0; launch < LAUNCHES; launch++) {
        cl_mem chain = make_buffer(links * sizeof(int), NULL);
        SET_ARGS(kernel, chain);
        run_nd(kernel, dimensions, global, local);
        EXPECTF(EXPECT_BUFFER_N(chain, want, links), "in launch %d of a chain by %s", launch, link);
        CHECK(clReleaseMemObject(chain));
    }
}

TEST(a_chain_runs_through_all_groups) {
    check_chain("get_group_id(0)", 1, (size_t[]){2048}, (size_t[]){8}, 256);
}

TEST(a_chain_runs_through_the_smallest_groups) {
    check_chain("get_group_id(0)", 1, (size_t[]){4096}, (size_t[]){1}, 4096);
    check_chain("get_group_id(0) * 2 + get_local_id(0)", 1, (size_t[]){4096}, (size_t[]){2}, 4096);
    check_chain("get_group_id(0) * 2 + 1 - get_local_id(0)", 1, (size_t[]){128}, (size_t[]){2}, 128);
}

TEST(a_chain_runs_through_the_rows_of_a_range) {
    check_chain("get_group_id(1) * get_num_groups(0) + get_group_id(0)", 2, (size_t[]){32, 48},
                (size_t[]){4, 2}, 8 * 24);
}

TEST(a_chain_needs_no_local_size) {
    check_chain("get_global_id(0)", 1, (size_t[]){4001}, NULL, 4001);
    check_chain("get_global_id(1)", 2, (size_t[]){7, 500}, NULL, 500);
}

TEST(all_hold_with_one_thread) { rerun_with("TREFOIL_THREADS", "1"); }
