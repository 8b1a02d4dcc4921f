// The parts of the logarithms that others share. It is included for each type and length.

// Returns log(1 + f), for f from -1/4 to 1/2.
HELPER real reduced_log(real f) {
#if IS_FLOAT
    return multiply_add(f * f, POLYNOMIAL(LOG, f), f);
#else
    // The logarithm is 2 atanh(s). Writing 2s as f - s f hides the error of the division.
    real s = quotient(f, f + 2), z = s * s;
    return multiply_add(s, multiply_add(z, POLYNOMIAL(ATANH, z), -f), f);
#endif
}

HELPER real logarithm2(real x) {
    real e, f = split(x, &e) - 1;
#if IS_FLOAT
    return multiply_add(f, POLYNOMIAL(LOG2, f), e);
#else
    return multiply_add(reduced_log(f), M_LOG2E, e);
#endif
}
