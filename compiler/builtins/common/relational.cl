// The relational functions. OpenCL C's operators already give 1 for a scalar and -1 for a vector.
#include "common/elements.h"

#define RELATION(name, holds, T, N)                                                                          \
    OVERLOAD TRUTH(T, N) name(T##N x, T##N y) { return holds; }
FOR_FLOATS(FOR_LENGTHS, RELATION, isequal, x == y)
FOR_FLOATS(FOR_LENGTHS, RELATION, isnotequal, x != y)
FOR_FLOATS(FOR_LENGTHS, RELATION, isgreater, x > y)
FOR_FLOATS(FOR_LENGTHS, RELATION, isgreaterequal, x >= y)
FOR_FLOATS(FOR_LENGTHS, RELATION, isless, x < y)
FOR_FLOATS(FOR_LENGTHS, RELATION, islessequal, x <= y)
FOR_FLOATS(FOR_LENGTHS, RELATION, islessgreater, (x < y) | (x > y))
FOR_FLOATS(FOR_LENGTHS, RELATION, isordered, (x == x) & (y == y))
FOR_FLOATS(FOR_LENGTHS, RELATION, isunordered, (x != x) | (y != y))

#define CLASSES(T, least_normal, N)                                                                          \
    OVERLOAD TRUTH(T, N) isnan(T##N x) { return x != x; }                                                    \
    OVERLOAD TRUTH(T, N) isinf(T##N x) { return __builtin_elementwise_abs(x) == GREATEST(T); }               \
    OVERLOAD TRUTH(T, N) isfinite(T##N x) { return __builtin_elementwise_abs(x) < GREATEST(T); }             \
    OVERLOAD TRUTH(T, N) isnormal(T##N x) {                                                                  \
        return isfinite(x) & (__builtin_elementwise_abs(x) >= (T)least_normal);                              \
    }                                                                                                        \
    OVERLOAD TRUTH(T, N) signbit(T##N x) { return AS_SIGNED(T, N, x) < (SIGNED(T))0; }
FOR_LENGTHS(CLASSES, half, HALF_MIN)
FOR_LENGTHS(CLASSES, float, FLT_MIN)
FOR_LENGTHS(CLASSES, double, DBL_MIN)

#define TOP_BITS(T, N)                                                                                       \
    OVERLOAD int any(T##N x) { return REDUCE(N, |, x) < 0; }                                                 \
    OVERLOAD int all(T##N x) { return REDUCE(N, &, x) < 0; }
FOR_SIGNED(FOR_LENGTHS, TOP_BITS)

#define SELECTS(T, N)                                                                                        \
    OVERLOAD T##N select(T##N no, T##N yes, VECTOR(SIGNED(T), N) c) { return c ? yes : no; }                 \
    OVERLOAD T##N select(T##N no, T##N yes, VECTOR(UNSIGNED(T), N) c) {                                      \
        return select(no, yes, AS(SIGNED(T), N, c));                                                         \
    }                                                                                                        \
    OVERLOAD T##N bitselect(T##N no, T##N yes, T##N c) {                                                     \
        VECTOR(UNSIGNED(T), N) from_yes = AS_UNSIGNED(T, N, c);                                              \
        VECTOR(UNSIGNED(T), N) bits = AS_UNSIGNED(T, N, no) & ~from_yes | AS_UNSIGNED(T, N, yes) & from_yes; \
        return AS(T, N, bits);                                                                               \
    }
FOR_TYPES(FOR_LENGTHS, SELECTS)
