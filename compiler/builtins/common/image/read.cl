// Addressing and filtering. Every coordinate is clamped, so that no read leaves the image.
#include "decode.h"

// A position along one axis, and whether the border stands in for the pixel there.
typedef struct {
    int index;
    bool border;
} Tap;

// The two positions that a linear filter mixes, and the share of the second.
typedef struct {
    Tap low, high;
    float share;
} Span;

// The border color of every channel order is that of a pixel of zeros.
HELPER float4 fetch(Image image, Format format, Shape shape, Tap x, Tap y, Tap z) {
    uint4 words = load_pixel(pixel_address(image, format, shape, x.index, y.index, z.index), format);
    bool border = x.border || y.border || z.border;
    return levels(components(border ? 0 : words, format), format);
}

HELPER int has_border(Sampler sampler) { return addressing(sampler) == CLK_ADDRESS_CLAMP; }

HELPER Tap integer_tap(int i, int size, Sampler sampler) {
    return (Tap){between(i, 0, size - 1), has_border(sampler) & outside(i, size)};
}

uint4 __image_read(Image image, Format format, Shape shape, Sampler sampler, int4 at) {
    Tap x = integer_tap(at.x, image->size[0], sampler);
    Tap y = integer_tap(at.y, image->size[1], dimensions(shape) > 1 ? sampler : CLK_ADDRESS_NONE);
    Tap z = integer_tap(at.z, image->size[2], dimensions(shape) > 2 ? sampler : CLK_ADDRESS_NONE);
    return color_from_levels(fetch(image, format, shape, x, y, z), format);
}

HELPER int repeats(Sampler sampler) {
    return addressing(sampler) == CLK_ADDRESS_REPEAT && sampler & CLK_NORMALIZED_COORDS_TRUE;
}

HELPER float in_pixels(float s, float size, Sampler sampler) {
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE))
        return s;
    if (addressing(sampler) == CLK_ADDRESS_REPEAT)
        s -= __builtin_elementwise_floor(s);
    if (addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
        s = __builtin_elementwise_abs(s - 2 * __builtin_elementwise_roundeven(0.5f * s));
    return s * size;
}

HELPER Tap nearest_tap(float s, float size, Sampler sampler) {
    float u = in_pixels(s, size, sampler);
    if (repeats(sampler))
        u = u < size ? u : 0;
    return (Tap){between(u, 0.0f, size - 1), has_border(sampler) & ((u < 0) | (u >= size))};
}

HELPER Tap layer_tap(float s, float size) {
    return (Tap){between(__builtin_elementwise_roundeven(s), 0.0f, size - 1), false};
}

HELPER Span linear_span(float s, int size, Sampler sampler) {
    float u = in_pixels(s, size, sampler) - 0.5f;
    float below = __builtin_elementwise_floor(u);
    int i = between(below, -1.0f, (float)(size - 1));
    int wrap = repeats(sampler), border = has_border(sampler);
    Tap low = {(wrap & (i < 0)) ? size - 1 : at_least(i, 0), border & ((below < 0) | (below >= size))};
    Tap high = {(wrap & (i + 1 == size)) ? 0 : at_most(i + 1, size - 1),
                border & ((below < -1) | (below >= size - 1))};
    return (Span){low, high, u - below};
}

HELPER float4 blend(float4 low, float4 high, float share) {
#pragma OPENCL FP_CONTRACT ON
    return share * high + (1 - share) * low;
}

HELPER float4 filter_row(Image image, Format format, Shape shape, Span x, Tap y, Tap z) {
    return blend(fetch(image, format, shape, x.low, y, z), fetch(image, format, shape, x.high, y, z),
                 x.share);
}

HELPER float4 filter_plane(Image image, Format format, Shape shape, Span x, Span y, Tap z) {
    float4 low = filter_row(image, format, shape, x, y.low, z);
    if (dimensions(shape) < 2)
        return low;
    return blend(low, filter_row(image, format, shape, x, y.high, z), y.share);
}

HELPER float4 linear(Image image, Format format, Shape shape, Sampler sampler, float4 at) {
    Span x = linear_span(at.x, image->size[0], sampler);
    Span y = dimensions(shape) > 1 ? linear_span(at.y, image->size[1], sampler)
                                   : (Span){.low = layer_tap(at.y, image->size[1])};
    Span z = dimensions(shape) > 2 ? linear_span(at.z, image->size[2], sampler)
                                   : (Span){.low = layer_tap(at.z, image->size[2])};
    float4 low = filter_plane(image, format, shape, x, y, z.low);
    if (dimensions(shape) < 3)
        return low;
    return blend(low, filter_plane(image, format, shape, x, y, z.high), z.share);
}

HELPER float4 nearest(Image image, Format format, Shape shape, Sampler sampler, float4 at) {
    Tap x = nearest_tap(at.x, image->size[0], sampler);
    Tap y =
        dimensions(shape) > 1 ? nearest_tap(at.y, image->size[1], sampler) : layer_tap(at.y, image->size[1]);
    Tap z =
        dimensions(shape) > 2 ? nearest_tap(at.z, image->size[2], sampler) : layer_tap(at.z, image->size[2]);
    return fetch(image, format, shape, x, y, z);
}

uint4 __image_sample(Image image, Format format, Shape shape, Sampler sampler, float4 at) {
    bool filtered = sampler & CLK_FILTER_LINEAR && encoding(format) > SIGNED_INT;
    return color_from_levels(filtered ? linear(image, format, shape, sampler, at)
                                      : nearest(image, format, shape, sampler, at),
                             format);
}

// Clang calls this for each use of a sampler that the source initializes.
global void *__translate_sampler_initializer(Sampler bits) { return (global void *)(ulong)bits; }
