// The program that manual.sh gives to the manual's commands. They set a breakpoint on its kernel's line 3.
#include "support/test.h"

TEST(doubles_each_element) {
    cl_kernel kernel = build_kernel("kernel void twice(global int *a) {\n"
                                    "    size_t i = get_global_id(0);\n"
                                    "    a[i] *= 2;\n"
                                    "}\n",
                                    "-g");
    cl_mem numbers = BUFFER_OF(((int[]){1, 2, 3}));
    SET_ARGS(kernel, numbers);
    run_1d(kernel, 3, 0);
    EXPECT_BUFFER(numbers, ((int[]){2, 4, 6}));
}
