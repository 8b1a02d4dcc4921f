// The operations that generic math is built from. It is included for each type and length.

// Single instructions, if __has_math_instructions(). They give the same bits at every length.
DECLARE_LOWERED(__cpu_scale, real x, real n);
DECLARE_LOWERED(__cpu_exponent, real x);
DECLARE_LOWERED(__cpu_mantissa, real x);
DECLARE_LOWERED(__cpu_reciprocal, real x);
DECLARE_LOWERED(__cpu_rsqrt, real x);

HELPER real select_real(mask condition, real yes, real no) { return condition ? yes : no; }

// These two pass on a NaN in x, and are one instruction each.
HELPER real larger(real x, real y) { return x < y ? y : x; }
HELPER real smaller(real x, real y) { return x > y ? y : x; }

// Returns x, negated where the top bit of sign is set.
HELPER real flipped(real x, word sign) { return from_bits(bits_of(x) ^ (sign & SIGN_BIT)); }

// Returns a b + c, fused where the CPU can.
HELPER real contracted(real a, real b, real c) {
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

// Returns the rounding error of a b, by Dekker's method. Only b may be near overflow.
HELPER real product_error(real a, real b) {
    const UNSIGNED(T) unit = (UNSIGNED(T))1 << (FRACTION_BITS / 2 + 1);
    real a_high = from_bits((bits_of(a) + unit / 2) & -unit), a_low = a - a_high;
    real b_high = from_bits(bits_of(b) & -unit), b_low = b - b_high;
    return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low;
}

// Returns a b + c, with the product's low bits intact even where c cancels the others.
HELPER real cancelling(real a, real b, real c) {
    if (__has_fma())
        return contracted(a, b, c);
    return (a * b + c) + product_error(a, b);
}

// Returns a / b within an ulp, for finite a and for b far from zero and from overflow.
HELPER real quotient(real a, real b) {
    if (!ESTIMATES_DIVISION)
        return a / b;
    real inverse = LOWERED(__cpu_reciprocal)(b);
    if (!IS_FLOAT)
        inverse = multiply_add(multiply_add(-b, inverse, 1), inverse, inverse);
    real estimate = a * inverse;
    return multiply_add(multiply_add(-estimate, b, a), inverse, estimate);
}

// Returns c for which (1 - e)^(-1/2) = 1 + c e, where e is the error of an estimate of 14 bits.
HELPER real root_correction(real e) {
    return BY_TYPE(0.5f, multiply_add(e, multiply_add(e, 5.0 / 16, 3.0 / 8), 0.5));
}

// Returns sqrt(x) within an ulp, for zero and for a finite x that is CLEAR_OF_DENORMALS.
HELPER real loose_root(real x) {
    if (!ESTIMATES_DIVISION)
        return square_root(x);
    real inverse = at_most(LOWERED(__cpu_rsqrt)(x), 1 / SMALLEST_NORMAL), estimate = x * inverse;
    real step = inverse * root_correction(multiply_add(-estimate, inverse, 1));
    return multiply_add(multiply_add(-estimate, estimate, x), step, estimate);
}

// Returns the integer nearest to a b, which must be small.
HELPER real nearest_product(real a, T b) { return multiply_add(a, b, ROUNDER) - ROUNDER; }

// Returns 2^n, which must be a normal number, for an integer n.
HELPER real power_of_two(real n) {
    return from_bits(bits_of(n + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
}

// Returns x 2^n, rounded once if x is near 1. The integer n may be nearly twice the largest exponent.
HELPER real scale(real x, real n) {
    if (__has_math_instructions())
        return LOWERED(__cpu_scale)(x, n);
    word sum = bits_of(n + (ROUNDER + 2 * EXPONENT_BIAS)), first = sum >> 1;
    return x * from_bits(first << FRACTION_BITS) * from_bits((sum - first) << FRACTION_BITS);
}

// Does the work of split for a positive normal x.
HELPER real split_normal(real x, private real *exponent) {
    word biased = (bits_of(x) + (bits_of(1) - bits_of(0.75))) >> FRACTION_BITS;
    *exponent = from_bits(biased | bits_of(ROUNDER)) - (ROUNDER + EXPONENT_BIAS);
    return from_bits(bits_of(x) - ((biased - EXPONENT_BIAS) << FRACTION_BITS));
}

// Returns the m from 3/4 up to 3/2 for which x = m 2^exponent. Where log2(x) is not finite, that is the
// exponent, and m is finite unless the exponent is a NaN.
HELPER real split(real x, private real *exponent) {
    if (__has_math_instructions()) {
        real m = LOWERED(__cpu_mantissa)(x);
        *exponent = LOWERED(__cpu_exponent)(x) - LOWERED(__cpu_exponent)(m);
        return m;
    }
    real m = split_normal(x, exponent);
    // One more in the exponent carries an infinity or a NaN into the sign, or past it.
    mask abnormal = AS(SIGNED(T), N, bits_of(x) + bits_of(SMALLEST_NORMAL)) < (SIGNED(T))2 << FRACTION_BITS;
    if (RARELY(abnormal)) {
        real e;
        m = choose(abnormal, split_normal(x * 0x1p64f, &e), m);
        real special = choose(x == 0, -INFINITY, choose(x > 0, x, NAN));
        *exponent = choose(abnormal, choose((x > 0) & (x < 1), e - 64, special), *exponent);
    }
    return m;
}
