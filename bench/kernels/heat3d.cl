float at(global const float *grid, int n, int x, int y, int z) {
    return grid[(clamp(z, 0, n - 1) * n + clamp(y, 0, n - 1)) * n + clamp(x, 0, n - 1)];
}

kernel void heat3d(global float *out, global const float *in, int n) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    float around = at(in, n, x - 1, y, z) + at(in, n, x + 1, y, z) + at(in, n, x, y - 1, z) +
                   at(in, n, x, y + 1, z) + at(in, n, x, y, z - 1) + at(in, n, x, y, z + 1);
    out[(z * n + y) * n + x] = 0.4f * at(in, n, x, y, z) + 0.1f * around;
}
