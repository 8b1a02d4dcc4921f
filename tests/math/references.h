// The math functions that MPFR lacks, or defines otherwise than OpenCL, in the shape of its own.
#pragma once

#include <mpfr.h>

// An integer result is limited to this, so that a half holds it.
#define INTEGER_LIMIT 2000

#define UNARY(name) static int name(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode)
#define BINARY(name) static int name(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)

static long whole(mpfr_srcptr x) { return mpfr_get_si(x, MPFR_RNDN); }

static int signed_zero(mpfr_ptr r, mpfr_srcptr like) {
    return mpfr_set_d(r, mpfr_signbit(like) ? -0.0 : 0.0, 0);
}

BINARY(want_pown) { return mpfr_pow_si(r, x, whole(y), mode); }
BINARY(want_rootn) { return mpfr_rootn_si(r, x, whole(y), mode); }
BINARY(want_ldexp) { return mpfr_mul_2si(r, x, whole(y), mode); }
BINARY(want_powr) { return mpfr_nan_p(y) ? mpfr_set(r, y, mode) : mpfr_powr(r, x, y, mode); }

#define CONSTANT_POWER(name, y)                                                                              \
    UNARY(name) {                                                                                            \
        MPFR_DECL_INIT(exponent, 8);                                                                         \
        mpfr_set_d(exponent, y, mode);                                                                       \
        return mpfr_pow(r, x, exponent, mode);                                                               \
    }
CONSTANT_POWER(want_cube, 3)
CONSTANT_POWER(want_highest, 11.5)
CONSTANT_POWER(want_lowest, -5.5)
CONSTANT_POWER(want_inverse_root, -0.5)

UNARY(want_recip) { return mpfr_si_div(r, 1, x, mode); }
UNARY(want_rsqrt) { return mpfr_zero_p(x) ? want_recip(r, x, mode) : mpfr_rec_sqrt(r, x, mode); }

BINARY(want_maxmag) {
    int order = mpfr_unordered_p(x, y) ? 0 : mpfr_cmpabs(x, y);
    return order ? mpfr_set(r, order > 0 ? x : y, mode) : mpfr_max(r, x, y, mode);
}

BINARY(want_minmag) {
    int order = mpfr_unordered_p(x, y) ? 0 : mpfr_cmpabs(x, y);
    return order ? mpfr_set(r, order < 0 ? x : y, mode) : mpfr_min(r, x, y, mode);
}

UNARY(want_modf) { return mpfr_inf_p(x) ? signed_zero(r, x) : mpfr_frac(r, x, mode); }

UNARY(want_fract) {
    if (!mpfr_regular_p(x))
        return want_modf(r, x, mode);
    mpfr_rint_floor(r, x, mode);
    return mpfr_sub(r, x, r, mode);
}

UNARY(want_frexp) {
    mpfr_exp_t exponent;
    return mpfr_frexp(&exponent, r, x, mode);
}

UNARY(want_frexp_exponent) { return mpfr_set_si(r, mpfr_regular_p(x) ? mpfr_get_exp(x) : 0, mode); }

UNARY(want_logb) {
    if (mpfr_regular_p(x))
        return mpfr_set_si(r, mpfr_get_exp(x) - 1, mode);
    mpfr_abs(r, x, mode);
    return mpfr_log(r, r, mode);
}

UNARY(want_ilogb) {
    return mpfr_regular_p(x) ? want_logb(r, x, mode)
                             : mpfr_set_si(r, mpfr_zero_p(x) ? -INTEGER_LIMIT : INTEGER_LIMIT, mode);
}

BINARY(want_quotient_bits) {
    long quotient = 0;
    mpfr_remquo(r, &quotient, x, y, mode);
    return mpfr_set_si(r, mpfr_nan_p(r) ? 0 : quotient % 128, mode);
}

UNARY(want_lgamma) {
    int sign;
    return mpfr_lgamma(r, &sign, x, mode);
}

UNARY(want_gamma_sign) {
    int sign = 1;
    if (mpfr_regular_p(x))
        mpfr_lgamma(r, &sign, x, mode);
    return mpfr_set_si(r, mpfr_integer_p(x) && mpfr_sgn(x) <= 0 ? 0 : sign, mode);
}

// A number that is just past x, toward y. The test rounds it on, to the type's next number.
BINARY(want_nextafter) {
    if (mpfr_equal_p(x, y))
        return mpfr_set(r, y, mode);
    mpfr_set(r, x, mode);
    mpfr_nexttoward(r, y);
    return 0;
}

UNARY(want_nan) { return mpfr_set_d(r, NAN, mode); }
