kernel void scale_grid_stride(global float *out, global const float *in, float factor, uint n) {
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = factor * in[i];
}
