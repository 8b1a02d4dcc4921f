// Sine, cosine and tangent.
#include "generic.h"

DECLARE_LOWERED(__sleef_sin, real x);
DECLARE_LOWERED(__sleef_cos, real x);
DECLARE_LOWERED(__sleef_tan, real x);

// Pi as a sum of three numbers, which is enough for arguments up to REDUCTION_LIMIT.
#define PI_HIGH BY_TYPE(0x1.921fb6p+1f, 0x1.921fb54442d18p+1)
#define PI_MIDDLE BY_TYPE(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53)
#define PI_LOW BY_TYPE(-0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109)
#define REDUCTION_LIMIT BY_TYPE(0x1p16f, 0x1p40)

// Has SLEEF compute the elements whose argument needs more of pi.
#define FALL_BACK_IF_LARGE(function, x, result)                                                              \
    if (RARELY(magnitude(x) > REDUCTION_LIMIT))                                                              \
    result = choose(magnitude(x) > REDUCTION_LIMIT, LOWERED(function)(x), result)

// Returns a - n unit pi, for a unit that is a power of two.
HELPER real reduce_by_pi(real a, real n, T unit) {
    a = exact_multiply_add(n, -unit * PI_HIGH, a);
    a = exact_multiply_add(n, -unit * PI_MIDDLE, a);
    return multiply_add(n, -unit * PI_LOW, a);
}

// Returns the sign bit if an integer that was added to ROUNDER has a bit set.
HELPER word sign_from_bit(real rounded, int bit) { return bits_of(rounded) << (BITS(T) - 1 - bit); }

// Returns sin(r), for r up to pi/2. Rounding must not take it past 1: programs pass it on to acos and sqrt.
HELPER real half_wave(real r) {
    real z = r * r, sine = within(multiply_add(r * z, POLYNOMIAL(SIN, z), r), 1);
    // Unless it is fused, the polynomial falls short at the peak, where cos(0) must be exact.
    return __has_fma() ? sine : choose(magnitude(r) == PI_HIGH / 2, with_sign(1, r), sine);
}

OVERLOAD real sin(real x) {
    real a = magnitude(x), rounded = multiply_add(a, M_1_PI, ROUNDER);
    real result =
        flipped(half_wave(reduce_by_pi(a, rounded - ROUNDER, 1)), sign_from_bit(rounded, 0) ^ bits_of(x));
    FALL_BACK_IF_LARGE(__sleef_sin, x, result);
    return result;
}

OVERLOAD real cos(real x) {
    real a = magnitude(x), rounded = multiply_add(a, M_1_PI, 0.5) + ROUNDER;
    real result = flipped(half_wave(reduce_by_pi(a, rounded - ROUNDER - 0.5f, 1)), sign_from_bit(rounded, 0));
    FALL_BACK_IF_LARGE(__sleef_cos, x, result);
    return result;
}

// Returns |x| - n pi/2, which is at most pi/4, and gives n + ROUNDER.
HELPER real reduce_to_octant(real x, private real *rounded) {
    *rounded = multiply_add(magnitude(x), M_2_PI, ROUNDER);
    return reduce_by_pi(magnitude(x), *rounded - ROUNDER, 0.5);
}

HELPER mask is_odd(real rounded) { return (bits_of(rounded) & 1) != 0; }

HELPER word sign_of_cosine(real rounded) { return sign_from_bit(rounded, 1) ^ sign_from_bit(rounded, 0); }

HELPER real both_sincos(real x, private real *cosine) {
    real rounded, r = reduce_to_octant(x, &rounded), z = r * r;
    real s = multiply_add(r * z, POLYNOMIAL(OCTANT_SIN, z), r),
         c = multiply_add(z, POLYNOMIAL(OCTANT_COS, z), 1);
    real sine = flipped(choose(is_odd(rounded), c, s), sign_from_bit(rounded, 1) ^ bits_of(x));
    *cosine = flipped(choose(is_odd(rounded), s, c), sign_of_cosine(rounded));
    FALL_BACK_IF_LARGE(__sleef_sin, x, sine);
    FALL_BACK_IF_LARGE(__sleef_cos, x, *cosine);
    return sine;
}

// Returns tan(r + n pi/2), where rounded is n + ROUNDER.
HELPER real octant_tangent(real r, real rounded) {
    real z = r * r, t = multiply_add(r * z, POLYNOMIAL(OCTANT_TAN, z), r);
    return choose(is_odd(rounded), -1 / t, t);
}

HELPER real tangent(real x) {
    real rounded, r = reduce_to_octant(x, &rounded);
    return flipped(octant_tangent(r, rounded), bits_of(x));
}

OVERLOAD real tan(real x) {
    real result = tangent(x);
    FALL_BACK_IF_LARGE(__sleef_tan, x, result);
    return result;
}

// Returns x less the nearest even integer.
HELPER real within_turn(real x) { return multiply_add(nearest(0.5f * x), -2, x); }

// Adding zero makes a zero positive.
OVERLOAD real sinpi(real x) {
    real t = within_turn(magnitude(x)), reflected = at_least(at_most(t, 1 - t), -1 - t);
    return flipped(half_wave(multiply_add(reflected, PI_HIGH, 0)), bits_of(x));
}

OVERLOAD real cospi(real x) { return half_wave((0.5f - magnitude(within_turn(x))) * PI_HIGH); }

OVERLOAD real tanpi(real x) {
    real t = within_turn(magnitude(x)), rounded = multiply_add(t, 2, ROUNDER);
    real r = multiply_add(rounded - ROUNDER, -0.5, t) * PI_HIGH;
    // This gives zeros and poles the signs that sinpi(x) / cospi(x) has.
    r = choose(r == 0, flipped(REAL(0), sign_of_cosine(rounded)), r);
    return flipped(octant_tangent(r, rounded), bits_of(x));
}

SECOND_RESULT_IN_ANY_SPACE(sincos, T, (real x), (x))

#if IS_FLOAT
// Returns sin(x - n pi), negated if rounded is odd. It stays bounded however large x is.
HELPER real coarse_wave(real x, real n, real rounded) {
    real r = multiply_add(n, -PI_MIDDLE, exact_multiply_add(n, -PI_HIGH, x)), z = r * r;
    return flipped(within(multiply_add(r * z, POLYNOMIAL(COARSE_SIN, z), r), 1), sign_from_bit(rounded, 0));
}

OVERLOAD real __relaxed_sin(real x) {
    real rounded = multiply_add(x, M_1_PI, ROUNDER);
    return coarse_wave(x, rounded - ROUNDER, rounded);
}

OVERLOAD real __relaxed_cos(real x) {
    real rounded = multiply_add(x, M_1_PI, 0.5) + ROUNDER;
    return coarse_wave(x, rounded - ROUNDER - 0.5f, rounded);
}

OVERLOAD real __relaxed_tan(real x) { return tangent(x); }
#endif
