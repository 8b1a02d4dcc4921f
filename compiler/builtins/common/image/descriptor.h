// What a kernel knows of an image and of a sampler.
#pragma once

#include "abi.h"
#include "common/overloads.h"

typedef const global struct Image *Image;

// The format word. It is a constant in most launches, and then every test of it is constant-folded.
typedef ulong Format;

// The bits of x from first up to end.
#define FIELD(x, first, end) ((x) >> (first) & (1 << ((end) - (first))) - 1)
#define COMPONENT(f, i) (uint)(f >> i * FORMAT_COMPONENT_END)

HELPER uint4 component_fields(Format f) {
    return (uint4)(COMPONENT(f, 0), COMPONENT(f, 1), COMPONENT(f, 2), COMPONENT(f, 3));
}

// Where red, green, blue and alpha lie in a pixel, in bits. One that is absent has no bits.
HELPER uint4 component_offsets(Format f) { return FIELD(component_fields(f), 0, FORMAT_WIDTH_BIT); }
HELPER uint4 component_bits(Format f) {
    return FIELD(component_fields(f), FORMAT_WIDTH_BIT, FORMAT_COMPONENT_END);
}

HELPER int pixel_bytes(Format f) { return FIELD(f, FORMAT_BYTES_BIT, FORMAT_ENCODING_BIT); }
HELPER enum Encoding encoding(Format f) { return FIELD(f, FORMAT_ENCODING_BIT, FORMAT_LARGE_BIT); }
HELPER bool is_large(Format f) { return f >> FORMAT_LARGE_BIT & 1; }

// A shape is an image type's number of dimensions, with LAYERED added for an array.
typedef int Shape;
#define LAYERED 4

HELPER int dimensions(Shape s) { return s & 3; }
HELPER int axes(Shape s) { return dimensions(s) + (s >= LAYERED); }

// A sampler's CLK_* bits.
typedef uint Sampler;

HELPER uint addressing(Sampler s) { return s & 14; }

// All reads and writes come down to these. A color is passed as its bits. The backend inlines them only
// once it knows their constant arguments, so that it copies only the paths that are taken.
#define INLINED_LATE __attribute__((noinline))
INLINED_LATE uint4 __image_read(Image image, Format format, Shape shape, Sampler sampler, int4 at);
INLINED_LATE uint4 __image_sample(Image image, Format format, Shape shape, Sampler sampler, float4 at);
INLINED_LATE void __image_write(Image image, Format format, Shape shape, int4 at, uint4 color);
