// The functions that take a number's exponent apart from its mantissa, and put them together.
#include "generic.h"

OVERLOAD real logb(real x) {
    if (__has_math_instructions())
        return LOWERED(__cpu_exponent)(x);
    real e, m = split(magnitude(x), &e);
    return choose(m < 1, e - 1, e);
}

OVERLOAD integer ilogb(real x) {
    real e = logb(x);
    integer special = CONVERT(int, N, x == 0) ? (integer)FP_ILOGB0 : (integer)INT_MAX;
    _Static_assert(FP_ILOGBNAN == INT_MAX, "a NaN is treated as an infinity is");
    return CONVERT(int, N, is_finite(e)) ? CONVERT(int, N, choose(is_finite(e), e, 0)) : special;
}

HELPER real both_frexp(real x, private integer *exponent) {
    real e = logb(x), n = choose(is_finite(e), e + 1, 0);
    *exponent = CONVERT(int, N, n);
    return scale(x, -n);
}

SECOND_RESULT_IN_ANY_SPACE(frexp, int, (real x), (x))

OVERLOAD real ldexp(real x, integer exponent) {
    real n = CONVERT(T, N, exponent);
    if (__has_math_instructions())
        return scale(x, n);
    real result = x * power_of_two(n);
    mask far = magnitude(n) >= EXPONENT_BIAS;
    if (RARELY(far)) {
        real e, m = split(magnitude(x), &e);
        real scaled = with_sign(scale(m, within(e + n, EXPONENT_BIAS + 64)), x);
        result = choose(far, choose(is_finite(e), scaled, x), result);
    }
    return result;
}

#if N + 0
OVERLOAD real ldexp(real x, int exponent) { return ldexp(x, (integer)exponent); }
#endif
