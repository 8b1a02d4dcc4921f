#define GROUP 128
#define RADIUS 8

// A box filter along a line, through local memory with a halo.
kernel void blur_halo(global float *out, global const float *in, int n) {
    local float line[GROUP + 2 * RADIUS];
    int i = get_global_id(0), l = get_local_id(0);
    line[l + RADIUS] = in[i];
    if (l < RADIUS) {
        line[l] = in[max(i - RADIUS, 0)];
        line[l + GROUP + RADIUS] = in[min(i + GROUP, n - 1)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int d = 0; d <= 2 * RADIUS; d++)
        sum += line[l + d];
    out[i] = sum / (2 * RADIUS + 1);
}
