// Accesses that are joined, moved or taken apart, and must still see the same bytes.
#include "reference.h"

PASSES("-keep-scalar")

// clang-format off

// Breaks: coalesce/crossing
TEST(a_load_sees_a_byte_whose_store_could_join_a_later_one) {
    EXPECT_AS_ON_HOST((.n = 0),
        global uint *record = out + 4 * i;
        ((global uchar *)record)[3] = 7;
        uint last = record[2];
        ((global uchar *)record)[4] = last;
        out[HALF + i] = record[0] - last;
    );
}

// Breaks: coalesce/load
TEST(a_load_sees_a_store_that_follows_its_neighbour) {
    EXPECT_AS_ON_HOST((.n = 0),
        global uint *record = out + 4 * i;
        uint second = record[1];
        ((global uchar *)record)[2] = 7;
        out[HALF + i] = record[0] - second;
    );
}

// Breaks: coalesce/store
TEST(a_store_stays_ahead_of_a_load_of_its_bytes) {
    EXPECT_AS_ON_HOST((.n = 0),
        global uchar *record = (global uchar *)(out + 4 * i);
        record[0] = x;
        record[1] = out[4 * i] * 77 >> 3;
    );
}

// Breaks: coalesce/alias
TEST(a_load_sees_a_store_at_an_unknown_distance) {
    EXPECT_AS_ON_HOST((.n = 1),
        global uint *record = out + 4 * i;
        uint first = record[0];
        record[n] = 7;
        out[HALF + i] = record[1] - first;
    );
}

// Breaks: coalesce/effect
TEST(a_load_sees_an_atomic_update) {
    EXPECT_AS_ON_HOST((.n = 0),
        global uint *record = out + 4 * i;
        uint first = record[0];
        atomic_add(record + 1, 7);
        out[HALF + i] = record[1] - first;
    );
}

// Breaks: affine/extension
TEST(the_byte_after_the_largest_indexes_the_first_element) {
    EXPECT_AS_ON_HOST((.n = 0),
        uchar index = ((global const uchar *)in)[i], next = index + 1;
        out[i] = in[index] - in[next];
    );
}

// Breaks: coalesce/elements
TEST(words_may_lie_a_part_of_a_word_apart) {
    EXPECT_AS_ON_HOST((.n = 0),
        global const uchar *record = (global const uchar *)(in + 4 * i);
        out[i] = *(global const unaligned *)record - *(global const unaligned *)(record + 6);
    );
}

// Breaks: coalesce/gap
TEST(the_field_between_two_stores_keeps_its_value) {
    EXPECT_AS_ON_HOST((.n = 0), out[4 * i] = x, out[4 * i + 2] = y;);
}

// Breaks: copies/overlap
TEST(a_long_move_may_overlap_its_source) {
    EXPECT_AS_ON_HOST((.size = {256, 1}), __builtin_memmove(out + 64 * i + 1, out + 64 * i, 200););
}

// Breaks: alias/overlap
TEST(two_arguments_may_be_one_buffer) {
    EXPECT_AS_ON_HOST((.in_place = true),
        out[i] = in[i] + 1;
        out[HALF + i] = in[i];
    );
}

// The constant parts of these offsets lie on both sides of 2^31 bytes, and the sums wrap to small indices.
TEST(a_load_sees_a_store_whose_offset_wraps) {
    EXPECT_AS_ON_HOST((.n = 0),
        uint at = 4 * (i ^ (in[0] & 1)) - 0x1fffffffu;
        uint first = out[at + 0x20000001u];
        *(global unaligned_long *)(out + (at + 0x1fffffffu)) = 0x700000007;
        out[HALF + i] = first * out[at + 0x20000000u];
    );
}

TEST(a_short_table_may_start_at_any_offset_from_its_index) {
    EXPECT_AS_ON_HOST((.n = 0),
        const uint words[7] = {3, 5, 7, 11, 13, 17, 19};
        size_t k = in[i] & 31, few = k & 7;
        out[i] = few ? words[few - 1] : 0;
        out[HALF + i] = k >= 20 && k < 27 ? (words + k)[-20] + (in + k)[-20] : 0;
    );
}

TEST(permuted_elements_may_lie_at_any_offset_from_their_index) {
    EXPECT_AS_ON_HOST((.n = 5, .group = {64, 1}),
        uint other = (uint)x ^ n;
        if (x % 3)
            (out + other)[y * w + 5] = (in + other)[n] + (in + other)[3];
    );
}
