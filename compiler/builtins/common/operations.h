// The operations of reductions and scans. For each, IDENTITY_op(T) is its identity, and APPLY_op(x, y)
// its result.
#pragma once

#include "common/elements.h"

// clang-format off
#define IDENTITY_add(T)         ((T)0)
#define IDENTITY_mul(T)         ((T)1)
#define IDENTITY_min(T)         GREATEST(T)
#define IDENTITY_max(T)         LEAST(T)
#define IDENTITY_and(T)         ((T)-1)
#define IDENTITY_or(T)          ((T)0)
#define IDENTITY_xor(T)         ((T)0)

#define APPLY_add(x, y) wrapping_add(x, y)
#define APPLY_mul(x, y) wrapping_mul(x, y)
#define APPLY_min(x, y) least(x, y)
#define APPLY_max(x, y) greatest(x, y)
#define APPLY_and(x, y) ((x) & (y))
#define APPLY_or(x, y)  ((x) | (y))
#define APPLY_xor(x, y) ((x) ^ (y))
// clang-format on

// Sums and products are computed in A, where they cannot overflow into undefined behaviour.
#define ARITHMETIC(A, minimum, maximum, T)                                                                   \
    HELPER T wrapping_add(T x, T y) { return (A)x + (A)y; }                                                  \
    HELPER T wrapping_mul(T x, T y) { return (A)x * (A)y; }                                                  \
    HELPER T least(T x, T y) { return minimum(x, y); }                                                       \
    HELPER T greatest(T x, T y) { return maximum(x, y); }
#define FLOAT_ARITHMETIC(T) ARITHMETIC(T, fmin, fmax, T)
FOR_INTEGERS(ARITHMETIC, ulong, __builtin_elementwise_min, __builtin_elementwise_max)
FOR_FLOATS(FLOAT_ARITHMETIC)
