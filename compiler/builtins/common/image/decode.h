// From a pixel's words to a color. Filtering works on levels, which are unnormalized components,
// so a filtered color is normalized and given its defaults once, not once for each pixel.
#pragma once

#include "pixel.h"

HELPER int4 components(uint4 words, Format format) {
    uint4 offset = component_offsets(format), unused = 32 - component_bits(format);
    uint4 word = offset >> 5;
    uint4 top = (uint4)(words[word.x], words[word.y], words[word.z], words[word.w]);
    top <<= unused - offset;
    bool is_signed = encoding(format) == SIGNED_INT || encoding(format) == SNORM;
    return is_signed ? AS(int, 4, top) >> unused : AS(int, 4, top >> unused);
}

// Takes sRGB levels to linear ones of the same range. The power 2.4 is x^2 * sqrt(x)^0.8, and the
// last factor is a polynomial about 1, within 2e-6 of it.
HELPER float4 linear_from_srgb(float4 level) {
#pragma OPENCL FP_CONTRACT ON
    float4 x = 1 - (255 - level) * (1 / 269.025f);
    float4 d = __builtin_elementwise_sqrt(x) - 1;
    float4 p = 0.126633901f * d + 0.204579861f;
    p = ((p * d + 0.168697323f) * d + 0.041984334f) * d + 0.0437308309f;
    p = ((p * d - 0.0789053222f) * d + 0.800035649f) * d + 1;
    return level <= 10 ? level * (1 / 12.92f) : 255 * x * x * p;
}

// The components as floating-point numbers, proportional to the color's.
HELPER float4 levels(int4 c, Format format) {
    switch (encoding(format)) {
    case UNORM:
        return CONVERT(float, 4, c);
    case SNORM:
        return CONVERT(float, 4, at_least(c, -AS(int, 4, component_limits(format))));
    case SRGB:
        return (float4)(linear_from_srgb(CONVERT(float, 4, c)).xyz, c.w);
    case HALF_FLOAT:
        return CONVERT(float, 4, AS(half, 4, CONVERT(ushort, 4, c)));
    default:
        return AS(float, 4, c);
    }
}

// Scales levels, and gives absent components their defaults. An integer passes as its bits.
HELPER uint4 color_from_levels(float4 level, Format format) {
    enum Encoding e = encoding(format);
    if (e == UNORM || e == SNORM || e == SRGB)
        level *= 1 / CONVERT(float, 4, component_limits(format));
    uint one = e == UNSIGNED_INT || e == SIGNED_INT ? 1 : AS(uint, , 1.0f);
    return component_bits(format) == 0 ? (uint4)(0, 0, 0, one) : AS(uint, 4, level);
}
