// Checked kernels find divergent barriers, and data races in local memory.
#include "reports.h"

#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE);"

TEST(finds_a_barrier_that_some_skip) {
    EXPECT_CONTAINS(report_for("if (l == 40)\n" BARRIER, 0),
                    "k.cl:2: kernel f, work-item 40: divergent barrier: work-item ");
    EXPECT_CONTAINS(report_for("if (i >= n) return;\n" BARRIER "a[i] = 1;", 63),
                    "work-item 63 of the same work-group ends");
    EXPECT_CONTAINS(report_for("for (int j = 0; j <= l / 32; j++)\n" BARRIER, 0), "ends without reaching it");
    EXPECT_CONTAINS(report_for("if (l % 2)\n" BARRIER "else\n" BARRIER, 0),
                    "waits at another barrier, at k.cl:");
    EXPECT_CONTAINS(report_for("if (l) a[i] = work_group_reduce_add(l);", 0), "divergent barrier");
}

TEST(accepts_barriers_that_whole_groups_skip) {
    cl_kernel k = kernel_with("if (i < n) return; for (int j = 0; j < get_group_id(0); j++)" BARRIER
                              "if (l) return; a[i] = 1;",
                              16);
    EXPECT_STRING(report_1d(k, 60, 16), "");
}

TEST(names_both_sides_of_a_race) {
    cl_kernel k = build_kernel("#line 1 \"k.cl\"\n"
                               "kernel void f(global int *a) {\n"
                               "    local int sum[2];\n"
                               "    if (get_global_id(0) == 5 && get_global_id(1) == 2) sum[1] = 1;\n"
                               "    if (get_global_id(0) == 6 && get_global_id(1) == 3) *a = sum[1];\n"
                               "}",
                               "");
    SET_ARGS(k, make_buffer(4, NULL));
    EXPECT_CONTAINS(
        report_of(k, 2, (size_t[]){8, 4}, (size_t[]){4, 2}),
        "k.cl:4: kernel f, work-item 6,3: data race: read of 4 bytes at offset 4 of local variable sum, "
        "whose size is 8; no barrier parts it from the write by work-item 5,2 at k.cl:3\n");
}

static const char *const races[] = {
    "shared[l] = l; a[i] = shared[63 - l];",
    "a[i] = shared[0]; if (l == 63) shared[0] = 1;",
    "shared[l / 2] = l;",
    "shared[l] = l;" BARRIER
    "for (int s = 32; s; s /= 2) if (l < s) ((volatile local int *)shared)[l] += shared[l + s];",
    "if (l == 0) shared[0] = 0; atomic_inc(shared);",
    "atomic_inc(shared); a[i] = shared[0];",
    "if (l == 1) ((local char *)shared)[3] = 1; if (l == 2) a[i] = shared[0];",
    "int *g = n ? (int *)a : shared; g[0] = l;",
    "for (int j = 0; j < 2; j++) { shared[l] = j + l;" BARRIER "a[i] += shared[l ^ 1]; }",
};

TEST(finds_races) {
    for (size_t i = 0; i < COUNT(races); i++)
        EXPECTF(strstr(report_for(races[i], 0), "data race"), "no race in %s", races[i]);
}

static const char *const harmless[] = {
    "shared[l] = l; shared[l] += 1;" BARRIER "a[i] = shared[63 - l] + shared[0];",
    "shared[0] = 1;" BARRIER "a[i] = shared[0];",
    "((local char *)shared)[l] = l;" BARRIER "a[i] = shared[l / 4];",
    "if (l == 0) shared[0] = 0;" BARRIER "shared[1 + atomic_inc(shared) / 2] = 2;",
    "if (l == 0) shared[0] = 0;" BARRIER
    "int old; do old = *(volatile local int *)shared; while (atomic_cmpxchg(shared, old, old + l) != old);",
    "shared[l] = l; sub_group_barrier(CLK_LOCAL_MEM_FENCE); a[i] = shared[l ^ 1];",
    "a[i] = work_group_scan_inclusive_add(l) + work_group_broadcast(l, 3);",
    "event_t e = async_work_group_copy(shared, a, 64, 0); wait_group_events(1, &e); n = shared[63 - l];",
};

TEST(accepts_what_is_ordered) {
    for (size_t i = 0; i < COUNT(harmless); i++)
        EXPECT_STRING(report_for(harmless[i], 0), "");
}

TEST(starts_each_group_afresh) {
    cl_kernel k = kernel_with("shared[(l + get_group_id(0)) % 4] = i;", 0);
    for (int run = 0; run < 2; run++)
        EXPECT_STRING(report_1d(k, 4096, 4), "");
}
