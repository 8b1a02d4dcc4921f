// The parts of the exponential functions that others share. It is read once for each type and length.

// Beyond these, e^x and 2^x have overflowed or are zero.
#define EXP_LIMIT BY_TYPE(110, 760)
#define EXP2_LIMIT BY_TYPE(160, 1100)

// Returns x - n log(2), for the integer n that makes it smallest.
HELPER real reduce_by_ln2(real x, private real *n) {
    *n = nearest_product(x, M_LOG2E);
    // The first part is short, so that its product is exact.
    real r = multiply_add(*n, BY_TYPE(-0x1.62e4p-1, -0x1.62e42fefa38p-1), x);
    return multiply_add(*n, BY_TYPE(-0x1.7f7d1cp-20, -0x1.ef35793c7673p-45), r);
}

HELPER real reduced_exp(real r) { return multiply_add(r, POLYNOMIAL(EXP, r), 1); }
HELPER real reduced_exp2(real r) { return multiply_add(r, POLYNOMIAL(EXP2, r), 1); }
HELPER real reduced_expm1(real r) { return multiply_add(r * r, POLYNOMIAL(EXPM1, r), r); }

HELPER real exponential2(real x) {
    // The instruction that scales gives zero or infinity for an infinite n, even from a NaN.
    if (!__has_avx512())
        x = within(x, EXP2_LIMIT);
    real n = nearest(x);
    return scale(reduced_exp2(x - n), n);
}

// Returns 2^n (1 + p) - 1, for a small integer n.
HELPER real scale_above_one(real p, real n) {
    real power = __has_avx512() ? scale(REAL(1), n) : power_of_two(n);
    return multiply_add(power, p, power - 1);
}
