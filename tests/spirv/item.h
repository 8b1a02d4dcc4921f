// How the kernels that are compared begin. Each work-item has 16 words of output.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define KERNEL(name) kernel void name(global int *results, global const int *in)
#define ITEM                                                                                                 \
    size_t i = get_global_id(0);                                                                             \
    global int *out = results + 16 * i;                                                                      \
    int x = in[i], y = in[i + 1]
