// A short polynomial of each element of an array that fits in the cache.
kernel void polynomial(global float *y, global const float *x, uint n) {
    uint i = get_global_id(0);
    if (i >= n)
        return;
    float v = x[i];
    y[i] = fmax(((0.5f * v + 1.5f) * v - 2.0f) * v + 0.25f, 0.0f);
}
