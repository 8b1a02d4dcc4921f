// Built-ins whose results the specification leaves open for some operands, and such operands.
//
// An expression is in x, y and z of type T, n of type int, and the scalar uints first and count. A second
// result goes to s or i. N(name) appends the length of the vectors to a name.
#pragma once

#include <stddef.h>
#include <stdint.h>

static const char *const of_floats[] = {
    "N(convert_char)(x)",
    "N(convert_uchar)(x)",
    "N(convert_short)(x)",
    "N(convert_ushort)(x)",
    "N(convert_int)(x)",
    "N(convert_uint)(x)",
    "N(convert_long)(x)",
    "N(convert_ulong)(x)",
    "JOIN(N(convert_int), _rte)(x)",
    "JOIN(N(convert_uint), _rtn)(x)",
    "JOIN(N(convert_long), _rtp)(x)",
    "JOIN(N(convert_half), _rtz)(x)",
    "JOIN(N(convert_float), _rtp)(x)",
    "clamp(x, y, z)",
    "clamp(x, (N(T))0, (N(T))1)",
    "min(x, y)",
    "max(x, y)",
    "fmin(x, y)",
    "fmax(x, y)",
    "fmax(x, (N(T))0)",
    "fmax((N(T))0, x)",
    "fmin((N(T))-0.0f, x)",
    "maxmag((N(T))0, x)",
    "max(x, (N(T))0)",
    "minmag(x, y)",
    "maxmag(x, y)",
    "fdim(x, y)",
    "nextafter(x, y)",
    "sign(x)",
    "step(x, y)",
    "smoothstep(x, y, z)",
    "mix(x, y, z)",
    "mad(x, y, z)",
    "fma(x, y, z)",
    "ilogb(x)",
    "logb(x)",
    "ldexp(x, n)",
    "frexp(x, &i)",
    "(frexp(x, &i), i)",
    "fract(x, &s)",
    "modf(x, &s)",
    "round(x)",
    "fmod(x, y)",
    "remainder(x, y)",
    "(remquo(x, y, &i), i)",
    "(lgamma_r(x, &i), i)",
    "exp(x)",
    "log(x)",
    "cos(x)",
    "tanpi(x)",
    "atan2(x, y)",
    "hypot(x, y)",
    "cbrt(x)",
    "rsqrt(x)",
    "powr(x, y)",
    "rootn(x, n)",
    NULL,
};

static const char *const of_single_precision[] = {
    "native_sin(x)",   "native_cos(x)",
    "native_tan(x)",   "native_exp(x)",
    "native_exp2(x)",  "native_exp10(x)",
    "native_log(x)",   "native_powr(x, y)",
    "native_sqrt(x)",  "native_divide(x, y)",
    "native_recip(x)", "half_tan(x)",
    "half_powr(x, y)", NULL,
};

static const char *const of_integers[] = {
    "abs(x)",
    "abs_diff(x, y)",
    "hadd(x, y)",
    "rhadd(x, y)",
    "clamp(x, y, z)",
    "clz(x)",
    "ctz(x)",
    "rotate(x, y)",
    "mul_hi(x, y)",
    "mad_hi(x, y, z)",
    "mad_sat(x, y, z)",
    "sub_sat(x, y)",
    "bitfield_extract_signed(x, first, count)",
    "bitfield_extract_unsigned(x, first, count)",
    "bitfield_insert(x, y, first, count)",
    "JOIN(N(convert_half), _rtz)(x)",
    "JOIN(N(convert_float), _rtp)(x)",
    NULL,
};

static const char *const of_words[] = {"mul24(x, y)", "mad24(x, y, z)", NULL};

enum {
    ZERO,
    MINUS_ZERO,
    QUIET_NAN,
    SIGNALLING_NAN,
    PLUS_INFINITY,
    MINUS_INFINITY,
    LARGEST,
    MOST_NEGATIVE,
    ONE,
    MINUS_ONE,
    DENORMAL,
    PAST_INT,
    VALUES
};

struct type {
    const char *name, *unsigned_name;
    const char *const *expressions[2];
    uint64_t values[VALUES];
};

#define INTEGERS(top) {0, top, top - 1, top + 1, -1, top / 2, 1, top / 4 + 3, 33, -9, 65, 0x5555555555555555}

static const struct type types[] = {
    {"half",
     "ushort",
     {of_floats},
     {0, 0x8000, 0x7e00, 0x7d00, 0x7c00, 0xfc00, 0x7bff, 0xfbff, 0x3c00, 0xbc00, 1, 0x7800}},
    {"float",
     "uint",
     {of_floats, of_single_precision},
     {0, 0x80000000, 0x7fc00000, 0x7fa00001, 0x7f800000, 0xff800000, 0x7f7fffff, 0xff7fffff, 0x3f800000,
      0xbf800000, 1, 0x4f000000}},
    {"double",
     "ulong",
     {of_floats},
     {0, 1ul << 63, 0x7ff8ul << 48, 0x7ff4ul << 48, 0x7fful << 52, 0xffful << 52, (0x7fful << 52) - 1,
      (0xffful << 52) - 1, 0x3fful << 52, 0xbfful << 52, 1, 0x41eul << 52}},
    {"char", "uchar", {of_integers}, INTEGERS(0x80ul)},
    {"ushort", "ushort", {of_integers}, INTEGERS(0x8000ul)},
    {"int", "uint", {of_integers, of_words}, INTEGERS(0x80000000ul)},
    {"long", "ulong", {of_integers}, INTEGERS((1ul << 63))},
    {"ulong", "ulong", {of_integers}, INTEGERS((1ul << 63))},
};

// The operands x, y and z are places among a type's values, which have their names from the floats.
static const struct {
    int x, y, z, n;
    unsigned first, count;
} cases[] = {
    {ZERO, MINUS_ZERO, ONE, INT32_MIN, 0, 0},
    {MINUS_ZERO, ZERO, ONE, INT32_MAX, 5, 9},
    {ZERO, MINUS_ONE, MINUS_ZERO, 0, 7, 20},
    {MINUS_ZERO, MINUS_ONE, ZERO, -1, 3, 70},
    {QUIET_NAN, ONE, MINUS_ONE, 0, 9, 3},
    {SIGNALLING_NAN, MINUS_ONE, ONE, 1, 20, 2},
    {ONE, SIGNALLING_NAN, LARGEST, INT32_MAX, 40, 40},
    {MINUS_ONE, QUIET_NAN, SIGNALLING_NAN, 2, 64, 1},
    {PLUS_INFINITY, PLUS_INFINITY, MINUS_INFINITY, INT32_MIN, 300, 4},
    {MINUS_INFINITY, ZERO, QUIET_NAN, 3, 1, 300},
    {LARGEST, DENORMAL, MOST_NEGATIVE, INT32_MIN, -1, 2},
    {MOST_NEGATIVE, LARGEST, PLUS_INFINITY, INT32_MAX, 2, -1},
    {DENORMAL, MOST_NEGATIVE, ZERO, INT32_MAX, 12, 12},
    {PAST_INT, ZERO, ZERO, -2000, 31, 33},
    {MINUS_ZERO, MINUS_ZERO, MINUS_ZERO, -3, 8, 8},
    {PAST_INT, PAST_INT, DENORMAL, 2000, 1, 17},
};
