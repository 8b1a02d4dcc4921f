// The geometric functions. Those of halves are computed in float, whose range holds every square.
#include "common/elements.h"
#include "common/queries.h"

// Whether flushing may have taken digits from a sum. It is then computed again, scaled up. If that overflows,
// the terms were large and have cancelled, and the first result stands.
#define MAY_BE_FLUSHED(T, size) (__flushes_denormals() && __builtin_expect(size < TINY(T), 0))
#define UNLESS_OVERFLOWED(T, scaled, first)                                                                  \
    (__builtin_elementwise_abs(scaled) < (T)INFINITY ? scaled / GROWTH(T) : first)

// Without contraction, the product of a vector with itself is zero.
#define CROSS_OF(p, q) (p.yzx * q.zxy - p.zxy * q.yzx)
#define CROSS(T)                                                                                             \
    OVERLOAD T##3 __relaxed_cross(T##3 p, T##3 q) { return CROSS_OF(p, q); }                                 \
    OVERLOAD T##3 cross(T##3 p, T##3 q) {                                                                    \
        T##3 product = CROSS_OF(p, q), sizes = __builtin_elementwise_abs(product);                           \
        if (MAY_BE_FLUSHED(T, REDUCE(3, +, sizes))) {                                                        \
            T##3 scaled = __relaxed_cross(p * GROWTH(T), q);                                                 \
            product = UNLESS_OVERFLOWED(T, scaled, product);                                                 \
        }                                                                                                    \
        return product;                                                                                      \
    }
CROSS(float)
CROSS(double)
OVERLOAD half3 cross(half3 p, half3 q) { return CROSS_OF(p, q); }

#define CROSS_OF_FOUR(name, T)                                                                               \
    OVERLOAD T##4 name(T##4 p, T##4 q) { return (T##4)(name(p.xyz, q.xyz), 0); }
FOR_FLOATS(CROSS_OF_FOUR, cross)
CROSS_OF_FOUR(__relaxed_cross, float)
CROSS_OF_FOUR(__relaxed_cross, double)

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

// A sum of squares below TINY may have lost digits. Such a vector, or one whose sum overflows, is
// rare, and is measured again after an exact scaling.
#define OF_POINTS(T, N)                                                                                      \
    OVERLOAD T __relaxed_dot(T##N p, T##N q) { return SUM_OF_PRODUCTS##N(p, q); }                            \
    OVERLOAD T dot(T##N p, T##N q) {                                                                         \
        T sum = __relaxed_dot(p, q);                                                                         \
        if (MAY_BE_FLUSHED(T, __builtin_elementwise_abs(sum))) {                                             \
            T scaled = __relaxed_dot(p * GROWTH(T), q);                                                      \
            sum = UNLESS_OVERFLOWED(T, scaled, sum);                                                         \
        }                                                                                                    \
        return sum;                                                                                          \
    }                                                                                                        \
    HELPER T sum_of_squares(T##N p) { return __relaxed_dot(p, p); }                                          \
    OVERLOAD T __relaxed_length(T##N p) { return __builtin_elementwise_sqrt(sum_of_squares(p)); }            \
    OVERLOAD T __relaxed_distance(T##N p, T##N q) { return __relaxed_length(p - q); }                        \
    OVERLOAD T length(T##N p) {                                                                              \
        T squares = sum_of_squares(p), unit = 1;                                                             \
        if (__builtin_expect(squares < TINY(T) | squares == INFINITY, 0)) {                                  \
            p *= squares < TINY(T) ? GROWTH(T) : 1 / GROWTH(T);                                              \
            unit = squares < TINY(T) ? 1 / GROWTH(T) : GROWTH(T);                                            \
            squares = sum_of_squares(p);                                                                     \
        }                                                                                                    \
        return __builtin_elementwise_sqrt(squares) * unit;                                                   \
    }                                                                                                        \
    OVERLOAD T distance(T##N p, T##N q) {                                                                    \
        T##N difference = p - q;                                                                             \
        T unit = 1;                                                                                          \
        if (MAY_BE_FLUSHED(T, sum_of_squares(difference))) {                                                 \
            difference = __builtin_elementwise_abs(p) < 1 ? p * GROWTH(T) - q * GROWTH(T) : SPLAT(T, N, 0);  \
            unit = 1 / GROWTH(T);                                                                            \
        }                                                                                                    \
        return length(difference) * unit;                                                                    \
    }                                                                                                        \
    HELPER T inverse_length(T##N p) { return 1 / __relaxed_length(p); }                                      \
    HELPER T##N normalize_tiny(T##N p) {                                                                     \
        T##N grown = p * GROWTH(T);                                                                          \
        return sum_of_squares(grown) == 0 ? p : grown * inverse_length(grown);                               \
    }                                                                                                        \
    /* The small elements would underflow if they were scaled first. */                                      \
    HELPER T##N normalize_huge(T##N p) {                                                                     \
        T##N axes = __builtin_elementwise_abs(p) == (T)INFINITY ? SPLAT(T, N, 1) : SPLAT(T, N, 0);           \
        return sum_of_squares(axes) > 0 ? __builtin_elementwise_copysign(axes, p) * inverse_length(axes)     \
                                        : p * inverse_length(p / GROWTH(T)) / GROWTH(T);                     \
    }                                                                                                        \
    OVERLOAD T##N normalize(T##N p) {                                                                        \
        T squares = sum_of_squares(p);                                                                       \
        T##N unit = p * inverse_length(p);                                                                   \
        if (__builtin_expect(squares < TINY(T) | squares == INFINITY, 0))                                    \
            unit = squares < TINY(T) ? normalize_tiny(p) : normalize_huge(p);                                \
        return unit;                                                                                         \
    }
FOR_POINTS(OF_POINTS, float)
FOR_POINTS(OF_POINTS, double)

#define OF_HALF_POINTS(T, N)                                                                                 \
    OVERLOAD T dot(T##N p, T##N q) { return __relaxed_dot(CONVERT(float, N, p), CONVERT(float, N, q)); }     \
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
        T squares = BY_LENGTH(N, dot, __relaxed_dot)(p, p), scale = half_rsqrt(squares);                     \
        return p * (squares < FLT_MIN ? 1 : scale);                                                          \
    }
FAST(float, )
FOR_POINTS(FAST, float)
