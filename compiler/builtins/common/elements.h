// Limits of the element types, and ways to reach the elements of a vector.
#pragma once

#include "common/overloads.h"

// clang-format off
// The least value, the greatest, and the binary digits that hold a magnitude.
#define RANGE_char   CHAR_MIN,  CHAR_MAX,  7
#define RANGE_uchar  0,         UCHAR_MAX, 8
#define RANGE_short  SHRT_MIN,  SHRT_MAX,  15
#define RANGE_ushort 0,         USHRT_MAX, 16
#define RANGE_int    INT_MIN,   INT_MAX,   31
#define RANGE_uint   0,         UINT_MAX,  32
#define RANGE_long   LONG_MIN,  LONG_MAX,  63
#define RANGE_ulong  0,         ULONG_MAX, 64
#define RANGE_half   -INFINITY, INFINITY,  HALF_MANT_DIG
#define RANGE_float  -INFINITY, INFINITY,  FLT_MANT_DIG
#define RANGE_double -INFINITY, INFINITY,  DBL_MANT_DIG
// clang-format on

#define LEAST(T) ((T)(PICK(FIRST, JOIN(RANGE_, T))))
#define GREATEST(T) ((T)(PICK(SECOND, JOIN(RANGE_, T))))
#define DIGITS(T) PICK(THIRD, JOIN(RANGE_, T))

// A sum below TINY may have lost digits to underflow. GROWTH is a power of two that scales its terms clear
// of that.
#define TINY(T) JOIN(TINY_, T)
#define TINY_float 0x1p-100f
#define TINY_double 0x1p-900
#define GROWTH(T) JOIN(GROWTH_, T)
#define GROWTH_float 0x1p100f
#define GROWTH_double 0x1p600

// The type of a comparison of two T##N.
#define TRUTH(T, N) BY_LENGTH(N, int, VECTOR(SIGNED(T), N))

// MASK resizes the result of a comparison, so that it can choose between two T##N.
#define MASK(T, N, truth) BY_LENGTH(N, (truth), __builtin_convertvector((truth), VECTOR(SIGNED(T), N)))

// AS_SIGNED and AS_UNSIGNED reinterpret x, a T##N, as integers of the same size.
#define AS_SIGNED(T, N, x) AS(SIGNED(T), N, (VECTOR(T, N))(x))
#define AS_UNSIGNED(T, N, x) AS(UNSIGNED(T), N, (VECTOR(T, N))(x))

// LIMIT clamps x. A NaN becomes low, which lets each bound be one instruction.
#define LIMIT(x, low, high) AT_MOST(AT_LEAST(x, low), high)
#define AT_LEAST(x, low) ((x) > (low) ? (x) : (low))
#define AT_MOST(x, high) ((x) < (high) ? (x) : (high))

// EACH(N, M, args...) is the list of M(args..., element), where an element is .s0, .s1 and so on, or is
// empty for a scalar.
#define EACH(N, M, ...) JOIN(EACH_OF, N)(M, __VA_ARGS__)
#define EACH_OF(M, ...) M(__VA_ARGS__, )
#define EACH_OF2(M, ...) M(__VA_ARGS__, .s0), M(__VA_ARGS__, .s1)
#define EACH_OF3(M, ...) EACH_OF2(M, __VA_ARGS__), M(__VA_ARGS__, .s2)
#define EACH_OF4(M, ...) EACH_OF3(M, __VA_ARGS__), M(__VA_ARGS__, .s3)
#define EACH_OF8(M, ...)                                                                                     \
    EACH_OF4(M, __VA_ARGS__), M(__VA_ARGS__, .s4), M(__VA_ARGS__, .s5), M(__VA_ARGS__, .s6),                 \
        M(__VA_ARGS__, .s7)
#define EACH_OF16(M, ...)                                                                                    \
    EACH_OF8(M, __VA_ARGS__), M(__VA_ARGS__, .s8), M(__VA_ARGS__, .s9), M(__VA_ARGS__, .sa),                 \
        M(__VA_ARGS__, .sb), M(__VA_ARGS__, .sc), M(__VA_ARGS__, .sd), M(__VA_ARGS__, .se),                  \
        M(__VA_ARGS__, .sf)

// REDUCE joins the elements of x with an associative operator.
#define REDUCE(N, op, x) JOIN(REDUCE_OF, N)(op, x)
#define REDUCE_OF(op, x) (x)
#define REDUCE_OF2(op, x) (x.s0 op x.s1)
#define REDUCE_OF3(op, x) (x.s0 op x.s1 op x.s2)
#define REDUCE_OF4(op, x) REDUCE_OF2(op, (x.lo op x.hi))
#define REDUCE_OF8(op, x) REDUCE_OF4(op, (x.lo op x.hi))
#define REDUCE_OF16(op, x) REDUCE_OF8(op, (x.lo op x.hi))
