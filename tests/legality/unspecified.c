// What the language leaves open has one value: in vectors, at width 1, and once its operands are constants.
#include <math.h>

#include "groups.h"

PASSES("-keep-scalar")
SETTING(TREFOIL_SPECIALIZE, "always")

// The code computes v from x, which is first an argument, then a constant of the variant, and then loaded.
// As the argument steers a loop, the variant is specialized on it. LLVM would drop the store if v were
// poison.
static void expect_value(int want, int x, const char *code, const char *options) {
    enum { ITEMS = 40 };
    char source[1024];
    snprintf(source, sizeof source,
             "int compute(int x) { int v; float f = as_float(x); %s; return v; }"
             "kernel void f(global int *words, int x, int loaded) {"
             "    global int *own = words + get_global_id(0);"
             "    for (int i = 0; i <= (x == 12345); i++) {"
             "        int v = loaded ? compute(*own) : compute(x);"
             "        if (v != 12345) *own = v;"
             "    }"
             "}",
             code);
    cl_kernel kernel = build_kernel(source, options);
    int start[ITEMS], wanted[ITEMS];
    for (int launch = 0; launch < 3; launch++) {
        int loaded = launch == 2;
        for (int i = 0; i < ITEMS; i++)
            start[i] = loaded ? x : 12345, wanted[i] = want;
        cl_mem words = BUFFER_OF(start);
        SET_ARGS(kernel, words, x, loaded);
        run_1d(kernel, ITEMS, 0);
        EXPECTF(EXPECT_BUFFER(words, wanted), "in launch %d of %s", launch, code);
    }
}

static int bits_of(float f) {
    int bits;
    memcpy(&bits, &f, sizeof bits);
    return bits;
}

TEST(a_cast_out_of_range_saturates) {
    expect_value(INT32_MAX, bits_of(1e20f), "v = f", "");
    expect_value(255, bits_of(-300), "v = (uint)f + (uchar)-f", "");
    expect_value(0, bits_of(NAN), "v = (long)(double)f >> 32", "");
}

// Breaks: unspecified/elements
TEST(a_subscript_past_the_end_of_a_vector_wraps) {
    expect_value(30, 6, "int4 w = (int4)(10, 20, 30, 40); v = w[x]", "");
    expect_value(7, 9, "int4 w = 0; w[x] = 7; v = w.y", "");
}

// Breaks: division/total
TEST(a_division_that_would_trap_has_a_value) {
    expect_value(77, 0, "v = 77u / x + 77 % x + 77 / x", "");
    expect_value(INT32_MIN, -1, "v = INT_MIN / x + INT_MIN % x", "");
}

TEST(fast_math_gives_infinities_a_value) {
    expect_value(bits_of(INFINITY), bits_of(INFINITY), "v = as_int(f + get_global_id(0))",
                 "-cl-fast-relaxed-math");
}

// Breaks: uninitialized/scalars
TEST(a_variable_that_was_never_set_is_zero) {
    expect_value(5, 1, "int unset; if (x > 1) unset = 9; v = unset + 5", "-w");
    expect_value(5, 1, "int3 unset; unset.x = 5; v = unset.x + as_int4(unset).w + unset[x]", "-w");
}

// Breaks: uninitialized/aggregates
TEST(a_field_that_was_never_set_is_zero_in_a_register) {
    expect_value(5, 1, "struct { int a, b; } s; s.a = 5; if (x > 1) s.b = 9; v = s.a + s.b", "-w");
}

TEST(all_hold_at_width_1) { rerun_with("TREFOIL_PASSES", "-widen"); }
