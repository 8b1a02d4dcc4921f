// The logarithms and the inverse hyperbolic functions.
#include "generic.h"

#include "logarithm.h"

// From here on, sqrt(x^2 + 1) and sqrt(x^2 - 1) are x.
#define HUGE_ARGUMENT 0x1p28f

OVERLOAD real log(real x) {
    real e, f = split(x, &e) - 1;
    return multiply_add(e, M_LN2, reduced_log(f));
}

OVERLOAD real log2(real x) { return logarithm2(x); }

OVERLOAD real log10(real x) {
    real e, f = split(x, &e) - 1;
    // Both parts of log10(2) are positive, so that an infinite e stays infinite.
    real low = e * REAL(BY_TYPE(0x1.3509f8p-18, 0x1.3fde623e2566bp-43));
    return multiply_add(e, BY_TYPE(0x1.344p-2, 0x1.34413509f7p-2),
                        multiply_add(reduced_log(f), M_LOG10E, low));
}

// Returns log((1 + x) 2^doublings).
HELPER real log_above_one(real x, real doublings) {
    real e;
    split(1 + x, &e);
    // This is (1 + x) / 2^e - 1, without the rounding of that sum.
    real f = scale(x, -e) + (power_of_two(-at_most(e, 64)) - 1);
    return choose(is_finite(e), multiply_add(e + doublings, M_LN2, reduced_log(f)), e);
}

OVERLOAD real log1p(real x) { return choose(x == 0, x, log_above_one(x, REAL(-0.0))); }

OVERLOAD real asinh(real x) {
    real a = magnitude(x), z = a * a;
    real excess = quotient(z, 1 + loose_root(z + 1));
    mask huge = a > HUGE_ARGUMENT;
    return with_sign(log_above_one(a + choose(huge, -1, excess), choose(huge, 1, 0)), x);
}

OVERLOAD real acosh(real x) {
    real t = x - 1, root = loose_root(multiply_add(t, t, 2 * t));
    mask huge = x > HUGE_ARGUMENT;
    return choose(x < 1, NAN, log_above_one(choose(huge, t, t + root), choose(huge, 1, 0)));
}

OVERLOAD real atanh(real x) {
    real a = magnitude(x);
    return with_sign(0.5f * log_above_one(2 * a / (1 - a), REAL(-0.0)), x);
}

#if IS_FLOAT
OVERLOAD real __relaxed_log(real x) {
    real e, f = split(x, &e) - 1;
    return multiply_add(f, POLYNOMIAL(COARSE_LOG, f), e * M_LN2_F);
}
#endif
