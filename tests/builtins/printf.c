// printf, from the kernel to standard output.
#include <math.h>

#include "support/test.h"

// Returns what a launch has printed by the time it completes. The text lasts until the next call.
static const char *output_of(cl_kernel kernel, size_t global, size_t local) {
    struct capture output = start_capture(STDOUT_FILENO);
    run_1d(kernel, global, local);
    return end_capture(output);
}

static const char *printed(const char *source, size_t global, size_t local) {
    return output_of(build_kernel(source, "-w -cl-std=CL3.0"), global, local);
}

TEST(arguments_of_every_kind) {
    const char *source = SOURCE(kernel void f(void) {
        printf("%d %u %lx %hhd %c %.2f %s|", -1, -1, 1L << 40, 255, 'x', 1.5f, "text");
        printf("%v3hlg %v2hhu %v2lf %v16hd|", (float3)(1, 2, 3), (uchar2)(255, 0), (double2)0.5, (short16)-1);
        printf("%%s %*.*s %s %d|", 4, 2, "abc", "", printf("first "));
    });
    EXPECT_STRING(printed(source, 1, 1), "-1 4294967295 10000000000 -1 x 1.50 text|"
                                         "1,2,3 255,0 0.500000,0.500000 "
                                         "-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1|first %s   ab  0|");
}

TEST(strings_and_formats_chosen_at_run_time) {
    const char *source = SOURCE(kernel void f(void) {
        int i = get_global_id(0);
        char name[] = {'a' + i, 0};
        printf(i % 2 ? "%s=%s " : "%s:%s ", name, i < 2 ? "low" : "high");
    });
    EXPECT_STRING(printed(source, 3, 0), "a:low b=low c:high ");
}

TEST(pieces_of_a_line_stay_together) {
    const char *source = SOURCE(kernel void f(void) {
        printf("%d:", (int)get_global_id(0));
        for (int i = 0; i < get_global_id(0) % 3; i++)
            printf(" %d", i);
        printf("\n");
    });
    enum { ITEMS = 5000 };
    static char want[ITEMS * 16];
    for (int i = 0, end = 0; i < ITEMS; i++)
        end += sprintf(want + end, "%d:%.*s\n", i, i % 3 * 2, " 0 1");
    EXPECT(strcmp(printed(source, ITEMS, 0), want) == 0);
}

TEST(barriers_order_the_output_of_a_group) {
    const char *source = SOURCE(kernel void f(void) {
        for (int round = 0; round < 2; round++) {
            printf("%d", (int)get_global_id(0));
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) == 0)
                printf(";");
        }
    });
    EXPECT_STRING(printed(source, 6, 3), "012;012;345;345;");
}

enum { CASES = 4000, FORMAT = 32 };

static void random_format(char *format, const char *length, const char *letters) {
    *format++ = '%';
    for (const char *flag = "-+ #0"; *flag; flag++)
        if (lrand48() % 4 == 0)
            *format++ = *flag;
    format += sprintf(format, "%.0ld", lrand48() % 2 * (lrand48() % 24));
    if (lrand48() % 2)
        format += sprintf(format, ".%.0ld", lrand48() % 19);
    sprintf(format, "%s%c", length, letters[lrand48() % strlen(letters)]);
}

TEST(numbers_look_as_in_c) {
    static const double special[] = {0, -0.0, INFINITY, -INFINITY, NAN, 0.5, 2.5, 1e5, 1e-4, 1e-5, 1e300};
    static char formats[CASES][FORMAT], want[CASES][512];
    static cl_long integers[CASES];
    static double floats[CASES];
    for (int i = 0; i < CASES; i++) {
        char integer[FORMAT / 2], real[FORMAT / 2];
        random_format(integer, (const char *[]){"hh", "h", "", "l"}[i % 4], "diouxX");
        // Which digit leads a rounded %a is the implementation's choice.
        do
            random_format(real, "", "fFeEgGaA");
        while (strpbrk(real, "aA") && strchr(real, '.'));
        CHECK(snprintf(formats[i], FORMAT, "%s%s\n", integer, real) >= FORMAT);
        integers[i] = i % 7 ? mrand48() * mrand48() >> lrand48() % 64 : 0;
        floats[i] = i % 3 ? ldexp(mrand48(), lrand48() % 100 - 80) : special[lrand48() % COUNT(special)];
        sprintf(want[i], formats[i], integers[i], floats[i]);
    }
    const char *source =
        SOURCE(kernel void f(constant char (*formats)[32], global long *n, global double *x) {
            printf(formats[get_global_id(0)], n[get_global_id(0)], x[get_global_id(0)]);
        });
    cl_kernel kernel = build_kernel(source, "-w");
    SET_ARGS(kernel, BUFFER_OF(formats), BUFFER_OF(integers), BUFFER_OF(floats));
    const char *got = output_of(kernel, CASES, 0);
    for (int i = 0; i < CASES; got += strlen(want[i++]))
        if (!EXPECTF(strncmp(got, want[i], strlen(want[i])) == 0, "%s gave %.60s, not %s", formats[i], got,
                     want[i]))
            return;
}
