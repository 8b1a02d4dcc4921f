// No pragma makes the code of a short kernel long, whatever its trip count.
#include "support/test.h"

enum { TRIPS = 40000, ITEMS = 20, MOST_LINES = 10000 };

// Counts the lines of IR that code generation starts from. The tool is that of the library under test.
static int lines_of(const char *source) {
    char path[512], command[1024];
    snprintf(path, sizeof path, "%s/unrolled.cl", scratch_folder());
    FILE *file = fopen(path, "w");
    fputs(source, file);
    fclose(file);
    snprintf(command, sizeof command, "'%s/../bin/trefoil' explain '%s' --after finish",
             getenv("OCL_ICD_VENDORS") ?: BUILD_DIR "/vendors", path);
    FILE *output = popen(command, "r");
    int lines = 0;
    for (int c; (c = getc(output)) != EOF;)
        lines += c == '\n';
    EXPECT_EQ(pclose(output), 0);
    return lines;
}

// The loops count i from 0 to TRIPS.
static void check_loops(const char *loops) {
    char source[1024];
    snprintf(source, sizeof source,
             "kernel void f(global uint *out) {\n"
             "    uint v = get_global_id(0), i = 0;\n"
             "%s v = v * 5 ^ i++;\n"
             "    out[get_global_id(0)] = v;\n"
             "}\n",
             loops);
    int lines = lines_of(source);
    if (!EXPECTF(lines > 0 && lines < MOST_LINES, "%d lines come from\n%s", lines, loops))
        return;
    unsigned want[ITEMS];
    for (unsigned id = 0; id < ITEMS; id++) {
        want[id] = id;
        for (unsigned i = 0; i < TRIPS; i++)
            want[id] = want[id] * 5 ^ i;
    }
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0");
    cl_mem out = make_buffer(sizeof want, NULL);
    SET_ARGS(kernel, out);
    run_1d(kernel, ITEMS, 0);
    EXPECT_BUFFER(out, want);
}

#define LOOP(hint, trips) hint "\nfor (int k = 0; k < " #trips "; k++)\n"

TEST(a_plain_pragma_keeps_to_the_budget) { check_loops(LOOP("#pragma unroll", 40000)); }

// Breaks: unroll/budget
TEST(a_count_keeps_to_the_budget) {
    check_loops(LOOP("#pragma unroll 40000", 40000));
    check_loops(LOOP("#pragma unroll 20000", 40000));
}

TEST(full_unrolling_keeps_to_the_budget) { check_loops(LOOP("#pragma clang loop unroll(full)", 40000)); }

TEST(the_attribute_keeps_to_the_budget) {
    check_loops(LOOP("__attribute__((opencl_unroll_hint))", 40000));
    check_loops(LOOP("__attribute__((opencl_unroll_hint(40000)))", 40000));
}

TEST(nested_loops_share_the_budget) {
    check_loops(LOOP("#pragma unroll 200", 200) LOOP("#pragma unroll 200", 200));
    check_loops(LOOP("#pragma unroll", 100) LOOP("#pragma clang loop unroll(full)", 20)
                    LOOP("#pragma unroll 20", 20));
}

// The CPU has no such division of vectors, so each one becomes many instructions.
// Breaks: unroll/widening
TEST(a_loop_of_long_divisions_is_judged_by_its_size_in_vectors) {
    int lines = lines_of("kernel void f(global ulong4 *words) {\n"
                         "    ulong4 v = words[get_global_id(0)], sum = 0;\n"
                         "#pragma unroll\n"
                         "    for (int k = 0; k < 120; k++) sum += (sum ^ k) / (v + k);\n"
                         "    words[get_global_id(0)] = sum;\n"
                         "}\n");
    EXPECTF(lines > 0 && lines < MOST_LINES, "there are %d lines", lines);
}
