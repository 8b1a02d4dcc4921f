#define POINTS 256

// Stockham's radix-2 transform of each block, with two points for each work-item.
kernel void fft(global float2 *out, global const float2 *in) {
    local float2 data[POINTS];
    int l = get_local_id(0), base = get_group_id(0) * POINTS;
    data[l] = in[base + l];
    data[l + POINTS / 2] = in[base + l + POINTS / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = 1; span < POINTS; span *= 2) {
        int k = l & (span - 1);
        float c, s = sincos(-M_PI_F * k / span, &c);
        float2 even = data[l], odd = data[l + POINTS / 2];
        odd = (float2)(odd.x * c - odd.y * s, odd.x * s + odd.y * c);
        barrier(CLK_LOCAL_MEM_FENCE);
        data[2 * l - k] = even + odd;
        data[2 * l - k + span] = even - odd;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[base + l] = data[l];
    out[base + l + POINTS / 2] = data[l + POINTS / 2];
}
