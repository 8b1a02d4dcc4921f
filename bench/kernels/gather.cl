kernel void gather(global float *out, global const float *table, global const int *indices) {
    out[get_global_id(0)] = table[indices[get_global_id(0)]];
}
