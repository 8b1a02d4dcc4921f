// Math on halves, most of which is that on floats, rounded once more.
#include "common/overloads.h"

#define WIDE(N, x) CONVERT(float, N, x)
#define NARROW(N, x) CONVERT(half, N, x)

#define UNARY(name, N)                                                                                       \
    OVERLOAD half##N name(half##N x) { return NARROW(N, name(WIDE(N, x))); }

#define BINARY(name, N)                                                                                      \
    OVERLOAD half##N name(half##N x, half##N y) { return NARROW(N, name(WIDE(N, x), WIDE(N, y))); }

#define WITH_INTEGER(name, N)                                                                                \
    OVERLOAD half##N name(half##N x, int##N n) { return NARROW(N, name(WIDE(N, x), n)); }

#define WITH_SCALAR(name, Scalar, N)                                                                         \
    OVERLOAD half##N name(half##N x, Scalar y) { return name(x, (Scalar##N)y); }

#define STORING_INTEGER(name, space, N)                                                                      \
    OVERLOAD half##N name(half##N x, space int##N *n) { return NARROW(N, name(WIDE(N, x), n)); }

// The limit keeps the result of fract from being rounded up to 1.
#define STORING_HALF(name, limit, space, N)                                                                  \
    OVERLOAD half##N name(half##N x, space half##N *to) {                                                    \
        float##N second, first = name(WIDE(N, x), &second);                                                  \
        half##N narrowed = NARROW(N, second);                                                                \
        ASSIGN(space, half, N, to, narrowed);                                                                \
        return NARROW(N, first > limit ? (float##N)limit : first);                                           \
    }

#define REMQUO(space, N)                                                                                     \
    OVERLOAD half##N remquo(half##N x, half##N y, space int##N *n) {                                         \
        return NARROW(N, remquo(WIDE(N, x), WIDE(N, y), n));                                                 \
    }

// These do not go through floats. LLVM would narrow a comparison with a constant zero, and then take either
// zero for the other.
#define EXTREMES(name, by_magnitude, beyond, N)                                                              \
    OVERLOAD half##N name(half##N x, half##N y) { return ((y != y) | (x beyond y)) ? x : y; }                \
    OVERLOAD half##N by_magnitude(half##N x, half##N y) {                                                    \
        half##N a = fabs(x), b = fabs(y);                                                                    \
        return a beyond b ? x : b beyond a ? y : name(x, y);                                                 \
    }

#define OTHERS(N)                                                                                            \
    OVERLOAD int##N ilogb(half##N x) { return ilogb(WIDE(N, x)); }                                           \
    OVERLOAD half##N fabs(half##N x) { return __builtin_elementwise_abs(x); }                                \
    OVERLOAD half##N copysign(half##N x, half##N y) { return __builtin_elementwise_copysign(x, y); }         \
    OVERLOAD half##N mad(half##N a, half##N b, half##N c) { return a * b + c; }                              \
    OVERLOAD half##N nan(ushort##N code) { return AS(half, N, (ushort##N)(code | (ushort)0x7e00)); }         \
    OVERLOAD half##N nextafter(half##N x, half##N y) {                                                       \
        ushort##N bits = AS(ushort, N, x), one = 1;                                                          \
        half##N stepped = AS(half, N, (ushort##N)((x < y) == (x > 0) ? bits + one : bits - one));            \
        stepped = x == 0 ? copysign(AS(half, N, one), y) : stepped;                                          \
        return ((x < y) | (x > y)) ? stepped : x == y ? y : x + y;                                           \
    }

// clang-format off
#define EACH(M, ...) FOR_LENGTHS(M, __VA_ARGS__)
EACH(UNARY, acos) EACH(UNARY, acosh) EACH(UNARY, acospi) EACH(UNARY, asin) EACH(UNARY, asinh)
EACH(UNARY, asinpi) EACH(UNARY, atan) EACH(UNARY, atanh) EACH(UNARY, atanpi) EACH(UNARY, cbrt)
EACH(UNARY, ceil) EACH(UNARY, cos) EACH(UNARY, cosh) EACH(UNARY, cospi) EACH(UNARY, erf)
EACH(UNARY, erfc) EACH(UNARY, exp) EACH(UNARY, exp10) EACH(UNARY, exp2) EACH(UNARY, expm1)
EACH(UNARY, floor) EACH(UNARY, lgamma) EACH(UNARY, log) EACH(UNARY, log10) EACH(UNARY, log1p)
EACH(UNARY, log2) EACH(UNARY, logb) EACH(UNARY, rint) EACH(UNARY, round) EACH(UNARY, rsqrt)
EACH(UNARY, sin) EACH(UNARY, sinh) EACH(UNARY, sinpi) EACH(UNARY, sqrt) EACH(UNARY, tan)
EACH(UNARY, tanh) EACH(UNARY, tanpi) EACH(UNARY, tgamma) EACH(UNARY, trunc)

EACH(BINARY, atan2) EACH(BINARY, atan2pi) EACH(BINARY, fdim) EACH(BINARY, fmod) EACH(BINARY, hypot)
EACH(BINARY, pow) EACH(BINARY, powr) EACH(BINARY, remainder)

EACH(EXTREMES, fmax, maxmag, >) EACH(EXTREMES, fmin, minmag, <)

EACH(WITH_INTEGER, ldexp) EACH(WITH_INTEGER, pown) EACH(WITH_INTEGER, rootn)

FOR_VECTOR_LENGTHS(WITH_SCALAR, fmax, half)
FOR_VECTOR_LENGTHS(WITH_SCALAR, fmin, half)
FOR_VECTOR_LENGTHS(WITH_SCALAR, ldexp, int)
FOR_WRITABLE_SPACES(FOR_LENGTHS, STORING_INTEGER, frexp)
FOR_WRITABLE_SPACES(FOR_LENGTHS, STORING_INTEGER, lgamma_r)
FOR_WRITABLE_SPACES(FOR_LENGTHS, STORING_HALF, fract, 0x1.ffcp-1f)
FOR_WRITABLE_SPACES(FOR_LENGTHS, STORING_HALF, modf, INFINITY)
FOR_WRITABLE_SPACES(FOR_LENGTHS, STORING_HALF, sincos, INFINITY)
FOR_WRITABLE_SPACES(FOR_LENGTHS, REMQUO)
FOR_LENGTHS(OTHERS)
