// The error and gamma functions.
#include "generic.h"

#include "exponential.h"

DECLARE_LOWERED(__sleef_lgamma, real x);
DECLARE_LOWERED(__sleef_tgamma, real x);

// One formula serves all arguments: erf(a) is 1 - 2^t, computed without cancellation where t is small.
OVERLOAD real erf(real x) {
    real a = at_most(magnitude(x), BY_TYPE(4, 6));
    real t = a * POLYNOMIAL(ERF, a), n = nearest(t), r = t - n;
    return with_sign(scale_above_one(r * POLYNOMIAL(EXP2, r), n), x);
}

OVERLOAD real erfc(real x) {
    real a = at_most(magnitude(x), BY_TYPE(10.5, 27.5)), z = a * a;
    real n, r = reduce_by_ln2(-z, &n) - exact_multiply_add(a, a, -z);
    real inverse = quotient(REAL(1), a + 2), v = a * inverse, t = v - 0.5f;
    real result = scale(reduced_exp(r) * inverse * multiply_add(v, POLYNOMIAL(ERFC, t), 1), n + 1);
    return choose(x < 0, 2 - result, result);
}

OVERLOAD real tgamma(real x) { return LOWERED(__sleef_tgamma)(x); }
OVERLOAD real lgamma(real x) { return LOWERED(__sleef_lgamma)(x); }

OVERLOAD real lgamma_r(real x, private integer *sign) {
    real below = __builtin_elementwise_floor(x);
    mask pole = (x <= 0) & (x == below),
         negative = (x < 0) & (2 * __builtin_elementwise_floor(0.5f * below) != below);
    *sign = CONVERT(int, N, choose(pole, 0, choose(negative, -1, 1)));
    return lgamma(x);
}

SECOND_RESULT_IN_ANY_SPACE(lgamma_r, integer, (real x), (x))
