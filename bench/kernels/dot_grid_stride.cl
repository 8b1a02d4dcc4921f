#define GROUP 256

kernel void dot_grid_stride(global float *sums, global const float *a, global const float *b, int n) {
    local float partial[GROUP];
    int l = get_local_id(0);
    float sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += a[i] * b[i];
    partial[l] = sum;
    for (int step = GROUP / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < step)
            partial[l] += partial[l + step];
    }
    if (l == 0)
        sums[get_group_id(0)] = partial[0];
}
