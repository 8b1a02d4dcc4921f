// Arguments and arithmetic that have broken other runtimes.
#include "support/test.h"

enum { ITEMS = 40 };

TEST(division_that_would_trap_spoils_no_other_item) {
    const struct {
        const char *options;
        cl_long lowest;
    } types[] = {{"-D T=char", CL_CHAR_MIN}, {"-D T=int", CL_INT_MIN}, {"-D T=long", CL_LONG_MIN}};
    for (size_t t = 0; t < COUNT(types); t++) {
        const char *source = SOURCE(kernel void f(global long *x, global const long *y) {
            size_t i = get_global_id(0);
            x[i] = (T)x[i] / (T)y[i] * 10 + (T)x[i] % (T)y[i];
        });
        cl_kernel k = build_kernel(source, types[t].options);
        cl_long x[ITEMS], y[ITEMS], got[ITEMS];
        for (int i = 0; i < ITEMS; i++)
            x[i] = i % 7 ? 3 * i - 50 : types[t].lowest, y[i] = i % 4 - 1;
        cl_mem dividends = BUFFER_OF(x), divisors = BUFFER_OF(y);
        SET_ARGS(k, dividends, divisors);
        run_1d(k, ITEMS, 0);
        read_buffer(dividends, sizeof got, got);
        for (int i = 0; i < ITEMS; i++)
            if (y[i] != 0 && i % 7)
                EXPECT_EQ(got[i], x[i] / y[i] * 10 + x[i] % y[i]);
    }
}

TEST(structs_and_triples_arrive_whole_and_belong_to_each_item) {
    const char *source = SOURCE(
        typedef struct {
            uchar kind;
            double3 place;
            ushort counts[5];
        } Body;
        typedef struct { char a, b, c; } Bytes;
        kernel void f(global int *out, char first, Body body, short3 triple, Bytes bytes, char last) {
            int id = get_global_id(0);
            body.counts[id % 5] += id;
            bytes.b += id;
            out[id] =
                first + body.kind + (int)body.place.z + body.counts[2] + triple.z + bytes.b + bytes.c + last;
        });
    cl_kernel k = build_kernel(source, "");
    struct {
        cl_uchar kind;
        cl_double3 place;
        cl_ushort counts[5];
    } body = {200, {{1, 2, 1e6}}, {0, 0, 50000, 0, 0}};
    struct {
        char a, b, c;
    } bytes = {1, 2, 4};
    cl_short3 triple = {{0, 0, -3000}};
    int want[ITEMS];
    for (int id = 0; id < ITEMS; id++)
        want[id] = -8 + 200 + 1000000 + 50000 + (id % 5 == 2 ? id : 0) - 3000 + 2 + id + 4 + 16;
    cl_mem out = make_buffer(sizeof want, NULL);
    SET_ARGS(k, out, (cl_char)-8, body, triple, bytes, (cl_char)16);
    run_1d(k, ITEMS, 20);
    EXPECT_BUFFER(out, want);
}
