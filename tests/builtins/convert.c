// Every conversion, against the host's arithmetic in long double, which holds each source exactly.
#include <fenv.h>
#include <math.h>

#include "types.h"

static const struct {
    const char *suffix;
    int host;
} modes[] = {{"_rte", FE_TONEAREST}, {"_rtz", FE_TOWARDZERO}, {"_rtp", FE_UPWARD}, {"_rtn", FE_DOWNWARD}};

union number {
    uint64_t bits;
    _Float16 h;
    float f;
    double d;
};

static long double value_of(struct type t, uint64_t bits) {
    union number n = {bits};
    return t.kind != FLOAT ? (long double)integer_value(t, bits)
           : t.bits == 16  ? (long double)n.h
           : t.bits == 32  ? n.f
                           : n.d;
}

// Rounds in the current mode, and saturates.
__attribute__((noipa)) static uint64_t bits_of(struct type t, long double x) {
    union number n = {0};
    if (t.kind != FLOAT)
        n.bits = isnan(x) ? 0 : (__int128)fminl(fmaxl(nearbyintl(x), least(t)), greatest(t));
    else if (t.bits == 16)
        n.h = x;
    else if (t.bits == 32)
        n.f = x;
    else
        n.d = x;
    return low_bits(t, n.bits);
}

// Most are at or beside a limit of some type, or a tie of some rounding.
static uint64_t hard_input(struct type t, int i) {
    static const long double special[] = {0,   -0.0L, NAN,   INFINITY, -INFINITY,
                                          0.5, -2.5,  65504, 65520,    0x1p-25};
    static const int powers[] = {-150, -24, -14, 0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64, 128};
    if (i < (int)COUNT(special))
        return bits_of(t, special[i]);
    if (i % 4 == 0)
        return random_bits();
    long double x = ldexpl(lrand48() % 2 ? 1 : -1, powers[lrand48() % COUNT(powers)]);
    if (i % 4 == 1)
        x += ldexpl(x, -(int[]){11, 24, 53}[lrand48() % 3]);
    return bits_of(t, x) + lrand48() % 3 - 1;
}

static char *conversions(const char *saturation) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (size_t to = 0; to < COUNT(types); to++)
        for (size_t m = 0; m < COUNT(modes); m++)
            fprintf(out, "PUT(JOIN(N(convert_%s), %s%s)(x), %d)\n", types[to].name,
                    types[to].kind == FLOAT ? "" : saturation, modes[m].suffix, types[to].bits);
    fclose(out);
    return text;
}

static void check_row(struct type from, struct type to, int mode, const uint64_t *in, const uint64_t *got) {
    for (int i = 0; i < ELEMENTS; i++) {
        long double x = value_of(from, in[i]);
        fesetround(modes[mode].host);
        uint64_t want = bits_of(to, x);
        fesetround(FE_TONEAREST);
        bool right = got[i] == want || (isnan(value_of(to, want)) && isnan(value_of(to, got[i])));
        if (!EXPECTF(right, "%s %La to %s%s gave %#lx, not %#lx", from.name, x, to.name, modes[mode].suffix,
                     got[i], want))
            return;
    }
}

static void check_conversions(struct type from, int length, const char *saturation) {
    uint64_t in[3][ELEMENTS] = {0};
    for (int i = 0; i < ELEMENTS; i++)
        in[0][i] = hard_input(from, i);
    char *statements = conversions(saturation);
    uint64_t (*got)[ELEMENTS] = evaluate(from, length, statements, COUNT(types) * COUNT(modes), in);
    for (size_t row = 0; row < COUNT(types) * COUNT(modes); row++)
        check_row(from, types[row / COUNT(modes)], row % COUNT(modes), in[0], got[row]);
    free(got);
    free(statements);
}

TEST(scalars) {
    for (size_t i = 0; i < COUNT(types); i++)
        check_conversions(types[i], 1, "_sat");
}

TEST(vectors) {
    for (size_t i = 0; i < COUNT(types); i++)
        check_conversions(types[i], 2, "_sat");
}

TEST(floats_saturate_unasked) {
    for (size_t i = INTEGER_TYPES; i < COUNT(types); i++) {
        check_conversions(types[i], 1, "");
        check_conversions(types[i], 3, "");
    }
}
