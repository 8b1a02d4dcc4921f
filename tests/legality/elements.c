// Comparisons and sums that spell out the elements of source vectors, which only width 1 keeps whole.
#include "reference.h"

PASSES("-widen")

// clang-format off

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
