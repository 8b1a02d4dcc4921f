// The checker takes a module at its word.
#include "modules.h"

SETTING(TREFOIL_CHECK, "1")

TEST(stated_alignment) {
    const char *command =
        "clang-15 -target spir64 -O2 -emit-llvm -c unaligned.cl -o - | llvm-spirv-15 - -o -";
    expect_results(built(program_of(module_from(command)), ""),
                   (int[]){0x201, 0x302, 0x403, 0x504, 0x605, 0x706, 0x807, 8});
}
