// Ranges of one dimension that run as rows.
#include "reference.h"

PASSES("-keep-scalar,-keep-linear")

// clang-format off

// Breaks: delinearize/end
TEST(nothing_runs_past_the_end_of_a_short_last_row) {
    EXPECT_AS_ON_HOST((.n = 48, .size = {1000, 1}), out[x] = x / n * 100 + x % n;);
}

// Breaks: delinearize/divisor
TEST(a_second_divisor_gives_neither_the_row_nor_the_column) {
    EXPECT_AS_ON_HOST((.n = 48, .size = {960, 1}),
        out[x] = x / n;
        out[HALF + x] = x % (n + 1);
    );
}

// Breaks: delinearize/cast
TEST(the_low_byte_of_the_id_is_not_compared_by_rows) {
    EXPECT_AS_ON_HOST((.size = {960, 1}),
        out[x] = x / 48;
        if ((signed char)x < 3)
            out[HALF + x] = 1;
    );
}

// Breaks: delinearize/sign
TEST(no_id_is_below_a_negative_bound) {
    EXPECT_AS_ON_HOST((.n = 48, .size = {960, 1}), out[x] = x / n * 2 + (x < n - w););
}
