kernel void saxpy(global float *z, global const float *x, global const float *y, float a, int n) {
    int i = get_global_id(0);
    if (i < n)
        z[i] = a * x[i] + y[i];
}
