kernel void hash_rounds(global uint *hashes, int rounds) {
    uint h = get_global_id(0);
    for (int r = 0; r < rounds; r++) {
        h = rotate(h * 0xcc9e2d51u, 15u) + r;
        h ^= h >> 13;
    }
    hashes[get_global_id(0)] = h;
}
