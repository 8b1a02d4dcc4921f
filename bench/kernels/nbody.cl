// A body is its position and, in w, its mass.
kernel void nbody(global float4 *acceleration, global const float4 *bodies, int n) {
    int i = get_global_id(0);
    float3 position = bodies[i].xyz, sum = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float3 d = other.xyz - position;
        float inverse = rsqrt(dot(d, d) + 0.01f);
        sum += d * (other.w * inverse * inverse * inverse);
    }
    acceleration[i] = (float4)(sum, 0);
}
