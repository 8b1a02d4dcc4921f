// Each row has the same number of entries, stored column by column.
kernel void spmv_ell(global float *y, global const int *columns, global const float *values,
                     global const float *x, int rows, int entries) {
    int row = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < entries; k++)
        sum += values[k * rows + row] * x[columns[k * rows + row]];
    y[row] = sum;
}
