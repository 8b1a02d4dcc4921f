// The remainders of division, which are exact.
#include "generic.h"

// A real holds a quotient of this many bits with room to spare.
#define QUOTIENT_BITS (FRACTION_BITS - 3)

// Returns a modulo b, and the quotient, which must have few bits. Neither a nor b is negative.
HELPER real short_remainder(real a, real b, private real *whole) {
    // Without a fused instruction, the product could overflow.
    real shrink = __has_fma() ? REAL(1) : choose(a > 0x1p100f, 0.25, 1);
    real q = truncated(a / b), r = exact_multiply_add(-q, b * shrink, a * shrink) / shrink;
    r = choose(q == 0, a, r);
    *whole = choose(r < 0, q - 1, q);
    return choose(r < 0, r + b, r);
}

// Returns a modulo b. It is long division, whose digits have QUOTIENT_BITS.
HELPER real positive_remainder(real a, real b) {
    real whole, limit = b * (4ul << QUOTIENT_BITS);
    a = choose(is_finite(a) & (b > 0), a, NAN);
    while (RARELY(a > limit)) {
        real e, unused;
        split(a, &e);
        real multiple = scale(split(b, &unused), e - QUOTIENT_BITS);
        a = choose(a > limit, short_remainder(a, multiple, &whole), a);
    }
    return short_remainder(a, b, &whole);
}

// Scales up a division whose partial remainders could be flushed, and returns the factor that scales its
// remainder back. So that a cannot overflow, it first loses multiples of the scaled b, which leaves the low
// bits of the quotient as they are.
HELPER real avoid_denormals(private real *a, private real *b) {
    const T growth = 0x1p60f;
    mask tiny = *b < CLEAR_OF_DENORMALS;
    if (!__flushes_denormals() || !RARELY(tiny))
        return 1;
    real grown = *b * growth;
    *a = choose(tiny, positive_remainder(*a, grown) * growth, *a);
    *b = choose(tiny, grown, *b);
    return choose(tiny, 1 / growth, 1);
}

OVERLOAD real fmod(real x, real y) {
    real a = magnitude(x), b = magnitude(y), unit = avoid_denormals(&a, &b);
    return with_sign(positive_remainder(a, b) * unit, x);
}

HELPER real both_remquo(real x, real y, private integer *low_bits) {
    real a = magnitude(x), b = magnitude(y), unit = avoid_denormals(&a, &b), whole;
    real r = short_remainder(positive_remainder(a, 128 * b), b, &whole);
    mask up = (r > b - r) | ((r == b - r) & ((bits_of(whole + ROUNDER) & 1) != 0));
    whole = choose(r == r, choose(up, whole + 1, whole), 0);
    *low_bits = CONVERT(int, N, flipped(choose(whole == 128, 0, whole), bits_of(x) ^ bits_of(y)));
    return flipped(choose(up, r - b, r) * unit, bits_of(x));
}

OVERLOAD real remainder(real x, real y) {
    integer unused;
    return both_remquo(x, y, &unused);
}

SECOND_RESULT_IN_ANY_SPACE(remquo, int, (real x, real y), (x, y))
