// The integer functions, against arithmetic in 128 bits.
#include "types.h"

typedef __int128 wide;

static struct type t;

static wide smaller(wide x, wide y) { return x < y ? x : y; }
static wide larger(wide x, wide y) { return x > y ? x : y; }
static wide saturate(wide x) { return smaller(larger(x, least(t)), greatest(t)); }
static wide high_half(wide x, wide y) { return (wide)((unsigned __int128)x * y >> t.bits); }
static wide field(wide x, int offset, int count) { return low_bits(t, x) >> offset & ((1 << count) - 1); }

static wide saturated_product(wide x, wide y, wide z) {
    wide product;
    return __builtin_mul_overflow(x, y, &product) || __builtin_add_overflow(product, z, &product)
               ? greatest(t)
               : saturate(product);
}

static wide reversed(wide x) {
    wide bits = 0;
    for (int i = 0; i < t.bits; i++)
        bits = bits << 1 | (x >> i & 1);
    return bits;
}

static wide trailing_zeros(wide x) { return x ? __builtin_ctzll(x) : t.bits; }

static wide rotated(wide x, wide count) {
    unsigned __int128 shifted = (unsigned __int128)low_bits(t, x) << (count & (t.bits - 1));
    return shifted | shifted >> t.bits;
}

#define FUNCTIONS(F)                                                                                         \
    F(abs(x), larger(x, -x))                                                                                 \
    F(abs_diff(x, y), larger(x - y, y - x))                                                                  \
    F(add_sat(x, y), saturate(x + y))                                                                        \
    F(sub_sat(x, y), saturate(x - y))                                                                        \
    F(hadd(x, y), (x + y) >> 1)                                                                              \
    F(rhadd(x, y), (x + y + 1) >> 1)                                                                         \
    F(min(x, (T)5), smaller(x, 5))                                                                           \
    F(clamp(x, min(y, z), max(y, z)), smaller(larger(x, smaller(y, z)), larger(y, z)))                       \
    F(clz(x), trailing_zeros(reversed(x)))                                                                   \
    F(ctz(x), trailing_zeros(x))                                                                             \
    F(popcount(x), __builtin_popcountll(low_bits(t, x)))                                                     \
    F(rotate(x, y), rotated(x, y))                                                                           \
    F(mul_hi(x, y), high_half(x, y))                                                                         \
    F(mad_hi(x, y, z), high_half(x, y) + z)                                                                  \
    F(mad_sat(x, y, z), saturated_product(x, y, z))                                                          \
    F(bitselect(x, y, z), (x & ~z) | (y & z))                                                                \
    F(select(x, y, z), (length == 1 ? z != 0 : z >> (t.bits - 1) & 1) ? y : x)                               \
    F(bit_reverse(x), reversed(x))                                                                           \
    F(bitfield_extract_unsigned(x, 2, 5), field(x, 2, 5))                                                    \
    F(bitfield_extract_signed(x, 2, 5), (field(x, 2, 5) ^ 16) - 16)                                          \
    F(bitfield_extract_signed(x, BITS, 0), 0)                                                                \
    F(bitfield_insert(x, y, 2, 5), (x & ~0x7c) | field(y, 0, 5) << 2)                                        \
    F(bitfield_insert(x, y, 0, BITS), y)                                                                     \
    F(TIMES(x, 3), x * 3)                                                                                    \
    F(TIMES(x, 14), x * 14)                                                                                  \
    F(TIMES(x, 11), x * 11)                                                                                  \
    F(TIMES(x, -6), x * -6)                                                                                  \
    F(TIMES(x, 0x100000010), x * 0x100000010)                                                                \
    F(TIMES(x, 0x7ffffffffffffff0), x * 0x7ffffffffffffff0)                                                  \
    F(TIMES(N(convert_int)(x), -1234567), (int32_t)x * -1234567l)

// A product of longs that wraps. A target may have a form of its own for a constant factor.
#define PRELUDE "#define TIMES(x, factor) N(JOIN(convert_, T))(N(convert_ulong)(x) * (ulong)(factor))\n"
#define NAME(call, reference) #call,
#define STATEMENT(call, reference) "PUT(" #call ", BITS)"
#define REFERENCE(call, reference) reference,

static void check_functions(int length) {
    static const char *const names[] = {FUNCTIONS(NAME)};
    const uint64_t edges[] = {0, 1, 2, -1, least(t), least(t) + 1, greatest(t), greatest(t) / 2 + 1};
    uint64_t in[3][ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++)
        for (int arg = 0; arg < 3; arg++)
            in[arg][i] = i < 512 ? edges[i >> 3 * arg & 7] : (int64_t)random_bits() >> lrand48() % 64;
    uint64_t (*got)[ELEMENTS] = evaluate(t, length, PRELUDE FUNCTIONS(STATEMENT), COUNT(names), in);
    bool right = true;
    for (int i = 0; i < ELEMENTS && right; i++) {
        wide x = integer_value(t, in[0][i]), y = integer_value(t, in[1][i]), z = integer_value(t, in[2][i]);
        const wide want[] = {FUNCTIONS(REFERENCE)};
        for (size_t f = 0; f < COUNT(want); f++)
            right &= EXPECTF(got[f][i] == low_bits(t, want[f]), "%s of %d %s (%#lx, %#lx, %#lx) gave %#lx",
                             names[f], length, t.name, in[0][i], in[1][i], in[2][i], got[f][i]);
    }
    free(got);
}

TEST(scalars) {
    for (int i = 0; i < INTEGER_TYPES; i++)
        t = types[i], check_functions(1);
}

TEST(vectors) {
    static const int lengths[INTEGER_TYPES] = {16, 3, 8, 2, 4, 16, 3, 2};
    for (int i = 0; i < INTEGER_TYPES; i++)
        t = types[i], check_functions(lengths[i]);
}
