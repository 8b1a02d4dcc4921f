// Sums four million numbers with a tree in local memory, and checks the sum.
#include "common.h"

static const char source[] =
    "kernel void sum(global ulong *sums, global const uint *numbers, local ulong *tree) {\n"
    "    size_t me = get_local_id(0);\n"
    "    tree[me] = numbers[get_global_id(0)];\n"
    "    for (size_t half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        if (me < half_size)\n"
    "            tree[me] += tree[me + half_size];\n"
    "    }\n"
    "    if (me == 0)\n"
    "        sums[get_group_id(0)] = tree[0];\n"
    "}\n";

enum { COUNT = 1 << 22, GROUP_SIZE = 256, GROUPS = COUNT / GROUP_SIZE };

static cl_uint numbers[COUNT];
static cl_ulong sums[GROUPS];

static void sum_groups(struct session s) {
    cl_kernel kernel = build_kernel(s, source, "sum", "");
    cl_mem out = make_buffer(s, sizeof sums, NULL), in = make_buffer(s, sizeof numbers, numbers);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    CHECK(clSetKernelArg(kernel, 1, sizeof in, &in));
    CHECK(clSetKernelArg(kernel, 2, GROUP_SIZE * sizeof(cl_ulong), NULL));
    size_t global = COUNT, local = GROUP_SIZE;
    CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(s.queue, out, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseKernel(kernel));
}

int main(void) {
    struct session s = open_session();
    char name[256];
    CHECK(clGetDeviceInfo(s.device, CL_DEVICE_NAME, sizeof name, name, NULL));
    for (cl_uint i = 0; i < COUNT; i++)
        numbers[i] = i + 1;
    sum_groups(s);
    close_session(s);

    unsigned long total = 0, expected = (unsigned long)COUNT * (COUNT + 1) / 2;
    for (int group = 0; group < GROUPS; group++)
        total += sums[group];
    printf("%s\n1 + 2 + ... + %d = %lu: %s\n", name, COUNT, total, total == expected ? "ok" : "WRONG");
    return total != expected;
}
