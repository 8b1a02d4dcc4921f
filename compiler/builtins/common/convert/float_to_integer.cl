// Conversions from floating point to integers. They saturate even without _sat, where the result is
// unspecified: a plain cast would give LLVM's poison.
#include "modes.h"

// What the mode does before the conversion itself rounds toward zero.
#define ROUND(x) (x)
#define ROUND_rtz(x) (x)
#define ROUND_rte(x) __builtin_elementwise_roundeven(x)
#define ROUND_rtp(x) __builtin_elementwise_ceil(x)
#define ROUND_rtn(x) __builtin_elementwise_floor(x)

// This gives what the backend's saturating cast does. Spelled out here, it is optimized with the kernel.
#define SATURATE(D, S, N)                                                                                    \
    HELPER D##N saturate_##D(S##N x) {                                                                       \
        const S##N low = (S)LEAST(D), high = GREATEST_WITHIN(S, D);                                          \
        S##N number = LEAST(D) == 0 ? x : x == x ? x : SPLAT(S, N, 0);                                       \
        S##N above_low = AT_LEAST(number, low);                                                              \
        D##N within = CONVERT(D, N, AT_MOST(above_low, high));                                               \
        return DIGITS(D) <= DIGITS(S) ? within : MASK(D, N, x > high) ? (D##N)GREATEST(D) : within;          \
    }

// A half is first widened to W, which can hold the limits of every integer.
#define IN_MODE(D, S, W, N, mode)                                                                            \
    OVERLOAD D##N convert_##D##N##mode(S##N x) { return saturate_##D(ROUND##mode(CONVERT(W, N, x))); }       \
    OVERLOAD D##N convert_##D##N##_sat##mode(S##N x) { return convert_##D##N##mode(x); }

#define TO(D)                                                                                                \
    FOR_LENGTHS(SATURATE, D, float)                                                                          \
    FOR_LENGTHS(SATURATE, D, double)                                                                         \
    FOR_LENGTHS(FOR_MODES, IN_MODE, D, half, float)                                                          \
    FOR_LENGTHS(FOR_MODES, IN_MODE, D, float, float)                                                         \
    FOR_LENGTHS(FOR_MODES, IN_MODE, D, double, double)
FOR_INTEGERS(TO)
