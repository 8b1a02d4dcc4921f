// From a color to a pixel. A write outside the image is dropped.
#include "pixel.h"

// Rounds to the nearest integer, ties to even. Only the low 22 bits of the result are of use.
HELPER uint4 rounded(float4 x) { return AS(uint, 4, x + 0x1.8p23f); }

// Takes a linear color in [0, 1] to an sRGB level. The curve is a polynomial in the fourth root,
// within 0.002 of a level.
HELPER float4 srgb_from_linear(float4 c) {
#pragma OPENCL FP_CONTRACT ON
    float4 t = __builtin_elementwise_sqrt(__builtin_elementwise_sqrt(c));
    float4 p = (16.1119485f * t - 76.0784853f) * t + 159.375569f;
    p = (((p * t - 210.769179f) * t + 345.341135f) * t + 36.2625503f) * t - 15.2429093f;
    return c < 0.0031308f ? c * (12.92f * 255) : p;
}

// Returns each component in the low bits of its element.
HELPER uint4 encode(uint4 color, Format format) {
    uint4 limit = component_limits(format);
    float4 c = AS(float, 4, color), scale = CONVERT(float, 4, limit);
    float4 unit = between(c, (float4)0, (float4)1);
    switch (encoding(format)) {
    case UNSIGNED_INT:
        return at_most(color, limit);
    case SIGNED_INT:
        return AS(uint, 4, between(AS(int, 4, color), AS(int, 4, ~limit), AS(int, 4, limit)));
    case UNORM:
        return rounded(unit * scale);
    case SNORM:
        return rounded(c != c ? 0 : between(c * scale, -scale - 1, scale));
    case SRGB:
        return rounded((float4)(srgb_from_linear(unit).xyz, unit.w * 255));
    case HALF_FLOAT:
        return CONVERT(uint, 4, AS(ushort, 4, CONVERT(half, 4, c)));
    default:
        return color;
    }
}

HELPER uint4 in_word(uint value, uint offset) {
    return (uint4)(0, 1, 2, 3) == offset >> 5 ? (uint4)(value << offset) : 0;
}

HELPER uint4 pack(uint4 components, Format format) {
    uint4 offset = component_offsets(format), bits = component_bits(format);
    // Intensity and luminance are read into several components, but written from red alone.
    int4 repeats_red = (int4)(0, -1, -1, -1) & (offset == offset.x) & (bits == bits.x);
    uint4 c = (bits == 0) | repeats_red ? 0 : components & (uint4)UINT_MAX >> (32 - bits);
    return in_word(c.x, offset.x) | in_word(c.y, offset.y) | in_word(c.z, offset.z) | in_word(c.w, offset.w);
}

void __image_write(Image image, Format format, Shape shape, int4 at, uint4 color) {
    uint4 words = pack(encode(color, format), format);
    int dropped = outside(at.x, image->size[0]) | (outside(at.y, image->size[1]) & (axes(shape) > 1)) |
                  (outside(at.z, image->size[2]) & (axes(shape) > 2));
    if (!dropped)
        store_pixel(pixel_address(image, format, shape, at.x, at.y, at.z), format, words);
}
