// Sorts the keys of each group.
kernel void bitonic_sort(global int *out, global const int *in, local int *keys) {
    uint l = get_local_id(0), size = get_local_size(0);
    keys[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint run = 2; run <= size; run <<= 1) {
        for (uint gap = run >> 1; gap > 0; gap >>= 1) {
            uint partner = l ^ gap;
            if (partner > l) {
                int mine = keys[l], theirs = keys[partner];
                if ((mine > theirs) == ((l & run) == 0)) {
                    keys[l] = theirs;
                    keys[partner] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[get_global_id(0)] = keys[l];
}
