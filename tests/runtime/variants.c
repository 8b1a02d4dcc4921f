// A variant for the values of a kernel's arguments gives the same bits as the general one.
#include "support/test.h"

SETTING(TREFOIL_SPECIALIZE, "always")

enum { ITEMS = 512 };

TEST(an_argument_is_no_constant_to_a_built_in) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(global float2 * out, int n) {
                                   float x = 1 + get_global_id(0) * 0.0137f;
                                   out[get_global_id(0)] = (float2)(pown(x, n), pow(x, n + 0.5f));
                               }),
                               "");
    float first[2 * ITEMS];
    cl_mem out = make_buffer(sizeof first, NULL);
    SET_ARGS(k, out, 11);
    run_1d(k, ITEMS, 0);
    read_buffer(out, sizeof first, first);
    run_1d(k, ITEMS, 0);
    EXPECT_BUFFER(out, first);
}
