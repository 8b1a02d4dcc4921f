// Values that seem to have a stride across work-items, or to be uniform, and are not.
#include "reference.h"

PASSES("-keep-scalar")

// clang-format off

// Breaks: shapes/mod32
TEST(each_half_of_a_packed_long_has_its_own_stride) {
    EXPECT_AS_ON_HOST((.n = 3, .size = {256, 1}),
        ulong pair = (ulong)x << 32 | x;
        for (int k = 0; k < n; k++, pair += (ulong)n << 32 | w)
            out[i] += in[(uint)pair] ^ in[pair >> 32];
    );
}

// Breaks: shapes/carry
TEST(lanes_that_start_anywhere_carry_into_higher_bits) {
    EXPECT_AS_ON_HOST((.n = 3), out[i] = (uint)(x + n) >> 4;);
}

// Breaks: shapes/sign
TEST(lanes_may_differ_in_their_sign) {
    EXPECT_AS_ON_HOST((.n = 0), out[i] = (int)((uint)x << 29) >> 24;);
}

// Breaks: shapes/extension
TEST(an_id_that_wraps_is_extended_in_each_lane) {
    EXPECT_AS_ON_HOST((.n = -5), ((global ulong *)out)[i] = (uint)x + n;);
}

// Breaks: shapes/narrow
TEST(a_byte_wraps_within_a_vector) {
    EXPECT_AS_ON_HOST((.n = 0), out[i] = (uchar)(x + ((global const uchar *)in)[1]););
}

// Breaks: shapes/product
TEST(a_product_keeps_the_high_half_of_an_id_that_wraps) {
    EXPECT_AS_ON_HOST((.n = -5), ((global ulong *)out)[i] = (ulong)((uint)x + n) * 3;);
}

// Breaks: shapes/mask
TEST(a_mask_may_clear_a_bit_that_differs_between_lanes) {
    EXPECT_AS_ON_HOST((.n = 0), out[i] = x & 0x7d;);
}

// Breaks: shapes/or
TEST(an_or_of_common_bits_is_no_sum) {
    EXPECT_AS_ON_HOST((.n = 3), out[i] = x | n;);
}

// Breaks: shapes/shift
TEST(a_right_shift_may_drop_bits_of_a_stride) {
    EXPECT_AS_ON_HOST((.n = 4), out[i] = (3 * (ulong)x + n) >> 1;);
}

// Breaks: shapes/shift-word
TEST(the_few_bits_that_a_long_shift_leaves_wrap_early) {
    EXPECT_AS_ON_HOST((.n = -5), out[i] = (x * (3ul << 40) + n * 0x10000000001ul) >> 40;);
}

// Breaks: shapes/select
TEST(each_lane_makes_its_own_choice_between_uniform_values) {
    EXPECT_AS_ON_HOST((.n = 3), out[i] = in[i] & 1 ? n : w;);
}

// Breaks: shapes/join-lanes shapes/join-parts
TEST(a_value_depends_on_the_way_by_which_its_work_item_came) {
    EXPECT_AS_ON_HOST((.n = 3),
        int v = n;
        if (in[i] & 1)
            out[HALF + i] = 1, v = w;
        out[i] = product(in, x, y, w) + v;
    );
}

// Breaks: shapes/exit
TEST(a_counter_differs_after_a_loop_that_lanes_leave_apart) {
    EXPECT_AS_ON_HOST((.n = 0),
        int k = 0;
        while (in[i + k] % 4)
            k++;
        out[i] = k;
    );
}

// Breaks: shapes/offset
TEST(vectors_start_anywhere_after_a_global_offset) {
    EXPECT_AS_ON_HOST((.size = {256, 1}, .group = {64, 1}, .offset = 3), out[i] = (x >> 4) * 100 + lx;);
}

// Breaks: shapes/group-size
TEST(vectors_start_anywhere_in_groups_that_are_not_whole_vectors) {
    EXPECT_AS_ON_HOST((.size = {360, 1}, .group = {36, 1}), out[i] = (x >> 4) * 100 + lx;);
}

// Breaks: vectorize/xor
TEST(the_partners_of_ids_that_start_anywhere_lie_in_two_vectors) {
    EXPECT_AS_ON_HOST((.n = 3), out[i] = in[(x + n) ^ y];);
}

// Breaks: vectorize/disjoint
TEST(an_or_is_a_sum_only_in_the_lanes_that_are_active) {
    EXPECT_AS_ON_HOST((.n = 3),
        uint u = x + n;
        if (u % 2 == 0)
            out[i] = u + 1;
    );
}

TEST(pointers_with_a_common_base_are_compared_and_subtracted_in_each_lane) {
    EXPECT_AS_ON_HOST((.n = 40),
        global const uint *row = in + y * n, *p = row + in[i] % 32, *q = row + in[i + 1] % 32;
        out[i] = (p < q) + 2 * (p == q) + 4 * (uint)(q - p) + row[1];
        for (; p < q; p++)
            out[HALF + i] += *p * (uint)(p - row);
    );
}

// The index is extended on one way into the loop alone, and the audit must not test it on the other.
TEST(an_index_that_is_undefined_at_one_entry_of_a_loop) {
    enum { ITEMS = 43, FIELDS = 31 };
    cl_kernel kernel = build_kernel("typedef struct { int a, b[30]; } record;"
                                    "kernel void f(global record *out, global const int *in, int n) {"
                                    "    uint u = 1 + (int)get_local_id(0);"
                                    "    if (in[n] == 1) goto inside;"
                                    "    again: out[u].b[3] = 5;"
                                    "    inside: out[u].a = 7;"
                                    "    if (n % 6) goto again;"
                                    "}",
                                    "");
    for (int skips = 0; skips < 2; skips++) {
        int records[(ITEMS + 1) * FIELDS] = {skips};
        cl_mem buffer = BUFFER_OF(records);
        SET_ARGS(kernel, buffer, buffer, 0);
        run_1d(kernel, ITEMS, ITEMS);
        for (int u = 1; u <= ITEMS; u++)
            records[u * FIELDS] = 7, records[u * FIELDS + 4] = skips ? 0 : 5;
        EXPECT_BUFFER(buffer, records);
    }
}
