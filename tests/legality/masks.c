// Lanes and parts that are inactive, and memory that lies beside what the active ones touch.
#include "reference.h"

PASSES("-keep-scalar")

// Breaks: vectorize/combine-floats
TEST(each_atomic_addition_of_a_float_is_rounded) {
    cl_kernel kernel = build_kernel("kernel void f(global atomic_float *sum, global float *seen) {"
                                    "    seen[get_global_id(0)] = atomic_fetch_add(sum, 1.0f);"
                                    "}",
                                    "-cl-std=CL3.0");
    const float too_large_to_count[] = {0x1p24f};
    cl_mem sum = BUFFER_OF(too_large_to_count);
    SET_ARGS(kernel, sum, make_buffer(256 * sizeof(float), NULL));
    run_1d(kernel, 256, 0);
    EXPECT_BUFFER(sum, too_large_to_count);
}

// clang-format off

// Breaks: vectorize/gaps
TEST(the_words_between_strided_stores_keep_their_values) {
    EXPECT_AS_ON_HOST((.n = 0), out[2 * i] = x;);
}

// Breaks: vectorize/last-gap
TEST(a_strided_load_may_end_at_the_last_word_of_a_page) {
    EXPECT_AS_ON_HOST((.n = 0), out[i] = in[WORDS + 1 - 2 * w + 2 * x];);
}

// Breaks: vectorize/page
TEST(inactive_lanes_read_nothing_past_the_end_of_a_page) {
    EXPECT_AS_ON_HOST((.n = 253),
        if (x < n)
            out[i] = ((global const uchar *)(in + WORDS))[x - n];
    );
}

// Breaks: vectorize/over-access
TEST(inactive_lanes_write_nothing_past_the_end_of_a_page) {
    EXPECT_AS_ON_HOST((.n = 253, .size = {256, 1}),
        if (x < n)
            out[WORDS - n + x] = x;
    );
}

// Breaks: vectorize/table-page
TEST(a_table_that_is_shorter_than_a_vector_may_end_with_its_page) {
    EXPECT_AS_ON_HOST((.n = WORDS - 5), out[i] = (in + n)[in[i] % 5];);
}

// Breaks: vectorize/table-mask
TEST(the_table_of_an_inactive_row_is_not_read) {
    EXPECT_AS_ON_HOST((.n = WORDS),
        uint sum = product(in, x, y, w), start = in[y] & WORDS;
        if (start < (uint)n)
            sum += (in + start)[in[i] & 7];
        out[i] = sum;
    );
}

// Breaks: vectorize/masked-load
TEST(a_masked_load_stays_ahead_of_a_store) {
    EXPECT_AS_ON_HOST((.n = 0),
        uint v = x;
        if (in[i] & 4)
            v = out[HALF + i], out[HALF + i] = 7;
        out[i] = v;
    );
}

// Breaks: vectorize/mod32-start
TEST(the_index_of_an_inactive_first_lane_may_have_wrapped) {
    EXPECT_AS_ON_HOST((.n = -3),
        uint u = x + n;
        if (u < (uint)w)
            out[i] = in[u];
    );
}

// Breaks: vectorize/speculation
TEST(so_may_one_whose_stride_is_only_likely) {
    EXPECT_AS_ON_HOST((.n = -3),
        uint u = (uint)(x + n) | w >> 20;
        if (u < (uint)w)
            out[i] = in[u];
    );
}

// Breaks: vectorize/mod32-parts
TEST(the_index_of_an_inactive_first_row_may_have_wrapped) {
    EXPECT_AS_ON_HOST((.n = -1),
        uint sum = product(in, x, y, w), u = y + n;
        if (u < in[0])
            sum += in[u];
        out[i] = sum;
    );
}

// Breaks: vectorize/far-part
TEST(an_inactive_first_row_may_lie_gigabytes_from_the_buffer) {
    EXPECT_AS_ON_HOST((.n = 1),
        uint sum = product(in, x, y, w);
        if (y == 3 + ((global const uchar *)in)[y] / (255 + n))
            sum += in[(y - 3L) * (1L << 30) + (x + n)];
        out[i] = sum;
    );
}

// Breaks: vectorize/inactive-parts
TEST(a_cursor_moves_in_a_row_below_an_inactive_one) {
    EXPECT_AS_ON_HOST((.n = 16),
        if (in[HALF + i] & 1) {
            uint start = y * 16, cursor = start, sum = 0;
            for (int k = 0; k < n; k++) {
                uint v = in[k * w + x];
                sum += in[y * 16 + k] * v;
                if (v & 2)
                    cursor += in[k];
            }
            out[i] = sum, out[HALF + i] = cursor - start;
        }
    );
}

// Breaks: vectorize/dummy
TEST(an_inactive_row_makes_no_scalar_store) {
    EXPECT_AS_ON_HOST((.size = {256, 64}),
        out[i] = product(in, x, y, w);
        if (in[y] & 1)
            out[HALF + y] = 7;
    );
}

// Breaks: vectorize/divisor
TEST(an_inactive_row_does_not_divide_by_zero) {
    EXPECT_AS_ON_HOST((.n = 0),
        uint sum = product(in, x, y, w), divisor = in[y] % 4;
        if (divisor)
            out[HALF + i] = in[y + 1] / divisor;
        out[i] = sum;
    );
}

// Breaks: vectorize/transpose
TEST(a_transposition_stores_only_for_active_work_items) {
    EXPECT_AS_ON_HOST((.n = 0),
        if (in[i] & 1)
            out[x * 32 + y] = in[i];
    );
}

// Breaks: vectorize/combine-parts
TEST(each_row_updates_its_own_total) {
    EXPECT_AS_ON_HOST((.n = 0), atomic_add(out + y, product(in, x, y, w)););
}

// Breaks: epilogue/results
TEST(the_last_lanes_of_a_search_finish_it_for_each_row) {
    EXPECT_AS_ON_HOST((.group = {64, 2}),
        uint cursor = ly;
        for (ulong v = in[x] % 4096 + 2, d = 2; v % d; d++)
            cursor += d;
        out[i] = cursor + product(in, x, y, w);
    );
}
