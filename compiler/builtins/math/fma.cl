// Multiplication with addition. Without an instruction for it, fma follows Boldo and Melquiond: a sum that
// is rounded to odd can be rounded again, to fewer bits, with no harm.
#include "generic.h"

HELPER real sum_error(real a, real b) {
    real sum = a + b, b_part = sum - a;
    return (a - (sum - b_part)) + (b - b_part);
}

// Returns a + b if that is exact, and otherwise whichever neighbour has its last bit set.
HELPER real sum_to_odd(real a, real b) {
    real sum = a + b, error = sum_error(a, b);
    word toward_zero = bits_of(sum) - ((bits_of(sum) ^ bits_of(error)) >> (BITS(T) - 1));
    return choose(magnitude(error) > 0, from_bits(toward_zero | 1), sum);
}

OVERLOAD real mad(real a, real b, real c) { return contracted(a, b, c); }

#if IS_FLOAT
OVERLOAD VECTOR(half, N) fma(VECTOR(half, N) a, VECTOR(half, N) b, VECTOR(half, N) c) {
    return CONVERT(half, N, sum_to_odd(CONVERT(T, N, a) * CONVERT(T, N, b), CONVERT(T, N, c)));
}
#else
OVERLOAD VECTOR(float, N) fma(VECTOR(float, N) a, VECTOR(float, N) b, VECTOR(float, N) c) {
    if (__has_fma())
        return __builtin_elementwise_fma(a, b, c);
    return CONVERT(float, N, sum_to_odd(CONVERT(T, N, a) * CONVERT(T, N, b), CONVERT(T, N, c)));
}

OVERLOAD real fma(real a, real b, real c) {
    if (__has_fma())
        return __builtin_elementwise_fma(a, b, c);
    real product = a * b, sum = product + c;
    mask zero = (a == 0) | (b == 0);
    real result = choose(zero, sum, sum + sum_to_odd(sum_error(product, c), product_error(a, b)));
    // Near either end of the range the errors are not exact, and the C library is called for each element.
    mask extreme =
        !zero & !((magnitude(product) > 0x1p-900) & (magnitude(product) < 0x1p1020) & is_finite(result));
    if (RARELY(extreme))
        result = __builtin_elementwise_fma(a, b, c);
    return result;
}
#endif
