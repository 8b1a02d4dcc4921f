// The geometric functions. Those of halves are computed in float, whose range holds every square.
#include "elements.h"

// Without contraction, the product of a vector with itself is zero.
#define CROSS(T)                                                                                             \
    OVERLOAD T##3 cross(T##3 p, T##3 q) { return p.yzx * q.zxy - p.zxy * q.yzx; }                            \
    OVERLOAD T##4 cross(T##4 p, T##4 q) { return (T##4)(cross(p.xyz, q.xyz), 0); }
FOR_FLOATS(CROSS)

#pragma OPENCL FP_CONTRACT ON

#define FOR_POINTS(M, ...) M(__VA_ARGS__, 2) M(__VA_ARGS__, 3) M(__VA_ARGS__, 4)

#define SUM_OF_PRODUCTS2(p, q) p.x *q.x + p.y *q.y
#define SUM_OF_PRODUCTS3(p, q) SUM_OF_PRODUCTS2(p, q) + p.z *q.z
#define SUM_OF_PRODUCTS4(p, q) SUM_OF_PRODUCTS3(p, q) + p.w *q.w

#define OF_SCALARS(T)                                                                                        \
    OVERLOAD T dot(T p, T q) { return p * q; }                                                               \
    OVERLOAD T length(T p) { return __builtin_elementwise_abs(p); }                                          \
    OVERLOAD T distance(T p, T q) { return length(p - q); }                                                  \
    OVERLOAD T normalize(T p) { return p < 0 ? -1 : p > 0 ? 1 : p; }
FOR_FLOATS(OF_SCALARS)

// A sum of squares below `tiny` may have lost digits. Such a vector, or one whose sum overflows, is
// rare, and is measured again after an exact scaling.
#define OF_POINTS(T, tiny, growth, N)                                                                        \
    OVERLOAD T dot(T##N p, T##N q) { return SUM_OF_PRODUCTS##N(p, q); }                                      \
    OVERLOAD T __relaxed_length(T##N p) { return __builtin_elementwise_sqrt(dot(p, p)); }                    \
    OVERLOAD T __relaxed_distance(T##N p, T##N q) { return __relaxed_length(p - q); }                        \
    OVERLOAD T length(T##N p) {                                                                              \
        T squares = dot(p, p), unit = 1;                                                                     \
        if (__builtin_expect(squares < tiny | squares == INFINITY, 0)) {                                     \
            p *= squares < tiny ? growth : 1 / growth;                                                       \
            unit = squares < tiny ? 1 / growth : growth;                                                     \
            squares = dot(p, p);                                                                             \
        }                                                                                                    \
        return __builtin_elementwise_sqrt(squares) * unit;                                                   \
    }                                                                                                        \
    OVERLOAD T distance(T##N p, T##N q) { return length(p - q); }                                            \
    HELPER T inverse_length(T##N p) { return 1 / __relaxed_length(p); }                                      \
    HELPER T##N normalize_tiny(T##N p) {                                                                     \
        T##N grown = p * growth;                                                                             \
        return dot(grown, grown) == 0 ? p : grown * inverse_length(grown);                                   \
    }                                                                                                        \
    /* The small elements would underflow if they were scaled first. */                                      \
    HELPER T##N normalize_huge(T##N p) {                                                                     \
        T##N axes = __builtin_elementwise_abs(p) == (T)INFINITY ? SPLAT(T, N, 1) : SPLAT(T, N, 0);           \
        return dot(axes, axes) > 0 ? __builtin_elementwise_copysign(axes, p) * inverse_length(axes)          \
                                   : p * inverse_length(p / growth) / growth;                                \
    }                                                                                                        \
    OVERLOAD T##N normalize(T##N p) {                                                                        \
        T squares = dot(p, p);                                                                               \
        T##N unit = p * inverse_length(p);                                                                   \
        if (__builtin_expect(squares < tiny | squares == INFINITY, 0))                                       \
            unit = squares < tiny ? normalize_tiny(p) : normalize_huge(p);                                   \
        return unit;                                                                                         \
    }
FOR_POINTS(OF_POINTS, float, 0x1p-100f, 0x1p100f)
FOR_POINTS(OF_POINTS, double, 0x1p-900, 0x1p600)

#define OF_HALF_POINTS(T, N)                                                                                 \
    OVERLOAD T dot(T##N p, T##N q) { return dot(CONVERT(float, N, p), CONVERT(float, N, q)); }               \
    OVERLOAD T length(T##N p) { return __relaxed_length(CONVERT(float, N, p)); }                             \
    OVERLOAD T distance(T##N p, T##N q) {                                                                    \
        return __relaxed_distance(CONVERT(float, N, p), CONVERT(float, N, q));                               \
    }                                                                                                        \
    OVERLOAD T##N normalize(T##N p) { return CONVERT(T, N, normalize(CONVERT(float, N, p))); }
FOR_POINTS(OF_HALF_POINTS, half)

#define FAST(T, N)                                                                                           \
    OVERLOAD T fast_length(T##N p) { return BY_LENGTH(N, length, __relaxed_length)(p); }                     \
    OVERLOAD T fast_distance(T##N p, T##N q) { return fast_length(p - q); }                                  \
    OVERLOAD T##N fast_normalize(T##N p) {                                                                   \
        T squares = dot(p, p), scale = half_rsqrt(squares);                                                  \
        return p * (squares < FLT_MIN ? 1 : scale);                                                          \
    }
FAST(float, )
FOR_POINTS(FAST, float)
