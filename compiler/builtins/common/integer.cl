// The integer functions.
#include "common/elements.h"

#define UNARY(name, operation, T, N)                                                                         \
    OVERLOAD T##N name(T##N x) { return operation(x); }
#define BINARY(name, operation, T, N)                                                                        \
    OVERLOAD T##N name(T##N x, T##N y) { return operation(x, y); }

// These sums cannot overflow.
#define HALF_SUM(x, y) ((x & y) + ((x ^ y) >> 1))
#define ROUNDED_HALF_SUM(x, y) ((x | y) - ((x ^ y) >> 1))

FOR_INTEGERS(FOR_LENGTHS, UNARY, popcount, __builtin_elementwise_popcount)
FOR_INTEGERS(FOR_LENGTHS, UNARY, bit_reverse, __builtin_elementwise_bitreverse)
FOR_INTEGERS(FOR_LENGTHS, BINARY, add_sat, __builtin_elementwise_add_sat)
FOR_INTEGERS(FOR_LENGTHS, BINARY, sub_sat, __builtin_elementwise_sub_sat)
FOR_INTEGERS(FOR_LENGTHS, BINARY, min, __builtin_elementwise_min)
FOR_INTEGERS(FOR_LENGTHS, BINARY, max, __builtin_elementwise_max)
FOR_INTEGERS(FOR_LENGTHS, BINARY, hadd, HALF_SUM)
FOR_INTEGERS(FOR_LENGTHS, BINARY, rhadd, ROUNDED_HALF_SUM)

#define ABS(operation, T, N)                                                                                 \
    OVERLOAD VECTOR(UNSIGNED(T), N) abs(T##N x) { return AS_UNSIGNED(T, N, operation(x)); }
FOR_SIGNED(FOR_LENGTHS, ABS, __builtin_elementwise_abs)
FOR_UNSIGNED(FOR_LENGTHS, ABS, +)

#define OF_EVERY_INTEGER(T, N)                                                                               \
    OVERLOAD VECTOR(UNSIGNED(T), N) abs_diff(T##N x, T##N y) {                                               \
        return AS_UNSIGNED(T, N, max(x, y)) - AS_UNSIGNED(T, N, min(x, y));                                  \
    }                                                                                                        \
    OVERLOAD T##N clamp(T##N x, T##N low, T##N high) { return min(max(x, low), high); }                      \
    OVERLOAD T##N clz(T##N x) { return __builtin_elementwise_clzg(x, SPLAT(T, N, BITS(T))); }                \
    OVERLOAD T##N ctz(T##N x) { return __builtin_elementwise_ctzg(x, SPLAT(T, N, BITS(T))); }                \
    OVERLOAD T##N rotate(T##N x, T##N count) { return __builtin_elementwise_fshl(x, x, count); }
FOR_INTEGERS(FOR_LENGTHS, OF_EVERY_INTEGER)

#define WITH_SCALAR_BOUNDS(T, N)                                                                             \
    OVERLOAD T##N min(T##N x, T y) { return min(x, (T##N)y); }                                               \
    OVERLOAD T##N max(T##N x, T y) { return max(x, (T##N)y); }                                               \
    OVERLOAD T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }
FOR_INTEGERS(FOR_VECTOR_LENGTHS, WITH_SCALAR_BOUNDS)

// W has twice the bits of T.
#define THROUGH_WIDER(T, W, N)                                                                               \
    OVERLOAD W##N upsample(T##N high, VECTOR(UNSIGNED(T), N) low) {                                          \
        return CONVERT(W, N, high) << BITS(T) | CONVERT(W, N, low);                                          \
    }                                                                                                        \
    OVERLOAD T##N mul_hi(T##N x, T##N y) {                                                                   \
        return CONVERT(T, N, CONVERT(W, N, x) * CONVERT(W, N, y) >> BITS(T));                                \
    }                                                                                                        \
    OVERLOAD T##N mad_sat(T##N x, T##N y, T##N z) {                                                          \
        W##N exact = CONVERT(W, N, x) * CONVERT(W, N, y) + CONVERT(W, N, z);                                 \
        return CONVERT(T, N, clamp(exact, SPLAT(W, N, LEAST(T)), SPLAT(W, N, GREATEST(T))));                 \
    }
FOR_LENGTHS(THROUGH_WIDER, char, short)
FOR_LENGTHS(THROUGH_WIDER, uchar, ushort)
FOR_LENGTHS(THROUGH_WIDER, short, int)
FOR_LENGTHS(THROUGH_WIDER, ushort, uint)
FOR_LENGTHS(THROUGH_WIDER, int, long)
FOR_LENGTHS(THROUGH_WIDER, uint, ulong)

