// The parts of the exponential functions that others share. It is included for each type and length.
//
// An exponent is split into a number of steps and a rest. A step is 1, or 1/16 for doubles where
// one instruction can look up 2^(i/16) in a table in registers. That halves the polynomial.

// Beyond these, e^x and 2^x have overflowed or are zero.
#define EXP_LIMIT BY_TYPE(110, 760)
#define EXP2_LIMIT BY_TYPE(160, 1100)

#define FINE_STEPS (!IS_FLOAT && __has_math_instructions())
#define STEP_ROUNDER (FINE_STEPS ? ROUNDER / 16 : ROUNDER)
#define STEP_POLYNOMIAL(name, r) BY_TYPE(, FINE_STEPS ? POLYNOMIAL(FINE_##name, r) :) POLYNOMIAL(name, r)

// Returns the entry that the low four bits of index choose.
#define FOUR(x) x, x, x, x
DECLARE_LOWERED(__cpu_lookup, real index, FOUR(real), FOUR(real), FOUR(real), FOUR(real));

HELPER real nearest_step(real a, real b) { return multiply_add(a, b, STEP_ROUNDER) - STEP_ROUNDER; }

// Returns 2^n (1 + r p), where n is a whole number of steps.
HELPER real scale_by_steps(real r, real p, real n) {
    if (!FINE_STEPS)
        return scale(multiply_add(r, p, 1), n);
    real fraction = LOWERED(__cpu_lookup)(n + STEP_ROUNDER, SIXTEENTHS);
    return scale(multiply_add(fraction * r, p, fraction), n);
}

// Returns x - n log(2). The first part of the constant is short, so that its product is exact.
HELPER real reduce_by_ln2(real x, real n) {
    real r = multiply_add(n, BY_TYPE(-0x1.62e4p-1, -0x1.62e42fefa38p-1), x);
    return multiply_add(n, BY_TYPE(-0x1.7f7d1cp-20, -0x1.ef35793c7673p-45), r);
}

// Returns e^x, for x within EXP_LIMIT.
HELPER real exponential(real x) {
    real n = nearest_step(x, REAL(M_LOG2E)), r = reduce_by_ln2(x, n);
    return scale_by_steps(r, STEP_POLYNOMIAL(EXP, r), n);
}

HELPER real exponential2(real x) {
    // The instruction that scales gives zero or infinity for an infinite n, even from a NaN.
    bool unbounded = IS_FLOAT && __has_math_instructions();
    x = unbounded ? x : within(x, EXP2_LIMIT);
    real n = unbounded ? nearest(x) : nearest_step(x, REAL(1)), r = x - n;
    return scale_by_steps(r, STEP_POLYNOMIAL(EXP2, r), n);
}

// Returns 2^n (1 + p) - 1, for a small integer n.
HELPER real scale_above_one(real p, real n) {
    real power = __has_math_instructions() ? scale(REAL(1), n) : power_of_two(n);
    return multiply_add(power, p, power - 1);
}

// Returns 2^t - 1, for a small t.
HELPER real exponential2_less_one(real t) {
    real n = nearest(t), r = t - n;
    return scale_above_one(r * POLYNOMIAL(EXP2, r), n);
}
