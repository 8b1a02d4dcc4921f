// The source of the stored binaries, which were built with -cl-std=CL3.0. They are never made again.
int offset = 7;

kernel void sample(global int *out, constant float *squares, local int *roots, int2 terms) {
    size_t i = get_local_id(0);
    roots[i] = sqrt(squares[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = roots[get_local_size(0) - 1 - i] * terms.x + terms.y + offset;
}
