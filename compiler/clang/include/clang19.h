// The operations on elements that Clang has gained since version 19. Every unit begins with this there.
#include "overloads.h"

#define __builtin_elementwise_popcount(x) each_popcount(x, x)
#define __builtin_elementwise_clzg each_clz
#define __builtin_elementwise_ctzg each_ctz
// Only rotations need a funnel shift.
#define __builtin_elementwise_fshl(x, same, count) each_rotate(x, count)

// EACH defines a function whose result holds an expression of a and b, which are elements of x and y.
#define EACH(name, expression, T, N)                                                                         \
    HELPER T##N name(T##N x, T##N y) {                                                                       \
        _Pragma("unroll") for (uint i = 0; i < sizeof x / sizeof(T); i++) {                                  \
            UNSIGNED(T) a = ((private T *)&x)[i], b __attribute__((unused)) = ((private T *)&y)[i];          \
            ((private T *)&x)[i] = expression;                                                               \
        }                                                                                                    \
        return x;                                                                                            \
    }
#define ROTATED (a << b % (8 * sizeof a) | a >> -(uint)b % (8 * sizeof a))
FOR_INTEGERS(FOR_LENGTHS, EACH, each_popcount, __builtin_popcountg(a))
FOR_INTEGERS(FOR_LENGTHS, EACH, each_clz, __builtin_clzg(a, (int)b))
FOR_INTEGERS(FOR_LENGTHS, EACH, each_ctz, __builtin_ctzg(a, (int)b))
FOR_INTEGERS(FOR_LENGTHS, EACH, each_rotate, ROTATED)
#undef EACH
#undef ROTATED

// Clang 19 promotes a narrow scalar to int before these operations, but not a vector's elements.
#define UNPROMOTED(T, N, WIDE, part)                                                                         \
    HELPER T##N exact_add_sat(T##N x, T##N y) {                                                              \
        return __builtin_elementwise_add_sat((WIDE)x, (WIDE)y) part;                                         \
    }                                                                                                        \
    HELPER T##N exact_sub_sat(T##N x, T##N y) {                                                              \
        return __builtin_elementwise_sub_sat((WIDE)x, (WIDE)y) part;                                         \
    }                                                                                                        \
    HELPER T##N exact_bitreverse(T##N x) { return __builtin_elementwise_bitreverse((WIDE)x) part; }
#define OF_VECTORS(T, N) UNPROMOTED(T, N, T##N, )
#define OF_TYPE(T) UNPROMOTED(T, , T##2, .x) FOR_VECTOR_LENGTHS(OF_VECTORS, T)
FOR_INTEGERS(OF_TYPE)
#undef UNPROMOTED
#undef OF_VECTORS
#undef OF_TYPE
#define __builtin_elementwise_add_sat exact_add_sat
#define __builtin_elementwise_sub_sat exact_sub_sat
#define __builtin_elementwise_bitreverse exact_bitreverse
