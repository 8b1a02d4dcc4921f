// Types whose alignment a typedef has lowered.

typedef uint Unaligned __attribute__((aligned(1)));
typedef float4 Floats __attribute__((aligned(4)));

kernel void word_at_any_private_byte(global uint *out) {
    uchar bytes[12] = {1, 2, 3, 4, 5, 6, 7, 8};
    int i = get_global_id(0);
    out[i] = *(Unaligned *)(bytes + i % 8);
}

kernel void word_at_any_global_byte(global const uchar *in, global uint *out) {
    int i = get_global_id(0);
    out[i] = *(global const Unaligned *)(in + i / 2);
}

kernel void vector_at_any_local_element(global float4 *out) {
    local float tile[64];
    int i = get_local_id(0);
    tile[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = *(local Floats *)(tile + i / 2);
}

kernel void vector_less_aligned_than_its_typedef(global const uchar *in, global float4 *out) {
    int i = get_global_id(0);
    out[i] = *(global const Floats *)(in + i / 2); // wrong: misaligned access
}
