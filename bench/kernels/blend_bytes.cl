kernel void blend_bytes(global uchar *out, global const uchar *a, global const uchar *b, int weight, int n) {
    int i = get_global_id(0);
    if (i < n)
        out[i] = (a[i] * weight + b[i] * (256 - weight) + 128) >> 8;
}
