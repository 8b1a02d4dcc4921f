// Hillis and Steele's inclusive scan of each group.
kernel void scan_doubling(global int *out, global const int *in, local int *sums) {
    int l = get_local_id(0), size = get_local_size(0);
    sums[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int offset = 1; offset < size; offset *= 2) {
        int before = l >= offset ? sums[l - offset] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[l] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sums[l];
}
