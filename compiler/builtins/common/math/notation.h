// The macros in which generic math is written. Each takes its meaning from the current T and N.
#pragma once

#include "common/queries.h"

// Whether refining an estimate of a quotient or a root is faster than the divider.
#define ESTIMATES_DIVISION (__has_math_instructions() && !__has_fast_division())

#define real VECTOR(T, N)
#define word VECTOR(UNSIGNED(T), N)
#define integer VECTOR(int, N)
// What a comparison of reals gives. Combine masks with & and |, which do not branch.
#define mask VECTOR(SIGNED(T), N)

#define IS_FLOAT (BITS(T) == 32)
#define BY_TYPE(for_float, for_double) JOIN(BY_TYPE_, T)(for_float, for_double)
#define BY_TYPE_float(for_float, for_double) for_float
#define BY_TYPE_double(for_float, for_double) for_double

#define FRACTION_BITS BY_TYPE(23, 52)
#define EXPONENT_BIAS BY_TYPE(127, 1023)
#define SIGN_BIT ((UNSIGNED(T))1 << (BITS(T) - 1))
#define SMALLEST_NORMAL BY_TYPE(FLT_MIN, DBL_MIN)
// From here up, a number's last bit is a normal number, with two bits to spare.
#define CLEAR_OF_DENORMALS BY_TYPE(0x1p-101f, 0x1p-968)
// Adding this rounds a small number to an integer, which the sum then holds in its low bits.
#define ROUNDER BY_TYPE(0x1.8p23f, 0x1.8p52)

#define REAL(x) ((real)(x))
#define bits_of(x) AS(UNSIGNED(T), N, REAL(x))
#define from_bits(x) AS(T, N, (word)(x))

#define ANY(condition) BY_LENGTH(N, (condition), (__builtin_reduce_or(condition) < 0))
#define ALL(condition) (!ANY(!(condition)))
// Guards code that few arguments need. That code must still leave the other elements as they are.
#define RARELY(condition) __builtin_expect(ANY(condition), 0)

// These accept constants of any type, and never branch.
#define choose(condition, yes, no) select_real((mask)(condition), REAL(yes), REAL(no))
#define multiply_add(a, b, c) contracted(REAL(a), REAL(b), REAL(c))
#define exact_multiply_add(a, b, c) cancelling(REAL(a), REAL(b), REAL(c))
#define at_least(x, low) larger(x, REAL(low))
#define at_most(x, high) smaller(x, REAL(high))
#define within(x, limit) at_most(at_least(x, -(limit)), limit)

#define magnitude(x) __builtin_elementwise_abs(x)
#define with_sign(x, sign) __builtin_elementwise_copysign(REAL(x), sign)
#define square_root(x) __builtin_elementwise_sqrt(x)
#define nearest(x) __builtin_elementwise_roundeven(x)
#define truncated(x) __builtin_elementwise_trunc(x)
#define is_finite(x) (magnitude(x) < INFINITY)
#define has_sign_bit(x) (AS(SIGNED(T), N, x) < 0)

// POLYNOMIAL evaluates one of coefficients.h.
#define POLYNOMIAL(name, x) JOIN(name##_, T)(x, (x) * (x))
#define ADD_PRODUCT(c, a, b) multiply_add(a, b, c)

// LOWERED names a function that the backend replaces by an instruction or by a call of SLEEF.
#define LOWERED(name) JOIN(name##_, real)
#define DECLARE_LOWERED(name, ...) __attribute__((const)) real LOWERED(name)(__VA_ARGS__)

// Given the helper both_NAME, which has a second result with elements of type E, defines NAME for each space.
#define SECOND_RESULT_IN_ANY_SPACE(...) FOR_WRITABLE_SPACES(SECOND_RESULT_IN, __VA_ARGS__)
#define SECOND_RESULT_IN(name, E, parameters, arguments, space)                                              \
    OVERLOAD real name(UNWRAP parameters, space VECTOR(E, N) * to) {                                         \
        VECTOR(E, N) second;                                                                                 \
        real first = both_##name(UNWRAP arguments, &second);                                                 \
        ASSIGN(space, E, N, to, second);                                                                     \
        return first;                                                                                        \
    }
