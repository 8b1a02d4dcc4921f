#define TILE 16

kernel void transpose_tiled(global float *out, global const float *in, int n) {
    local float tile[TILE][TILE + 1];
    int lx = get_local_id(0), ly = get_local_id(1);
    int x0 = get_group_id(0) * TILE, y0 = get_group_id(1) * TILE;
    tile[ly][lx] = in[(y0 + ly) * n + x0 + lx];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(x0 + ly) * n + y0 + lx] = tile[lx][ly];
}
