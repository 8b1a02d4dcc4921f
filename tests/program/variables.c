// Program-scope variables live once for each program and device.
#include "program/program.h"

static const char *counter = SOURCE(
    int count = 10; global int *global pointer = &count; int zeros[1000]; constant int steps[] = {1, 2};
    kernel void get(global int *out) {
        static int calls;
        *pointer += steps[calls++ % 2];
        *out = count + zeros[calls];
    } kernel void reset() { count = 0; });

TEST(kernels_share_them_across_launches) {
    cl_program program = build_program(counter, "-cl-std=CL3.0");
    EXPECT_EQ(result_of(program), 11);
    EXPECT_EQ(result_of(program), 13);
    run_1d(CREATE(clCreateKernel, program, "reset"), 1, 0);
    EXPECT_EQ(result_of(program), 1);
    EXPECT(BUILD_INFO(size_t, program, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) >= 4016);
}

TEST(each_program_and_each_build_starts_afresh) {
    cl_program first = build_program(counter, "-cl-std=CL3.0"), second = from_binary(binary_of(first));
    EXPECT_EQ(result_of(first), 11);
    CHECK(build(second, NULL));
    EXPECT_EQ(result_of(second), 11);
    EXPECT_EQ(result_of(first), 13);
    CHECK(build(first, "-cl-std=CL3.0"));
    EXPECT_EQ(result_of(first), 11);
}

TEST(constructors_run_before_the_first_kernel) {
    cl_program program =
        build_program(SOURCE(
                          struct square {
                              square(volatile int n) : value(n * n) {}
                              int value;
                          };
                          square seven(7); kernel void get(global int *out) { *out = seven.value++; }),
                      "-cl-std=CLC++2021");
    EXPECT_EQ(PROGRAM_INFO(cl_bool, program, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT), CL_TRUE);
    EXPECT_EQ(result_of(program), 49);
    EXPECT_EQ(result_of(program), 50);
}
