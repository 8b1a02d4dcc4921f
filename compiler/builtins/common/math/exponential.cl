// The exponential and hyperbolic functions.
#include "generic.h"

#include "exponential.h"

OVERLOAD real exp(real x) { return exponential(within(x, EXP_LIMIT)); }
OVERLOAD real exp2(real x) { return exponential2(x); }

OVERLOAD real exp10(real x) {
    x = within(x, BY_TYPE(48, 330));
    real n = nearest_step(x, REAL(M_LN10 / M_LN2));
    real r = multiply_add(n, BY_TYPE(-0x1.344p-2, -0x1.34413509f7p-2), x);
    r = multiply_add(n, BY_TYPE(-0x1.3509f8p-18, -0x1.3fde623e2566bp-43), r);
    return scale_by_steps(r, STEP_POLYNOMIAL(EXP10, r), n);
}

// Returns x - n log(2), for the integer n that makes it smallest.
HELPER real reduce(real x, private real *n) {
    *n = nearest_product(x, M_LOG2E);
    return reduce_by_ln2(x, *n);
}

HELPER real reduced_expm1(real r) { return multiply_add(r * r, POLYNOMIAL(EXPM1, r), r); }

OVERLOAD real expm1(real x) {
    real n, r = reduce(at_most(at_least(x, -40), EXP_LIMIT), &n);
    return with_sign(scale(reduced_expm1(r) + (1 - power_of_two(-at_most(n, 64))), n), x);
}

// Returns (e^a + sign e^-a) / 2, by the addition theorem for a = n log(2) + r.
HELPER real hyperbolic(real a, T sign) {
    real n, r = reduce(at_most(a, EXP_LIMIT), &n), z = r * r;
    real sinh_r = multiply_add(r * z, POLYNOMIAL(SINH, z), r), cosh_r_less_1 = z * POLYNOMIAL(COSH, z);
    real lesser = sign * power_of_two(-2 * at_most(n, 32)), same = 1 + lesser, other = 1 - lesser;
    return scale(multiply_add(other, sinh_r, same * cosh_r_less_1) + same, n - 1);
}

OVERLOAD real sinh(real x) { return with_sign(hyperbolic(magnitude(x), -1), x); }
OVERLOAD real cosh(real x) { return hyperbolic(magnitude(x), 1); }

OVERLOAD real tanh(real x) {
    real n, r = reduce(2 * at_most(magnitude(x), 20), &n);
    real growth = scale_above_one(reduced_expm1(r), n);
    return with_sign(quotient(growth, growth + 2), x);
}

#if IS_FLOAT
OVERLOAD real __relaxed_exp(real x) { return exponential2(x * M_LOG2E_F); }
OVERLOAD real __relaxed_exp10(real x) { return exponential2(x * (float)(M_LN10 / M_LN2)); }

OVERLOAD real __relaxed_tanh(real x) {
    real growth = exponential2_less_one(at_most(magnitude(x), 20) * (2 * M_LOG2E_F));
    return with_sign(quotient(growth, growth + 2), x);
}
#endif
