// The checker accuses no right kernel for what an optimizer has made of it.
#include "modules.h"

SETTING(TREFOIL_CHECK, "1")

#define CLANG "clang-22 --target=spirv64v1.4 -O2 -c checked.cl -o -"
#define KHRONOS "clang-15 -target spir64 -O2 -emit-llvm -c checked.cl -o - | llvm-spirv-15 - -o -"

static void expect_clean(const char *command, const char *name) {
    cl_kernel kernel = CREATE(clCreateKernel, built(program_of(module_from(command)), ""), name);
    const int zeros[8] = {0}, want[] = {0, 1, 2, 3, 4, 5, 6, 7};
    cl_mem out = BUFFER_OF(zeros);
    SET_ARGS(kernel, out);
    run_1d(kernel, COUNT(want), COUNT(want));
    EXPECT_BUFFER_N(out, want, COUNT(want));
}

TEST(unaligned_copy) { expect_clean(KHRONOS, "unaligned_copy"); }
TEST(pointer_leaves_its_row) { expect_clean(KHRONOS, "pointer_leaves_its_row"); }
TEST(update_of_an_indexed_component) { expect_clean(CLANG, "update_of_an_indexed_component"); }
