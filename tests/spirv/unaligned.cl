// An optimizer makes one load of the copy, with an alignment of 1.
kernel void test(global int *out) {
    uchar bytes[12] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (int i = 0; i < 8; i++) {
        int word;
        __builtin_memcpy(&word, bytes + (i ^ get_global_id(0)), sizeof word);
        out[i] = word & 0xffff;
    }
}
