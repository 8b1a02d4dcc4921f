// Right kernels, whose accesses an optimizer changes.

// The copy becomes one load, with an alignment of 1.
kernel void unaligned_copy(global int *out) {
    uchar bytes[12] = {1, 2, 3, 4, 5, 6, 7, 8};
    int i = get_global_id(0), word;
    __builtin_memcpy(&word, bytes + i, sizeof word);
    out[i] = (word & 0xff) - 1;
}

// The step to the row above becomes part of the index into this one.
kernel void pointer_leaves_its_row(global int *out) {
    local int tile[4][4];
    int i = get_global_id(0);
    tile[i >> 2][i & 3] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    local int *below = &tile[2][0];
    out[i] = below[i - 8];
}

// The two loads of the vector become one.
kernel void update_of_an_indexed_component(global int4 *out) {
    int i = get_global_id(0);
    out[i >> 2][i & 3] = out[i >> 2][i & 3] + i;
}
