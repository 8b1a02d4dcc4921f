// Accesses that are joined, moved or taken apart, and must still see the same bytes.
#include "reference.h"

PASSES("-scalar")

// clang-format off

// Breaks: bundle/crossing
TEST(a_load_sees_a_byte_whose_store_could_join_a_later_one) {
    EXPECT_AS_ON_HOST((.n = 0),
        global uint *record = out + 4 * i;
        ((global uchar *)record)[3] = 7;
        uint last = record[2];
        ((global uchar *)record)[4] = last;
        out[HALF + i] = record[0] - last;
    );
}

// Breaks: bundle/load
TEST(a_load_sees_a_store_that_follows_its_neighbour) {
    EXPECT_AS_ON_HOST((.n = 0),
        global uint *record = out + 4 * i;
        uint second = record[1];
        ((global uchar *)record)[2] = 7;
        out[HALF + i] = record[0] - second;
    );
}

// Breaks: bundle/store
TEST(a_store_stays_ahead_of_a_load_of_its_bytes) {
    EXPECT_AS_ON_HOST((.n = 0),
        global uchar *record = (global uchar *)(out + 4 * i);
        record[0] = x;
        record[1] = out[4 * i] * 77 >> 3;
    );
}

// Breaks: bundle/alias
TEST(a_load_sees_a_store_at_an_unknown_distance) {
    EXPECT_AS_ON_HOST((.n = 1),
        global uint *record = out + 4 * i;
        uint first = record[0];
        record[n] = 7;
        out[HALF + i] = record[1] - first;
    );
}

// Breaks: bundle/effect
TEST(a_load_sees_an_atomic_update) {
    EXPECT_AS_ON_HOST((.n = 0),
        global uint *record = out + 4 * i;
        uint first = record[0];
        atomic_add(record + 1, 7);
        out[HALF + i] = record[1] - first;
    );
}

// Breaks: bundle/cast
TEST(the_byte_after_the_largest_indexes_the_first_element) {
    EXPECT_AS_ON_HOST((.n = 0),
        uchar index = ((global const uchar *)in)[i], next = index + 1;
        out[i] = in[index] - in[next];
    );
}

// Breaks: bundle/elements
TEST(words_may_lie_a_part_of_a_word_apart) {
    EXPECT_AS_ON_HOST((.n = 0),
        global const uchar *record = (global const uchar *)(in + 4 * i);
        out[i] = *(global const unaligned *)record - *(global const unaligned *)(record + 6);
    );
}

// Breaks: bundle/gap
TEST(the_field_between_two_stores_keeps_its_value) {
    EXPECT_AS_ON_HOST((.n = 0), out[4 * i] = x, out[4 * i + 2] = y;);
}

// Breaks: copies/overlap
TEST(a_long_move_may_overlap_its_source) {
    EXPECT_AS_ON_HOST((.size = {256, 1}), __builtin_memmove(out + 64 * i + 1, out + 64 * i, 200););
}

// Breaks: distinct/overlap
TEST(two_arguments_may_be_one_buffer) {
    EXPECT_AS_ON_HOST((.in_place = true),
        out[i] = in[i] + 1;
        out[HALF + i] = in[i];
    );
}
