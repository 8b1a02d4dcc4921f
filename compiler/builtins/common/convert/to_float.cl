// Conversions to floating point. The CPU rounds to nearest; the other modes compare that result with the
// source, and step to its neighbour if it lies on the wrong side.
#include "common/queries.h"
#include "modes.h"

// Neighbouring magnitudes have neighbouring bits, up to infinity.
#define CORRECTIONS(D, N)                                                                                    \
    HELPER D##N step_magnitude(D##N y, TRUTH(D, N) when, TRUTH(D, N) shrink) {                               \
        VECTOR(SIGNED(D), N) step = shrink ? SPLAT(SIGNED(D), N, -1) : SPLAT(SIGNED(D), N, 1);               \
        return when ? AS(D, N, (VECTOR(SIGNED(D), N))(AS_SIGNED(D, N, y) + step)) : y;                       \
    }                                                                                                        \
    HELPER D##N correct_rtp(D##N y, TRUTH(D, N) above, TRUTH(D, N) below) {                                  \
        return step_magnitude(y, below, AS_SIGNED(D, N, y) < (SIGNED(D))0);                                  \
    }                                                                                                        \
    HELPER D##N correct_rtn(D##N y, TRUTH(D, N) above, TRUTH(D, N) below) {                                  \
        return step_magnitude(y, above, AS_SIGNED(D, N, y) >= (SIGNED(D))0);                                 \
    }                                                                                                        \
    HELPER D##N correct_rtz(D##N y, TRUTH(D, N) above, TRUTH(D, N) below) {                                  \
        return step_magnitude(y, AS_SIGNED(D, N, y) < (SIGNED(D))0 ? below : above, -1);                     \
    }
FOR_FLOATS(FOR_LENGTHS, CORRECTIONS)

#define NEAREST(D, S, N, mode)                                                                               \
    OVERLOAD D##N convert_##D##N##mode(S##N x) { return CONVERT(D, N, x); }

// A float that was flushed stays zero: its neighbour is not the result.
#define NARROWED(D, S, N, mode)                                                                              \
    OVERLOAD D##N convert_##D##N##mode(S##N x) {                                                             \
        D##N y = CONVERT(D, N, x);                                                                           \
        S##N back = CONVERT(S, N, y);                                                                        \
        D##N corrected = correct##mode(y, MASK(D, N, back > x), MASK(D, N, back < x));                       \
        return BITS(D) > 16 && __flushes_denormals() ? (y == (D)0 ? y : corrected) : corrected;              \
    }

// The greatest integers round up to a number that their type cannot hold.
#define FROM_LONG_INTEGER(D, S, N, mode)                                                                     \
    OVERLOAD D##N convert_##D##N##mode(S##N x) {                                                             \
        const D##N y = CONVERT(D, N, x), high = GREATEST_WITHIN(D, S);                                       \
        S##N back = CONVERT(S, N, AT_MOST(y, high));                                                         \
        return correct##mode(y, MASK(D, N, back > x) | (y > high), MASK(D, N, back < x) & (y <= high));      \
    }

// Each integer that a float cannot hold is far past the range of half.
#define HALF_FROM_INTEGER(D, S, N, mode)                                                                     \
    OVERLOAD D##N convert_##D##N##mode(S##N x) { return convert_##D##N##mode(CONVERT(float, N, x)); }

// Rounding to an odd float first keeps what the second rounding must know. Every denormal float gives the
// same half as the least normal one, which cannot be flushed.
#define ROUND_TO_ODD(N)                                                                                      \
    HELPER float##N round_to_odd(double##N x) {                                                              \
        float##N y = convert_float##N##_rtz(x);                                                              \
        int##N inexact = MASK(float, N, CONVERT(double, N, y) != x), last_bit = 1;                           \
        if (__flushes_denormals())                                                                           \
            last_bit = y == 0 ? (int##N)as_int(FLT_MIN) : last_bit;                                          \
        return as_float##N(as_int##N(y) | (inexact ? last_bit : 0));                                         \
    }
#define HALF_FROM_DOUBLE(D, S, N, mode)                                                                      \
    OVERLOAD D##N convert_##D##N##mode(S##N x) { return convert_##D##N##mode(round_to_odd(x)); }

#define EXACT(D, S) FOR_LENGTHS(FOR_MODES, NEAREST, D, S)
#define ROUNDED(DIRECTED, D, S) FOR_LENGTHS(ROUNDED_OF_LENGTH, DIRECTED, D, S)
#define ROUNDED_OF_LENGTH(DIRECTED, D, S, N)                                                                 \
    NEAREST(D, S, N, ) NEAREST(D, S, N, _rte) FOR_DIRECTED_MODES(DIRECTED, D, S, N)

// clang-format off
#define FOR_SHORT_TYPES(M, D) M(D, char) M(D, uchar) M(D, short) M(D, ushort) M(D, half)

FOR_SHORT_TYPES(EXACT, double)
EXACT(double, int)
EXACT(double, uint)
EXACT(double, float)
EXACT(double, double)
ROUNDED(FROM_LONG_INTEGER, double, long)
ROUNDED(FROM_LONG_INTEGER, double, ulong)

FOR_SHORT_TYPES(EXACT, float)
EXACT(float, float)
ROUNDED(FROM_LONG_INTEGER, float, int)
ROUNDED(FROM_LONG_INTEGER, float, uint)
ROUNDED(FROM_LONG_INTEGER, float, long)
ROUNDED(FROM_LONG_INTEGER, float, ulong)
ROUNDED(NARROWED, float, double)

EXACT(half, half)
ROUNDED(NARROWED, half, float)
FOR_INTEGERS(FOR_LENGTHS, FOR_MODES, HALF_FROM_INTEGER, half)
FOR_LENGTHS(ROUND_TO_ODD)
FOR_LENGTHS(FOR_MODES, HALF_FROM_DOUBLE, half, double)
// clang-format on