// Vector units multiply halves of 32 bits, so products of 128 bits are put together from those.
#define OF_LONGS(N)                                                                                          \
    OVERLOAD ulong##N mul_hi(ulong##N x, ulong##N y) {                                                       \
        ulong##N x0 = x & UINT_MAX, x1 = x >> 32, y0 = y & UINT_MAX, y1 = y >> 32;                           \
        ulong##N middle = x1 * y0 + (x0 * y0 >> 32);                                                         \
        return x1 * y1 + (middle >> 32) + ((x0 * y1 + (middle & UINT_MAX)) >> 32);                           \
    }                                                                                                        \
    OVERLOAD long##N mul_hi(long##N x, long##N y) {                                                          \
        ulong##N excess = as_ulong##N(x >> 63 & y) + as_ulong##N(y >> 63 & x);                               \
        return as_long##N(mul_hi(as_ulong##N(x), as_ulong##N(y)) - excess);                                  \
    }                                                                                                        \
    OVERLOAD ulong##N mad_sat(ulong##N x, ulong##N y, ulong##N z) {                                          \
        return mul_hi(x, y) != 0 ? ULONG_MAX : add_sat(x * y, z);                                            \
    }                                                                                                        \
    OVERLOAD long##N mad_sat(long##N x, long##N y, long##N z) {                                              \
        ulong##N low = as_ulong##N(x) * as_ulong##N(y) + as_ulong##N(z);                                     \
        long##N high = mul_hi(x, y) + (z >> 63) + (low < as_ulong##N(z) ? (long##N)1 : 0);                   \
        return high == as_long##N(low) >> 63 ? as_long##N(low) : high >> 63 ^ LONG_MAX;                      \
    }
FOR_LENGTHS(OF_LONGS)

#define MAD_HI(T, N)                                                                                         \
    OVERLOAD T##N mad_hi(T##N x, T##N y, T##N z) {                                                           \
        return AS(T, N, (VECTOR(UNSIGNED(T), N))(AS_UNSIGNED(T, N, mul_hi(x, y)) + AS_UNSIGNED(T, N, z)));   \
    }
FOR_INTEGERS(FOR_LENGTHS, MAD_HI)

// A product of 24-bit numbers may overflow, so these wrap.
#define OF_24_BITS(T, N)                                                                                     \
    OVERLOAD T##N mul24(T##N x, T##N y) { return AS(T, N, as_uint##N(x) * as_uint##N(y)); }                  \
    OVERLOAD T##N mad24(T##N x, T##N y, T##N z) {                                                            \
        return AS(T, N, as_uint##N(x) * as_uint##N(y) + as_uint##N(z));                                      \
    }
FOR_LENGTHS(OF_24_BITS, int)
FOR_LENGTHS(OF_24_BITS, uint)

// A narrow scalar is promoted before a shift, so its count would wrap later than that of a vector.
#define SHIFT_COUNT(T, count) (uchar)((count) & (BITS(T) - 1))

// A field is moved to the top, and back. Shifts wrap their count, so an empty field is a case of its own.
#define EXTRACT(name, R, T, N)                                                                               \
    OVERLOAD VECTOR(R, N) name(T##N base, uint offset, uint count) {                                         \
        VECTOR(R, N) top = AS(R, N, base) << SHIFT_COUNT(T, BITS(T) - offset - count);                       \
        return count == 0 ? SPLAT(R, N, 0) : top >> SHIFT_COUNT(T, BITS(T) - count);                         \
    }
#define BIT_FIELDS(T, N)                                                                                     \
    EXTRACT(bitfield_extract_signed, SIGNED(T), T, N)                                                        \
    EXTRACT(bitfield_extract_unsigned, UNSIGNED(T), T, N)                                                    \
    OVERLOAD T##N bitfield_insert(T##N base, T##N insert, uint offset, uint count) {                         \
        T field = count == 0 ? 0 : ULONG_MAX >> (64 - count) << offset;                                      \
        return (base & (T)~field) | (insert << (uchar)offset & field);                                       \
    }
FOR_INTEGERS(FOR_LENGTHS, BIT_FIELDS)

#define DOT_PRODUCTS(signs, R, X, Y)                                                                         \
    OVERLOAD R dot(X##4 x, Y##4 y) {                                                                         \
        R##4 products = CONVERT(R, 4, x) * CONVERT(R, 4, y);                                                 \
        return REDUCE(4, +, products);                                                                       \
    }                                                                                                        \
    OVERLOAD R dot_acc_sat(X##4 x, Y##4 y, R sum) { return add_sat(dot(x, y), sum); }                        \
    OVERLOAD R dot_4x8packed_##signs##_##R(uint x, uint y) { return dot(AS(X, 4, x), AS(Y, 4, y)); }         \
    OVERLOAD R dot_acc_sat_4x8packed_##signs##_##R(uint x, uint y, R sum) {                                  \
        return dot_acc_sat(AS(X, 4, x), AS(Y, 4, y), sum);                                                   \
    }
DOT_PRODUCTS(uu, uint, uchar, uchar)
DOT_PRODUCTS(ss, int, char, char)
DOT_PRODUCTS(us, int, uchar, char)
DOT_PRODUCTS(su, int, char, uchar)
