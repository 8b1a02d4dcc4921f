kernel void nbody_tiled(global float4 *acceleration, global const float4 *bodies, int n, local float4 *tile) {
    int i = get_global_id(0), l = get_local_id(0), size = get_local_size(0);
    float4 self = bodies[i], sum = 0;
    for (int first = 0; first < n; first += size) {
        tile[l] = bodies[first + l];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float4 d = tile[j] - self;
            float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
            sum += d * (tile[j].w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    acceleration[i] = (float4)(sum.xyz, 0);
}
