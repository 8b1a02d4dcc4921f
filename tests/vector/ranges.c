// Kernels whose range the compiler cuts up in its own way, against the same expressions on the host.
#include "older.h"

enum { MOST = 1 << 15 };

static int in[2 * MOST], want[MOST];

static cl_mem input(void) {
    for (int i = 0; i < 2 * MOST; i++)
        in[i] = i * 7 + 1;
    return BUFFER_OF(in);
}

// Runs a kernel whose first argument is its output, and checks that nothing follows the range's part of it.
static void expect_range(cl_kernel kernel, cl_uint dims, const size_t *global, const size_t *local) {
    cl_mem out = make_buffer(sizeof want, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    run_nd(kernel, dims, global, local);
    EXPECT_BUFFER(out, want);
    CHECK(clReleaseMemObject(out));
    memset(want, 0, sizeof want);
}

static const char transposition[] =
    SOURCE(kernel void f(global int *out, global const int *in, T w, T bound) {
        T i = get_global_id(0), row = i / W, column = i % W;
        out[i] = in[(column * get_global_size(0) / 64 + row) % 65536] + 2 * (i < bound) + (bound == i);
    });

static void expect_transposition(cl_kernel kernel, int items, int w, int bound) {
    for (int i = 0; i < items; i++)
        want[i] = in[((size_t)(i % w) * (size_t)items / 64 + (size_t)(i / w)) % 65536] + 2 * (i < bound) +
                  (bound == i);
    expect_range(kernel, 1, (size_t[]){(size_t)items}, NULL);
}

PASSES("-keep-linear,verify")

TEST(one_kernel_takes_rows_of_any_length) {
    const int lengths[] = {100, 3, 16, 15, 1, -40, 257, 1250, 1251, 9999, 10000, 1 << 30, 64};
    cl_kernel kernel = build_kernel(transposition, "-DT=int -DW=w");
    cl_mem source = input();
    for (size_t i = 0; i < COUNT(lengths); i++) {
        int bound = (int)i * 901 - 1000;
        SET_ARGS(kernel, source, source, lengths[i], bound);
        expect_transposition(kernel, 10000, lengths[i], bound);
    }
}

TEST(the_first_launch_may_have_rows_that_are_too_short) {
    cl_kernel kernel = build_kernel(transposition, "-DT=long -DW=w");
    cl_mem source = input();
    for (int w = 5; w < 1000; w *= 11) {
        SET_ARGS(kernel, source, source, (cl_long)w, (cl_long)-w);
        expect_transposition(kernel, 7001, w, -w);
    }
}

TEST(rows_of_a_constant_length_take_any_range) {
    const int ranges[] = {MOST, 1, 511, 512, 513, 30001};
    cl_kernel kernel = build_kernel(transposition, "-DT=uint -DW=64");
    cl_mem source = input();
    SET_ARGS(kernel, source, source, 0, 520);
    for (size_t i = 0; i < COUNT(ranges); i++)
        expect_transposition(kernel, ranges[i], 64, 520);
}

// Of these indices, only some are functions of the global ids.
#define PORTED(name, ...)                                                                                    \
    TEST(name) {                                                                                             \
        cl_kernel kernel =                                                                                   \
            build_kernel("kernel void f(global int *out) {"                                                  \
                         "    int bx = get_group_id(0), by = get_group_id(1), tx = get_local_id(0), ty = "   \
                         "get_local_id(1);"                                                                  \
                         "    int w = get_local_size(0), h = get_local_size(1), across = get_num_groups(0);" \
                         "    out[(by * h + ty) * across * w + bx * w + tx] = " #__VA_ARGS__ "; }",          \
                         "");                                                                                \
        for (int w = 1, h = 12; w <= 64; w *= 4, h /= 2) {                                                   \
            for (int across = 192 / w, i = 0; i < 192 * 24; i++) {                                           \
                int bx = i % 192 / w, tx = i % w, by = i / 192 / h, ty = i / 192 % h;                        \
                want[i] = (int)(__VA_ARGS__), (void)(bx + by + tx + ty + across);                            \
            }                                                                                                \
            expect_range(kernel, 2, (size_t[]){192, 24}, (size_t[]){(size_t)w, (size_t)h});                  \
        }                                                                                                    \
    }

// clang-format off
PORTED(global_ids, 3 * tx + across - (ty + h * by) * 1000 + bx * 3 * w)
PORTED(scaled_and_extended, ((long)(unsigned)(tx * 0x100000u) + (long)bx * w * 0x100000) >> 20)
PORTED(wrapped_and_extended, ((long)(tx - 2u) + bx * w) >> 32)
PORTED(cut_short, (char)tx + bx * w)
PORTED(a_group_of_another_size, bx * 16 + tx)
PORTED(crossed_dimensions, by * w + tx)
PORTED(only_the_group, by + 1)
// clang-format on
