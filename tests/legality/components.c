// A store to some components of a vector leaves the others to the work-items that own them.
#include "spirv/modules.h"

PASSES("-keep-scalar")

#define KERNELS SOURCE_DIR "/tests/legality/components.cl"

enum { ITEMS = 1 << 14 };

static void check_kernels(cl_program program) {
    static int want[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        want[i] = i + 1;
    char names[300];
    CHECK(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    for (char *name = strtok(names, ";"); name; name = strtok(NULL, ";")) {
        cl_kernel kernel = CREATE(clCreateKernel, program, name);
        cl_mem words = make_buffer(sizeof want, NULL);
        SET_ARGS(kernel, words);
        run_1d(kernel, ITEMS, 64);
        EXPECTF(EXPECT_BUFFER(words, want), "in %s", name);
    }
}

// Breaks: components/own-bytes
TEST(work_items_share_the_vectors_of_a_source) {
    check_kernels(build_program("#include \"" KERNELS "\"", "-cl-std=CL3.0"));
}

TEST(work_items_share_the_vectors_of_a_spirv_module) {
    const char *command =
        "clang-15 -target spir64 -cl-std=CL2.0 -emit-llvm -O0 -c " KERNELS " -o - | llvm-spirv-15 - -o -";
    check_kernels(built(program_of(module_from(command)), ""));
}
