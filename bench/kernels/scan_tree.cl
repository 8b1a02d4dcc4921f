#define BLOCK 256

// Blelloch's exclusive scan of each block, with two elements for each work-item.
kernel void scan_tree(global int *out, global const int *in) {
    local int tree[BLOCK];
    int l = get_local_id(0), i = get_global_id(0), offset = 1;
    tree[2 * l] = in[2 * i];
    tree[2 * l + 1] = in[2 * i + 1];
    for (int live = BLOCK / 2; live > 0; live >>= 1, offset *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < live)
            tree[offset * (2 * l + 2) - 1] += tree[offset * (2 * l + 1) - 1];
    }
    if (l == 0)
        tree[BLOCK - 1] = 0;
    for (int live = 1; live < BLOCK; live *= 2) {
        offset >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < live) {
            int left = offset * (2 * l + 1) - 1, right = left + offset, carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2 * i] = tree[2 * l];
    out[2 * i + 1] = tree[2 * l + 1];
}
