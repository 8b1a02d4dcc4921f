// The forms of inline, within a unit and between units.
#include "program/program.h"

static const char *forms[] = {"inline",
                              "__inline",
                              "__inline__",
                              "static inline",
                              "extern inline",
                              "inline __attribute__((gnu_inline))",
                              "extern inline __attribute__((gnu_inline))",
                              "inline __attribute__((always_inline))",
                              "inline __attribute__((noinline))",
                              "inline __attribute__((overloadable))"};

TEST(a_helper_needs_no_external_definition) {
    char source[4000] = "", calls[500] = "";
    for (size_t i = 0; i < COUNT(forms); i++) {
        sprintf(source + strlen(source), "%s int bit%zu(int n) { return n << %zu; }\n", forms[i], i, i);
        sprintf(calls + strlen(calls), "+ bit%zu(1)", i);
    }
    sprintf(source + strlen(source), "kernel void get(global int *out) { *out = %s; }", calls);
    const char *options[] = {"", "-g", "-cl-std=CL3.0", "-w -cl-std=CLC++2021"};
    for (size_t i = 0; i < COUNT(options); i++)
        EXPECT_EQ(result_of(build_program(source, options[i])), (1 << COUNT(forms)) - 1);
}

TEST(a_helper_may_wrap_the_compilers_function_of_its_name) {
    const char *source = "inline float fabsf(float x) { return __builtin_fabsf(x) + 1; }"
                         "kernel void get(global int *out) { *out = fabsf(-6); }";
    EXPECT_EQ(result_of(build_program(source, "")), 7);
}

TEST(a_kernel_is_a_kernel_whether_or_not_it_is_called) {
    const char *source = "inline kernel void add(global int *out, int n) { *out += n; }"
                         "kernel inline void get(global int *out) { *out = 1; add(out, 20); }"
                         "extern inline kernel void idle(void) {}";
    const char *options[] = {"", "-cl-std=CL3.0", "-cl-std=CLC++2021"};
    for (size_t i = 0; i < COUNT(options); i++) {
        cl_program program = build_program(source, options[i]);
        EXPECT_EQ(PROGRAM_INFO(size_t, program, CL_PROGRAM_NUM_KERNELS), 3);
        EXPECT_EQ(result_of(program), 21);
    }
}

#define HEADER                                                                                               \
    "inline int twice(int n) { return 2 * n; }"                                                              \
    "inline kernel void set(global int *out, int n) { *out = twice(n); }"                                    \
    "int missing(void); inline int unused(void) { return missing(); }"

TEST(two_units_may_share_a_header) {
    cl_program first = compiled(HEADER "int more(int n) { return twice(n) + 1; }"),
               second = compiled(HEADER "int more(int); kernel void get(global int *o) { set(o, more(3)); }");
    cl_program program = LINKED(NULL, LINKED("-create-library", first), second);
    EXPECT_EQ(PROGRAM_INFO(size_t, program, CL_PROGRAM_NUM_KERNELS), 2);
    EXPECT_EQ(result_of(program), 14);
}

TEST(each_unit_calls_its_own_definition) {
    cl_program first = compiled("inline int own(void) { return 1; } int other(void) { return own(); }"),
               second = compiled("inline int own(void) { return 20; } int other(void);"
                                 "kernel void get(global int *out) { *out = own() + other(); }");
    EXPECT_EQ(result_of(LINKED(NULL, first, second)), 21);
}

TEST(a_declaration_finds_an_external_definition_or_else_an_inline_one) {
    cl_program caller = compiled("int f(void); kernel void get(global int *out) { *out = f(); }"),
               hinted = compiled("inline int f(void) { return 1; }"),
               external = compiled("inline int f(void) { return 2; } extern int f(void);");
    EXPECT_EQ(result_of(LINKED(NULL, caller, hinted)), 1);
    EXPECT_EQ(result_of(LINKED(NULL, hinted, caller, external)), 2);
    EXPECT_EQ(result_of(LINKED(NULL, external, caller, hinted)), 2);
}

TEST(a_kernel_may_call_an_inline_kernel_of_another_unit) {
    cl_program caller = compiled("kernel void set(global int *out, int n);"
                                 "kernel void get(global int *out) { set(out, 4); }");
    EXPECT_EQ(result_of(LINKED(NULL, caller, compiled(HEADER))), 8);
}

TEST(a_definition_does_not_replace_a_built_in_of_another_unit) {
    cl_program own = compiled("inline int max(int a, int b) { return 0; }"),
               caller = compiled("kernel void get(global int *out) { *out = max(3, 5); }");
    EXPECT_EQ(result_of(LINKED(NULL, own, caller)), 5);
}
