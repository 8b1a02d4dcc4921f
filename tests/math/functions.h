// Every math function, its reference, and the error that the specification allows it.
#pragma once

#include <math.h>

#include "references.h"

enum quirk {
    INTEGER_Y = 1,      // its second argument is n
    EITHER_ZERO = 2,    // the sign of a zero result is open
    BELOW_ONE = 4,      // a result is not rounded up to 1
    STEPS = 8,          // the reference is rounded away from x
    ABSOLUTE = 16,      // an error is measured against 1 where the result is smaller
    ORDINARY_ONLY = 32, // only arguments within the bound and finite, normal results are checked
};

struct function {
    // OpenCL C in x, y, z and n. A second result goes to s or i, and REAL converts an integer.
    const char *expression;
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    int (*ternary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    double ulps, half_ulps; // zero asks for the correctly rounded result
    double bound;           // ordinary arguments are smaller than this
    enum quirk quirks;
};

#define OF_X(expression, reference, ...) {#expression, reference, NULL, NULL, __VA_ARGS__}
#define OF_XY(expression, reference, ...) {#expression, NULL, reference, NULL, __VA_ARGS__}
#define OF_XYZ(expression, reference, ...) {#expression, NULL, NULL, reference, __VA_ARGS__}

static const struct function precise_functions[] = {
    OF_X(acos(x), mpfr_acos, 4, 2, 1),
    OF_X(acosh(x), mpfr_acosh, 4, 2, 4),
    OF_X(acospi(x), mpfr_acospi, 5, 2, 1),
    OF_X(asin(x), mpfr_asin, 4, 2, 1),
    OF_X(asinh(x), mpfr_asinh, 4, 2, 4),
    OF_X(asinpi(x), mpfr_asinpi, 5, 2, 1),
    OF_X(atan(x), mpfr_atan, 5, 2, 4),
    OF_XY(atan2(x, y), mpfr_atan2, 6, 2, 4),
    OF_XY(atan2pi(x, y), mpfr_atan2pi, 6, 2, 4),
    OF_X(atanh(x), mpfr_atanh, 5, 2, 1),
    OF_X(atanpi(x), mpfr_atanpi, 5, 2, 4),
    OF_X(cbrt(x), mpfr_cbrt, 2, 2, 30),
    OF_X(ceil(x), mpfr_rint_ceil, 0, 0, 8),
    OF_XY(copysign(x, y), mpfr_copysign, 0, 0, 8),
    OF_X(cos(x), mpfr_cos, 4, 2, 100),
    OF_X(cosh(x), mpfr_cosh, 4, 2, 100),
    OF_X(cospi(x), mpfr_cospi, 4, 2, 4),
    OF_X(erf(x), mpfr_erf, 16, 4, 6),
    OF_X(erfc(x), mpfr_erfc, 16, 4, 28),
    OF_X(exp(x), mpfr_exp, 3, 2, 750),
    OF_X(exp10(x), mpfr_exp10, 3, 2, 330),
    OF_X(exp2(x), mpfr_exp2, 3, 2, 1080),
    OF_X(expm1(x), mpfr_expm1, 3, 2, 100),
    OF_X(fabs(x), mpfr_abs, 0, 0, 8),
    OF_XY(fdim(x, y), mpfr_dim, 0, 0, 8),
    OF_X(floor(x), mpfr_rint_floor, 0, 0, 8),
    OF_XYZ(fma(x, y, z), mpfr_fma, 0, 0, 8),
    OF_XY(fmax(x, y), mpfr_max, 0, 0, 8, EITHER_ZERO),
    OF_XY(fmin(x, y), mpfr_min, 0, 0, 8, EITHER_ZERO),
    OF_XY(fmod(x, y), mpfr_fmod, 0, 0, 100),
    OF_X(fract(x, &s), want_fract, 0, 0, 8, BELOW_ONE),
    OF_X((fract(x, &s), s), mpfr_rint_floor, 0, 0, 8),
    OF_X(frexp(x, &i), want_frexp, 0, 0, 8),
    OF_X((frexp(x, &i), REAL(i)), want_frexp_exponent, 0, 0, 8),
    OF_XY(hypot(x, y), mpfr_hypot, 4, 2, 8),
    OF_X(REAL(ilogb(x)), want_ilogb, 0, 0, 8),
    OF_XY(ldexp(x, n), want_ldexp, 0, 0, 1200, INTEGER_Y),
    // The specification sets no limit for lgamma and mad.
    OF_X(lgamma(x), want_lgamma, 16, 4, 20, ABSOLUTE),
    OF_X((lgamma_r(x, &i), REAL(i)), want_gamma_sign, 0, 0, 20),
    OF_X(log(x), mpfr_log, 3, 2, 4),
    OF_X(log10(x), mpfr_log10, 3, 2, 4),
    OF_X(log1p(x), mpfr_log1p, 2, 2, 4),
    OF_X(log2(x), mpfr_log2, 3, 2, 4),
    OF_X(logb(x), want_logb, 0, 0, 8),
    OF_XYZ(mad(x, y, z), mpfr_fma, 1, 1, 1, ABSOLUTE | ORDINARY_ONLY),
    OF_XY(maxmag(x, y), want_maxmag, 0, 0, 8, EITHER_ZERO),
    OF_XY(minmag(x, y), want_minmag, 0, 0, 8, EITHER_ZERO),
    OF_X(modf(x, &s), want_modf, 0, 0, 8),
    OF_X((modf(x, &s), s), mpfr_rint_trunc, 0, 0, 8),
    OF_X(nan(BITS(x)), want_nan, 0, 0, 8),
    OF_XY(nextafter(x, y), want_nextafter, 0, 0, 8, STEPS),
    OF_XY(pow(x, y), mpfr_pow, 16, 4, 2000),
    OF_X(pow(x, (T)11.5), want_highest, 16, 4, 8),
    OF_X(pow(x, (T)-5.5), want_lowest, 16, 4, 8),
    OF_X(pow(x, (T)-0.5), want_inverse_root, 16, 4, 8),
    OF_X(pown(x, 3), want_cube, 16, 4, 8),
    OF_XY(pown(x, n), want_pown, 16, 4, 2000, INTEGER_Y),
    OF_XY(powr(x, y), want_powr, 16, 4, 2000),
    OF_XY(remainder(x, y), mpfr_remainder, 0, 0, 100),
    OF_XY((remquo(x, y, &i), REAL(i)), want_quotient_bits, 0, 0, 100),
    OF_X(rint(x), mpfr_rint_roundeven, 0, 0, 8),
    OF_XY(rootn(x, n), want_rootn, 16, 4, 20, INTEGER_Y),
    OF_X(round(x), mpfr_rint_round, 0, 0, 8),
    OF_X(rsqrt(x), want_rsqrt, 2, 1, 4),
    OF_X(sin(x), mpfr_sin, 4, 2, 100),
    OF_X(sincos(x, &s), mpfr_sin, 4, 2, 100),
    OF_X((sincos(x, &s), s), mpfr_cos, 4, 2, 100),
    OF_X(sinh(x), mpfr_sinh, 4, 2, 100),
    OF_X(sinpi(x), mpfr_sinpi, 4, 2, 4),
    OF_X(sqrt(x), mpfr_sqrt, 0, 0, 4),
    OF_X(tan(x), mpfr_tan, 5, 2.5, 100),
    OF_X(tanh(x), mpfr_tanh, 5, 2, 20),
    OF_X(tanpi(x), mpfr_tanpi, 6, 2, 4),
    OF_X(tgamma(x), mpfr_gamma, 16, 4, 190),
    OF_X(trunc(x), mpfr_rint_trunc, 0, 0, 8),
};

#define HALF_FORM 8192, 0, 100
// The specification sets no limit for native_ functions. These are those of the manual.
#define FAST(ulps, bound, quirks) ulps, 0, bound, ORDINARY_ONLY | EITHER_ZERO | quirks

static const struct function other_forms[] = {
    OF_X(half_cos(x), mpfr_cos, HALF_FORM),
    OF_XY(half_divide(x, y), mpfr_div, HALF_FORM),
    OF_X(half_exp(x), mpfr_exp, HALF_FORM),
    OF_X(half_exp10(x), mpfr_exp10, HALF_FORM),
    OF_X(half_exp2(x), mpfr_exp2, HALF_FORM),
    OF_X(half_log(x), mpfr_log, HALF_FORM),
    OF_X(half_log10(x), mpfr_log10, HALF_FORM),
    OF_X(half_log2(x), mpfr_log2, HALF_FORM),
    OF_XY(half_powr(x, y), want_powr, HALF_FORM),
    OF_X(half_recip(x), want_recip, HALF_FORM),
    OF_X(half_rsqrt(x), want_rsqrt, HALF_FORM),
    OF_X(half_sin(x), mpfr_sin, HALF_FORM),
    OF_X(half_sqrt(x), mpfr_sqrt, HALF_FORM),
    OF_X(half_tan(x), mpfr_tan, HALF_FORM),
    OF_X(native_cos(x), mpfr_cos, FAST(16, 1000, ABSOLUTE)),
    OF_XY(native_divide(x, y), mpfr_div, FAST(3, 100, 0)),
    OF_X(native_exp(x), mpfr_exp, FAST(16, 10, 0)),
    OF_X(native_exp10(x), mpfr_exp10, FAST(16, 4, 0)),
    OF_X(native_exp2(x), mpfr_exp2, FAST(3, 120, 0)),
    OF_X(native_log(x), mpfr_log, FAST(8, 100, 0)),
    OF_X(native_log10(x), mpfr_log10, FAST(3, 100, 0)),
    OF_X(native_log2(x), mpfr_log2, FAST(3, 100, 0)),
    OF_XY(native_powr(x, y), want_powr, FAST(256, 10, 0)),
    OF_X(native_recip(x), want_recip, FAST(3, 100, 0)),
    OF_X(native_rsqrt(x), want_rsqrt, FAST(4, 100, 0)),
    OF_X(native_sin(x), mpfr_sin, FAST(16, 1000, ABSOLUTE)),
    OF_X(native_sqrt(x), mpfr_sqrt, FAST(3, 100, 0)),
    OF_X(native_tan(x), mpfr_tan, FAST(5, 1000, 0)),
};

// What -cl-fast-relaxed-math changes.
static const struct function relaxed_functions[] = {
    OF_X(atan(x), mpfr_atan, FAST(16, 100, 0)),
    OF_XY(atan2(x, y), mpfr_atan2, FAST(16, 100, 0)),
    OF_X(cos(x), mpfr_cos, FAST(16, 1000, ABSOLUTE)),
    OF_X(exp(x), mpfr_exp, FAST(3, 0.5, 0)),
    OF_X(exp(x), mpfr_exp, FAST(16, 10, 0)),
    OF_X(exp10(x), mpfr_exp10, FAST(16, 4, 0)),
    OF_XY(fmax(x, y), mpfr_max, FAST(0, 8, 0)),
    OF_XY(fmin(x, y), mpfr_min, FAST(0, 8, 0)),
    OF_X(log(x), mpfr_log, FAST(2, 100, ABSOLUTE)),
    OF_XY(pow(x, y), mpfr_pow, FAST(256, 10, 0)),
    OF_XY(pown(x, n), want_pown, FAST(256, 10, INTEGER_Y)),
    OF_XY(powr(x, y), want_powr, FAST(256, 10, 0)),
    OF_XY(rootn(x, n), want_rootn, FAST(256, 10, INTEGER_Y)),
    OF_X(sin(x), mpfr_sin, FAST(16, 1000, ABSOLUTE)),
    OF_X(sqrt(x), mpfr_sqrt, FAST(3, 100, 0)),
    OF_X(tan(x), mpfr_tan, FAST(5, 1000, 0)),
    OF_X(tanh(x), mpfr_tanh, FAST(16, 20, 0)),
    OF_XY(x / y, mpfr_div, FAST(2.5, 100, 0)),
};
