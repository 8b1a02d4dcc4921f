// Small groups run as one, and groups are forgotten, only where no work-item can tell.
#include "support/test.h"

PASSES("-keep-scalar")
// Several threads may take the groups one at a time.
SETTING(TREFOIL_THREADS, "1")

enum { ITEMS = 1024 };

static const int *results_of(const char *body, size_t local_size) {
    static int results[ITEMS];
    char source[1024];
    snprintf(source, sizeof source,
             "#define G get_group_id(0)\n"
             "#define L get_local_id(0)\n"
             "#define N get_local_size(0)\n"
             "kernel void f(global int *out, int zero) { int v; %s; out[get_global_id(0)] = v; }",
             body);
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0");
    cl_mem out = make_buffer(sizeof results, NULL);
    SET_ARGS(kernel, out, 0);
    run_1d(kernel, ITEMS, local_size);
    read_buffer(out, sizeof results, results);
    return results;
}

// The expected value may use the global id, the local id l and the group's id g.
#define EXPECT_RESULTS(want, local_size, body)                                                               \
    ({                                                                                                       \
        int wanted[ITEMS];                                                                                   \
        for (int id = 0; id < ITEMS; id++) {                                                                 \
            __attribute__((unused)) int l = id % local_size, g = id / local_size;                            \
            wanted[id] = want;                                                                               \
        }                                                                                                    \
        EXPECTF(EXPECT_ARRAY(results_of(body, local_size), wanted, ITEMS), "after %s", body);                \
    })

// Breaks: global-id/uses
TEST(the_ids_may_serve_more_than_the_global_id) {
    EXPECT_RESULTS(id ^ g, 8, "v = (G * N + L) ^ G");
    EXPECT_RESULTS(l < 3 ? id : -1, 8, "v = L < 3 ? G * N + L : -1");
}

// Breaks: global-id/ratio
TEST(a_sum_of_the_ids_need_not_be_the_global_id) {
    EXPECT_RESULTS(9 * g + l, 8, "v = G * 9 + L");
    EXPECT_RESULTS(8 * g + 2 * l, 8, "v = G * N + 2 * L");
}

// Breaks: global-id/extension
TEST(a_term_of_the_global_id_may_wrap_before_it_is_extended) {
    EXPECT_RESULTS(l < 4, 8, "v = (G * N + (ulong)((uint)L - 4) + 4) >> 32");
}

// Breaks: global-id/width
TEST(the_local_id_fits_a_byte_where_the_global_id_does_not) { EXPECT_RESULTS(id, 8, "v = G * N + (uchar)L"); }

// Breaks: groups/uses
TEST(a_sub_group_ends_with_its_work_group) {
    EXPECT_RESULTS(id | 1, 2, "v = sub_group_reduce_max((int)get_global_id(0))");
    EXPECT_RESULTS(3, 2, "v = sub_group_ballot(1).x");
}

// Breaks: groups/local
TEST(small_groups_without_barriers_have_local_memory_of_their_own) {
    EXPECT_RESULTS(id, 2, "local int own[2]; own[L] = get_global_id(0); v = own[L + zero]");
}
