// The error and gamma functions.
#include "generic.h"

#include "exponential.h"

DECLARE_LOWERED(__sleef_lgamma, real x);
DECLARE_LOWERED(__sleef_tgamma, real x);

// One formula serves all arguments: erf(a) is 1 - 2^t, computed without cancellation where t is small.
OVERLOAD real erf(real x) {
    real a = at_most(magnitude(x), BY_TYPE(4, 6));
    return with_sign(exponential2_less_one(a * POLYNOMIAL(ERF, a)), x);
}

OVERLOAD real erfc(real x) {
    real a = at_most(magnitude(x), BY_TYPE(10.5, 27.5)), z = a * a;
    real inverse = quotient(REAL(1), a + 2), v = a * inverse, t = v - 0.5f;
    real scaled = 2 * inverse * multiply_add(v, POLYNOMIAL(ERFC, t), 1);
    real result = exponential(-z) * multiply_add(exact_multiply_add(a, a, -z), -scaled, scaled);
    return choose(x < 0, 2 - result, result);
}

// Gamma is negative on every other interval below zero.
HELPER mask has_negative_gamma(real x) { return (x < 0) & (2 * floor(0.5f * floor(x)) != floor(x)); }

// Near the pole at zero, gamma(x) is 1 / x. SLEEF needs denormals to find that.
HELPER mask is_flushed_near_pole(real x) {
    return magnitude(x) < (__flushes_denormals() ? BY_TYPE(0x1p-40f, 0x1p-400) : 0);
}

// Where the result nears underflow, SLEEF loses accuracy, and then the sign. There the recurrence
// gamma(x) = gamma(x + 1) / x moves the argument up. Without denormals, the loss begins sooner.
OVERLOAD real tgamma(real x) {
    mask low = x < (__flushes_denormals() ? BY_TYPE(-24, -158) : BY_TYPE(-32, -167));
    real result = LOWERED(__sleef_tgamma)(choose(low, x + 16, x));
    if (RARELY(low)) {
        real product = x;
        for (int i = 1; i < 16; i++)
            product *= x + i;
        result = choose(low, result / product, result);
    }
    result = choose(is_flushed_near_pole(x), 1 / x, result);
    return choose(x < 0, with_sign(result, choose(has_negative_gamma(x), -1, 1)), result);
}

OVERLOAD real lgamma(real x) {
    real result = LOWERED(__sleef_lgamma)(x);
    if (RARELY(is_flushed_near_pole(x)))
        result = choose(is_flushed_near_pole(x), -log(magnitude(x)), result);
    return result;
}

HELPER real both_lgamma_r(real x, private integer *sign) {
    mask pole = (x <= 0) & (x - floor(x) == 0);
    *sign = CONVERT(int, N, choose(pole, 0, choose(has_negative_gamma(x), -1, 1)));
    return lgamma(x);
}

SECOND_RESULT_IN_ANY_SPACE(lgamma_r, int, (real x), (x))
