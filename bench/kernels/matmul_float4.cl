// Each work-item computes a block of four rows and four columns.
kernel void matmul_float4(global float4 *c, global const float4 *a, global const float4 *b, int n) {
    int x = get_global_id(0), row = 4 * get_global_id(1), stride = n / 4;
    float4 sum[4] = {0, 0, 0, 0};
    for (int k = 0; k < stride; k++) {
        float4 b0 = b[4 * k * stride + x], b1 = b[(4 * k + 1) * stride + x];
        float4 b2 = b[(4 * k + 2) * stride + x], b3 = b[(4 * k + 3) * stride + x];
        for (int r = 0; r < 4; r++) {
            float4 v = a[(row + r) * stride + k];
            sum[r] += v.x * b0 + v.y * b1 + v.z * b2 + v.w * b3;
        }
    }
    for (int r = 0; r < 4; r++)
        c[(row + r) * stride + x] = sum[r];
}
