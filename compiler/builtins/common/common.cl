// The common functions.
#include "common/elements.h"
#include "common/queries.h"

#pragma OPENCL FP_CONTRACT ON

// Returns how far x is on the way from edge0 to edge1. Tiny edges are scaled if differences between them
// could be flushed.
#define FRACTION(T, N)                                                                                       \
    HELPER T##N fraction(T##N edge0, T##N edge1, T##N x) {                                                   \
        T##N scale = 1;                                                                                      \
        if (__flushes_denormals())                                                                           \
            scale = __builtin_elementwise_abs(edge0) + __builtin_elementwise_abs(edge1) < TINY(T)            \
                        ? (T##N)GROWTH(T)                                                                    \
                        : scale;                                                                             \
        T##N start = edge0 * scale, end = edge1 * scale, place = x * scale;                                  \
        return (place - start) / (end - start);                                                              \
    }
#define HALF_FRACTION(N)                                                                                     \
    HELPER half##N fraction(half##N edge0, half##N edge1, half##N x) { return (x - edge0) / (edge1 - edge0); }
FOR_LENGTHS(FRACTION, float)
FOR_LENGTHS(FRACTION, double)
FOR_LENGTHS(HALF_FRACTION)

#define COMMON(T, N)                                                                                         \
    OVERLOAD T##N min(T##N x, T##N y) { return y < x ? y : x; }                                              \
    OVERLOAD T##N max(T##N x, T##N y) { return x < y ? y : x; }                                              \
    OVERLOAD T##N clamp(T##N x, T##N low, T##N high) { return fmin(fmax(x, low), high); }                    \
    OVERLOAD T##N degrees(T##N x) { return x * (T)(180 / M_PI); }                                            \
    OVERLOAD T##N radians(T##N x) { return x * (T)(M_PI / 180); }                                            \
    OVERLOAD T##N mix(T##N x, T##N y, T##N a) { return x + (y - x) * a; }                                    \
    OVERLOAD T##N step(T##N edge, T##N x) { return x < edge ? SPLAT(T, N, 0) : SPLAT(T, N, 1); }             \
    OVERLOAD T##N smoothstep(T##N edge0, T##N edge1, T##N x) {                                               \
        T##N ratio = fraction(edge0, edge1, x);                                                              \
        T##N t = LIMIT(ratio, SPLAT(T, N, 0), SPLAT(T, N, 1));                                               \
        return t * t * ((T)3 - (T)2 * t);                                                                    \
    }                                                                                                        \
    OVERLOAD T##N sign(T##N x) {                                                                             \
        T##N magnitude = x == (T)0 ? SPLAT(T, N, 0) : SPLAT(T, N, 1);                                        \
        return x == x ? __builtin_elementwise_copysign(magnitude, x) : SPLAT(T, N, 0);                       \
    }
FOR_FLOATS(FOR_LENGTHS, COMMON)

#define WITH_SCALARS(T, N)                                                                                   \
    OVERLOAD T##N min(T##N x, T y) { return min(x, (T##N)y); }                                               \
    OVERLOAD T##N max(T##N x, T y) { return max(x, (T##N)y); }                                               \
    OVERLOAD T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }                   \
    OVERLOAD T##N mix(T##N x, T##N y, T a) { return mix(x, y, (T##N)a); }                                    \
    OVERLOAD T##N step(T edge, T##N x) { return step((T##N)edge, x); }                                       \
    OVERLOAD T##N smoothstep(T edge0, T edge1, T##N x) { return smoothstep((T##N)edge0, (T##N)edge1, x); }
FOR_FLOATS(FOR_VECTOR_LENGTHS, WITH_SCALARS)
