// The functions that round to an integer, and the one that steps to a neighbouring number.
#include "generic.h"

OVERLOAD real ceil(real x) { return __builtin_elementwise_ceil(x); }
OVERLOAD real floor(real x) { return __builtin_elementwise_floor(x); }
OVERLOAD real rint(real x) { return nearest(x); }
OVERLOAD real round(real x) { return __builtin_elementwise_round(x); }
OVERLOAD real trunc(real x) { return truncated(x); }

HELPER real both_fract(real x, private real *whole) {
    *whole = floor(x);
    real part = at_most(x - *whole, from_bits(bits_of(1) - 1));
    return choose((x == 0) | (magnitude(x) == INFINITY), with_sign(0, x), part);
}

HELPER real both_modf(real x, private real *whole) {
    *whole = trunc(x);
    return with_sign(choose(x == *whole, 0, x - *whole), x);
}

SECOND_RESULT_IN_ANY_SPACE(fract, T, (real x), (x))
SECOND_RESULT_IN_ANY_SPACE(modf, T, (real x), (x))

OVERLOAD real nextafter(real x, real y) {
    real stepped = choose((x < y) == (x > 0), from_bits(bits_of(x) + 1), from_bits(bits_of(x) - 1));
    stepped = choose(x == 0, with_sign(from_bits(1), y), stepped);
    return choose((x < y) | (x > y), stepped, choose(x == y, y, x + y));
}
