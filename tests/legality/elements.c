// Operations that spell out the elements of source vectors, which only width 1 keeps whole.
#include "reference.h"

PASSES("width=1")

// clang-format off

TEST(a_chain_of_operations_on_each_element_keeps_their_places) {
    EXPECT_AS_ON_HOST((.n = 3),
        uint8 a = ((global const uint8 *)in)[i / 2], b = ((global const uint8 *)in)[i / 2 + 1];
        uint p = (n - a[0]) * b[0] >> n, q = (n - a[2]) * b[2] >> n;
        uint r = (n - a[5]) * b[5] >> n, s = (n - a[7]) * b[7] >> n;
        out[i] = (p < a[0]) + 2 * (q < a[2]) + 4 * (r < a[5]) + 8 * (s < a[7]);
        out[i] += 16 * (p ^ 3 * q ^ 5 * r ^ 7 * s);
    );
}

TEST(an_unsigned_element_is_compared_with_a_signed_one_as_an_int) {
    EXPECT_AS_ON_HOST((.n = 0),
        uint4 a = ((global const uint4 *)in)[i] * 40503, b = ((global const uint4 *)in)[i + 1] * 50021;
        out[i] = ((unsigned short)a[0] >= (short)b[0]) + ((unsigned short)a[1] >= (short)b[1]) +
                 ((unsigned short)a[2] >= (short)b[2]) + ((unsigned short)a[3] >= (short)b[3]);
    );
}

// Breaks: elements/index
TEST(elements_may_be_compared_with_those_of_another_index) {
    EXPECT_AS_ON_HOST((.n = 0),
        uint4 a = ((global const uint4 *)in)[i], b = ((global const uint4 *)in)[i + 1];
        out[i] = (a[0] < b[1]) + 2 * (a[1] < b[2]) + 4 * (a[2] < b[3]) + 8 * (a[3] < b[0]);
    );
}

TEST(a_sum_may_take_elements_of_two_vectors) {
    EXPECT_AS_ON_HOST((.size = {256, 1}),
        uint8 a = ((global const uint8 *)in)[i], b = ((global const uint8 *)in)[i + 1];
        out[i] = a[0] + a[1] + a[2] + a[3] + b[4] + b[5] + b[6] + b[7];
    );
}

TEST(a_sum_may_leave_an_element_out) {
    EXPECT_AS_ON_HOST((.size = {256, 1}),
        uint8 a = ((global const uint8 *)in)[i];
        out[i] = a[0] + a[1] + a[2] + a[3] + a[4] + a[5] + a[7];
    );
}

TEST(a_sum_may_take_an_element_twice) {
    EXPECT_AS_ON_HOST((.size = {256, 1}),
        uint8 a = ((global const uint8 *)in)[i];
        out[i] = a[0] + a[1] + a[2] + a[0] + a[3] + a[4] + a[5] + a[6] + a[7];
    );
}
