// Private arrays, which are interleaved or kept in registers, and structs that are passed by value.
#include "reference.h"

PASSES("-keep-scalar")

TEST(a_table_in_a_struct_argument_may_be_shorter_than_a_vector) {
    enum { ITEMS = 256 };
    struct {
        uchar rows[2][4];
    } table = {{{2, 3, 5, 7}, {11, 13, 17, 19}}};
    cl_kernel kernel = build_kernel("typedef struct { uchar rows[2][4]; } Table;"
                                    "kernel void f(global uint *a, Table table, int row) {"
                                    "    a[get_global_id(0)] = table.rows[row][a[get_global_id(0)] & 3];"
                                    "}",
                                    "");
    uint *want = random_words(IN_SEED);
    for (int i = 0; i < ITEMS; i++)
        want[i] = table.rows[1][want[i] & 3];
    cl_mem a = random_buffer(IN_SEED);
    SET_ARGS(kernel, a, table, 1);
    run_1d(kernel, ITEMS, 0);
    EXPECT_BUFFER_N(a, want, ITEMS);
}

// clang-format off

// Breaks: private/addresses
TEST(pointers_into_two_arrays_are_never_equal) {
    EXPECT_AS_ON_HOST((.n = 37),
        uint a[40], b[40];
        for (int k = 0; k < n; k++)
            a[k] = i + k, b[k] = 0;
        for (uint *from = a, *to = b; from < a + n; from++, to++)
            if (to != from)
                *to = *from;
        out[i] = b[i % n];
    );
}

// Breaks: private/element
TEST(a_word_may_straddle_two_elements_of_a_long_array) {
    EXPECT_AS_ON_HOST((.n = 37),
        uint a[40];
        for (int k = 0; k < n; k++)
            a[k] = in[i + k];
        out[i] = *(unaligned *)((uchar *)a + x % 128);
    );
}

// Breaks: select/alignment
TEST(a_word_may_straddle_two_elements_of_a_short_array) {
    EXPECT_AS_ON_HOST((.n = 0),
        uint a[4] = {in[i], in[i + 1], in[i + 2], in[i + 3]};
        out[i] = *(unaligned *)((uchar *)a + x % 13);
    );
}
