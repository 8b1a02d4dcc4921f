// The inverse trigonometric functions.
#include "generic.h"

// The helpers take the size of a half turn in the unit of the result: pi or 1.
#define RADIAN(half_turn) (half_turn == 1 ? (T)M_1_PI : 1)

// Returns asin|x| if |x| is at most 1/2, and otherwise acos|x| / 2.
HELPER real reduced_asin(real x, T half_turn) {
    real a = magnitude(x), z = choose(a > 0.5f, multiply_add(a, -0.5, 0.5), a * a);
    real s = choose(a > 0.5f, loose_root(z), a);
    return multiply_add(s * z, POLYNOMIAL(ASIN, z), s) * RADIAN(half_turn);
}

HELPER real arcsine(real x, T half_turn) {
    real angle = reduced_asin(x, half_turn);
    return with_sign(choose(magnitude(x) > 0.5f, multiply_add(angle, -2, half_turn / 2), angle), x);
}

HELPER real arccosine(real x, T half_turn) {
    real angle = with_sign(reduced_asin(x, half_turn), x);
    return choose(magnitude(x) > 0.5f, multiply_add(angle, 2, choose(x < 0, half_turn, 0)),
                  half_turn / 2 - angle);
}

OVERLOAD real asin(real x) { return arcsine(x, M_PI); }
OVERLOAD real asinpi(real x) { return arcsine(x, 1); }
OVERLOAD real acos(real x) { return arccosine(x, M_PI); }
OVERLOAD real acospi(real x) { return arccosine(x, 1); }

// Returns the angle of the point (run, rise), in the first quadrant.
HELPER real slope_angle(real rise, real run, T half_turn, bool coarse) {
    mask steep = rise > run;
    real t = choose(steep, run, rise) / choose(steep, rise, run), z = t * t;
    real tail = BY_TYPE(coarse ? POLYNOMIAL(COARSE_ATAN, z) : POLYNOMIAL(ATAN, z), POLYNOMIAL(ATAN, z));
    real angle = multiply_add(t * z, tail, t) * RADIAN(half_turn);
    return choose(steep, half_turn / 2 - angle, angle);
}

HELPER real arctangent(real x, T half_turn, bool coarse) {
    return with_sign(slope_angle(magnitude(x), REAL(1), half_turn, coarse), x);
}

HELPER real direction(real y, real x, T half_turn, bool coarse) {
    real rise = magnitude(y), run = magnitude(x), angle = slope_angle(rise, run, half_turn, coarse);
    // Two zeros, or two infinities, have no quotient.
    angle = choose(rise == run, choose(rise == 0, 0, half_turn / 4), angle);
    return with_sign(choose(has_sign_bit(x), half_turn - angle, angle), y);
}

OVERLOAD real atan(real x) { return arctangent(x, M_PI, false); }
OVERLOAD real atanpi(real x) { return arctangent(x, 1, false); }
OVERLOAD real atan2(real y, real x) { return direction(y, x, M_PI, false); }
OVERLOAD real atan2pi(real y, real x) { return direction(y, x, 1, false); }

#if IS_FLOAT
OVERLOAD real __relaxed_atan(real x) { return arctangent(x, M_PI, true); }
OVERLOAD real __relaxed_atan2(real y, real x) { return direction(y, x, M_PI, true); }
#endif
