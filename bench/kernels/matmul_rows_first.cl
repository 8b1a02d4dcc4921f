// The first dimension walks down the rows, so the second is the contiguous one.
kernel void matmul_rows_first(global float *c, global const float *a, global const float *b, int n) {
    int row = get_global_id(0), column = get_global_id(1);
    if (row < n && column < n) {
        c[row * n + column] = 0;
        for (int k = 0; k < n; k++)
            c[row * n + column] += a[row * n + k] * b[k * n + column];
    }
}
