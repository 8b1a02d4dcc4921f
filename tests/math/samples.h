// The floating-point types, and the arguments on which a function is tried.
#pragma once

#include "functions.h"
#include "support/test.h"

struct type {
    const char *name, *unsigned_name;
    size_t size;
    int digits, max_exponent; // as in float.h
};

static const struct type half_type = {"half", "ushort", 2, 11, 16};
static const struct type float_type = {"float", "uint", 4, 24, 128};
static const struct type double_type = {"double", "ulong", 8, 53, 1024};

static double load(const struct type *t, const void *array, size_t i) {
    return t->size == 2 ? ((_Float16 *)array)[i] : t->size == 4 ? ((float *)array)[i] : ((double *)array)[i];
}

static void store(const struct type *t, void *array, size_t i, double x) {
    if (t->size == 2)
        ((_Float16 *)array)[i] = x;
    else if (t->size == 4)
        ((float *)array)[i] = x;
    else
        ((double *)array)[i] = x;
}

// Returns the binary exponent of the type's last place, in numbers that are just below 2^exponent.
static int last_place(const struct type *t, long exponent) {
    return (int)fmin(fmax(exponent, 3 - t->max_exponent), t->max_exponent) - t->digits;
}

static double largest(const struct type *t) {
    return ldexp(2 - ldexp(1, 1 - t->digits), t->max_exponent - 1);
}

static double smallest_normal(const struct type *t) { return ldexp(1, 2 - t->max_exponent); }

#define SPECIALS 30

static double special(const struct type *t, size_t i) {
    double epsilon = ldexp(1, 1 - t->digits), tiny = ldexp(1, last_place(t, -2000));
    double values[SPECIALS / 2] = {0,
                                   INFINITY,
                                   NAN,
                                   1,
                                   2,
                                   3,
                                   0.5,
                                   1.5,
                                   4.5,
                                   1 - epsilon / 2,
                                   1 + epsilon,
                                   tiny,
                                   largest(t),
                                   1 / epsilon + 1,
                                   tiny / epsilon};
    return i % 2 ? -values[i / 2 % COUNT(values)] : values[i / 2 % COUNT(values)];
}

static double between(double low, double high) {
    return low + (high - low) * (drand48() + drand48() * 0x1p-48);
}

static double any_number(const struct type *t) {
    return ldexp(between(-2, 2), (int)between(last_place(t, -2000), t->max_exponent));
}

// Mixes ordinary arguments with those where reductions cancel and where ranges end.
static double sample(const struct type *t, const struct function *f) {
    double ordinary = between(-f->bound, f->bound);
    switch (lrand48() % 8) {
    case 0:
    case 1:
        return ordinary;
    case 2:
        return ldexp(ordinary, -(int)between(0, 12));
    case 3:
        return rint(2 * ordinary) / 2;
    case 4:
        return rint(exp2(between(0, t->digits))) * M_PI_2;
    case 5:
        return 1 + ldexp(between(-1, 1), -(int)between(0, t->digits));
    case 6:
        return between(-2, 2);
    default:
        return any_number(t);
    }
}

struct arguments {
    void *x, *y, *z;
    int *n;
};

// Makes the i-th arguments. The first are all pairs of special values.
static void fill(const struct type *t, const struct function *f, struct arguments a, size_t i) {
    bool is_special = i < (f->unary ? SPECIALS : SPECIALS * SPECIALS);
    store(t, a.x, i, is_special ? special(t, i) : sample(t, f));
    double x = load(t, a.x, i), y = is_special ? special(t, i / SPECIALS) : sample(t, f);
    // A power is hardest where it is near the end of the range.
    if (!is_special && i % 4 == 0)
        y = between(-1, 1) * t->max_exponent / log2(fabs(x));
    store(t, a.y, i, y);
    store(t, a.z, i, i % 3 == 0 ? -x * y : i % 3 == 1 ? sample(t, f) : special(t, lrand48()));
    a.n[i] = (int)fmin(fmax(y, INT32_MIN), INT32_MAX);
}

// Returns a normal number that is, or whose square is, near an end of the range.
static double near_an_end(const struct type *t) {
    double distance = 2.5 * t->digits * pow(drand48(), 2), least = 2 - t->max_exponent;
    double exponents[] = {least + distance, least + distance, least / 2 + between(-1, 1) * distance,
                          t->max_exponent - 1 - distance};
    return ldexp(lrand48() % 2 ? between(1, 2) : -between(1, 2), exponents[lrand48() % COUNT(exponents)]);
}

// Returns a second argument that takes a difference, a product, a remainder or a power near underflow.
static double partner_of(const struct type *t, double x) {
    double tiny = ldexp(smallest_normal(t) * between(1, 2), between(0, 3 * t->digits));
    double nudge = 1 + ldexp(between(-1, 1), -(int)between(0, t->digits));
    double choices[] = {near_an_end(t),
                        tiny,
                        x * nudge,
                        x / rint(exp2(between(0, 12))) * nudge,
                        tiny / x,
                        x / tiny,
                        log2(tiny) / log2(fabs(x)),
                        log2(tiny / fabs(x)),
                        between(-4, 4)};
    return choices[lrand48() % COUNT(choices)];
}

// Makes the i-th arguments so that values in between are likely to be denormal.
static void fill_near_underflow(const struct type *t, const struct function *f, struct arguments a,
                                size_t i) {
    double choices[] = {near_an_end(t), near_an_end(t), any_number(t), sample(t, f),
                        between(-f->bound, f->bound) / (lrand48() % 2 ? 1 : between(2, 8))};
    store(t, a.x, i, choices[lrand48() % COUNT(choices)]);
    store(t, a.y, i, partner_of(t, load(t, a.x, i)));
    double x = load(t, a.x, i), y = load(t, a.y, i);
    store(t, a.z, i, i % 3 == 0 ? -x * y : i % 3 == 1 ? x * y * between(-2, 2) : near_an_end(t));
    a.n[i] = (int)fmin(fmax(y, INT32_MIN), INT32_MAX);
}
