// Kernels that must give the same results from source and from SPIR-V.
#include "item.h"

KERNEL(work_items) {
    ITEM;
    out[0] = get_local_id(0) + get_group_id(0) * 100 + x - y;
    out[1] = get_global_size(0) + get_local_size(0) * 1000 + get_num_groups(1);
    out[2] = get_work_dim() + get_global_offset(0) + get_global_linear_id() + get_local_linear_id();
    out[3] = get_sub_group_id() * 100 + get_sub_group_local_id() + get_num_sub_groups();
}

KERNEL(integers) {
    ITEM;
    out[0] = x / (y | 1) + x % 7 + (uint)x / 5u + (uint)y % 9u;
    out[1] = (x >> (y & 7)) ^ ((uint)x >> 3) ^ (int)((ulong)y << 35 >> 20) ^ ~x;
    out[2] = (x < y) + 2 * ((uint)x < (uint)y) + 4 * (x >= 0 && y != 3);
    out[3] = min(x, y) ^ max((uint)x, (uint)y) ^ clamp(x, -5, 99) ^ abs(y) ^ abs_diff(x, y);
    out[4] = mul_hi(x, y) ^ mul_hi((uint)x, (uint)y) ^ add_sat(x, y) ^ hadd((uint)x, (uint)y);
    out[5] = popcount(x) + clz(y) + ctz(x) ^ rotate(x, y) ^ upsample((short)x, (ushort)y);
    out[6] = convert_char_sat((uint)x >> 24) + convert_uchar_sat(y >> 22) + (short)x + (uchar)y;
}

KERNEL(floats) {
    ITEM;
    float a = x * 0x1p-28f, b = y * 0x1p-28f, whole;
    int exponent;
    global float *to = (global float *)out;
    to[0] = sin(a), to[1] = pow(fabs(a), b), to[2] = fmod(a, b), to[3] = -a / b;
    to[4] = fract(a, &whole), to[5] = whole, to[6] = frexp(b, &exponent), to[7] = ldexp(a, exponent);
    to[8] = exp((double)a), to[9] = dot((float2)(a, b), (float2)(b, 2)), to[10] = clamp(a, -1.0f, 1.0f);
    out[11] = convert_int_rtp(a) + convert_int_sat_rte(b * 1e9f) / 2 + (int)a;
    to[12] = convert_float_rtz(x);
    out[13] = isnan(sqrt(a)) + 2 * signbit(b) + 4 * (a < b) + 8 * (a != b);
    vstore_half2_rtn((float2)(a, b), 0, (global half *)(out + 14));
    to[15] = vload_half(1, (global half *)(out + 14));
}

KERNEL(vectors) {
    ITEM;
    int4 v = vload4(0, in + i), w = v.wzyx;
    w.odd = (int2)(x, y);
    vstore4(select(v, w, v > w), 0, out);
    vstore4(shuffle2(v, w, as_uint4(v)), 1, out);
    vstore3(convert_int3(sqrt(fabs(convert_float3(v.xyz)))), 0, out + 8);
    out[11] = any(v < 0) + 2 * all(w < 0);
    out[12] = as_int(as_char4(x).wzyx);
}

typedef struct {
    char tag;
    long2 pair;
    short list[3];
} Record;

constant Record records[] = {{1, {2, 3}, {4, 5, 6}}, {7, {8, 9}, {10, 11, 12}}};
global int base = 40;

__attribute__((noinline)) Record changed(Record r, int by) {
    r.list[by & 1] += r.tag;
    return r;
}

KERNEL(memory) {
    ITEM;
    Record before = records[x & 1], after = changed(before, y);
    out[0] = before.list[0] + after.list[0] * 100 + after.pair.y * 10000 + base;
    int *anywhere = x < 0 ? (int *)&y : (int *)out;
    out[1] = (to_global(anywhere) != NULL) + 2 * (to_private(anywhere) != NULL);
    out[2] = *anywhere;
}

KERNEL(control_flow) {
    ITEM;
    for (uint k = 0; k < (x & 15); k++) {
        switch (k + (y & 3)) {
        case 1:
        case 4:
            continue;
        case 9:
            return;
        default:
            out[k] = k * 3 + 1;
        }
    }
}

KERNEL(groups) {
    ITEM;
    local int tile[16], total;
    event_t copy = async_work_group_copy(tile, in + 16 * get_group_id(0), 16, 0);
    total = 0;
    wait_group_events(1, &copy);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, x & 255);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = tile[15 - get_local_id(0)] ^ total;
    out[1] =
        work_group_scan_exclusive_add(x & 255) ^ work_group_reduce_min((uint)x) ^ work_group_broadcast(y, 3);
    out[2] = sub_group_scan_inclusive_max(x) ^ sub_group_broadcast(y, 1) ^ sub_group_any(x < 0);
    atomic_cmpxchg(out + 3, 0, x);
    atomic_max(out + 3, y);
    atomic_inc(out + 4);
}

kernel void images(global int *results, global const int *in, read_only image2d_t image) {
    const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
    ITEM;
    vstore4(read_imagef(image, sampler, (float2)(x, y) * 0x1p-30f), 0, (global float *)out);
    vstore4(read_imagef(image, (int2)(x & 3, y & 1)), 1, (global float *)out);
    out[8] = get_image_width(image) * 10 + get_image_height(image);
}
