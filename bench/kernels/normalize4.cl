kernel void normalize4(global float4 *out, global const float4 *in) {
    int i = get_global_id(0);
    float4 v = in[i];
    out[i] = v / sqrt(dot(v, v));
}
