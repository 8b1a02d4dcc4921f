// Sorts a million numbers with one launch from the host. A work-group partitions its range around a pivot,
// and enqueues a child kernel for each side.
#include "common.h"

#include <string.h>

static const char source[] =
    "#define GROUP 64\n"
    "#define EACH(i) for (uint i = get_local_id(0); i < count; i += GROUP)\n"
    "void sort_by_rank(global uint *data, global uint *spare, uint count) {\n"
    "    EACH(i) {\n"
    "        uint rank = 0;\n"
    "        for (uint j = 0; j < count; j++)\n"
    "            rank += data[j] < data[i] || (data[j] == data[i] && j < i);\n"
    "        spare[rank] = data[i];\n"
    "    }\n"
    "}\n"
    "// Returns how many numbers are below the pivot, and how many above.\n"
    "uint2 partition(global uint *data, global uint *spare, uint count) {\n"
    "    uint pivot = data[count / 2], below = 0, above = 0;\n"
    "    EACH(i) below += data[i] < pivot, above += data[i] > pivot, spare[i] = pivot;\n"
    "    work_group_barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "    uint low = work_group_scan_exclusive_add(below);\n"
    "    uint high = count - work_group_scan_exclusive_add(above);\n"
    "    EACH(i) if (data[i] != pivot) spare[data[i] < pivot ? low++ : --high] = data[i];\n"
    "    return (uint2)(work_group_reduce_add(below), work_group_reduce_add(above));\n"
    "}\n"
    "void sort(global uint *data, global uint *spare, uint count);\n"
    "void sort_later(global uint *data, global uint *spare, uint count) {\n"
    "    if (count > 1 && enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL,\n"
    "                                    ndrange_1D(GROUP, GROUP), ^{ sort(data, spare, count); }))\n"
    "        printf(\"cannot enqueue\\n\");\n"
    "}\n"
    "void sort(global uint *data, global uint *spare, uint count) {\n"
    "    uint2 sides = 0;\n"
    "    if (count <= 4 * GROUP)\n"
    "        sort_by_rank(data, spare, count);\n"
    "    else\n"
    "        sides = partition(data, spare, count);\n"
    "    work_group_barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "    EACH(i) data[i] = spare[i];\n"
    "    uint start = get_local_id(0) ? count - sides.y : 0;\n"
    "    if (get_local_id(0) < 2)\n"
    "        sort_later(data + start, spare + start, get_local_id(0) ? sides.y : sides.x);\n"
    "}\n"
    "kernel void quicksort(global uint *data, global uint *spare, uint count) {\n"
    "    sort_later(data, spare, count);\n"
    "}\n";

enum { COUNT = 1000000 };

static cl_uint numbers[COUNT], sorted[COUNT];

static void sort_on_device(struct session s) {
    const cl_queue_properties on_device[] = {
        CL_QUEUE_PROPERTIES,
        CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_int error;
    cl_command_queue children = clCreateCommandQueueWithProperties(s.context, s.device, on_device, &error);
    check(error, "clCreateCommandQueueWithProperties");
    cl_kernel kernel = build_kernel(s, source, "quicksort", "-cl-std=CL2.0");
    cl_mem data = make_buffer(s, sizeof numbers, numbers), spare = make_buffer(s, sizeof numbers, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof data, &data));
    CHECK(clSetKernelArg(kernel, 1, sizeof spare, &spare));
    CHECK(clSetKernelArg(kernel, 2, sizeof(cl_uint), &(cl_uint){COUNT}));
    CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(s.queue, data, CL_TRUE, 0, sizeof sorted, sorted, 0, NULL, NULL));
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseMemObject(spare));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseCommandQueue(children));
}

static int compare(const void *a, const void *b) {
    cl_uint x = *(const cl_uint *)a, y = *(const cl_uint *)b;
    return (x > y) - (x < y);
}

int main(void) {
    for (int i = 0; i < COUNT; i++)
        numbers[i] = rand() % COUNT;
    struct session s = open_session();
    sort_on_device(s);
    close_session(s);

    qsort(numbers, COUNT, sizeof *numbers, compare);
    int wrong = memcmp(numbers, sorted, sizeof sorted) != 0;
    printf("sorted %d numbers: %s\n", COUNT, wrong ? "WRONG" : "ok");
    return wrong;
}
