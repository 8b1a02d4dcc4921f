kernel void matvec_column(global float *y, global const float *a, global const float *x, int n) {
    int column = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[k * n + column] * x[k];
    y[column] = sum;
}
