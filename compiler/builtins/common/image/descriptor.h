// What a kernel knows of an image and of a sampler. binary/image.go is the library's side of it.
#pragma once

#include "common/overloads.h"

// An image argument points at one of these. The layers of an array lie along the axis after its
// last dimension.
typedef const global struct {
    ulong format;
    global uchar *pixels;
    long row_pitch, slice_pitch;
    int width, height, depth;
    int channel_order, channel_type;
} *Image;

// The format word. It is a constant in most launches, and then every test of it folds away.
typedef ulong Format;

enum Encoding { UNSIGNED_INT, SIGNED_INT, UNORM, SNORM, HALF_FLOAT, SINGLE_FLOAT, SRGB };

HELPER uint4 component_fields(Format f) {
    return (uint4)((uint)f, (uint)(f >> 13), (uint)(f >> 26), (uint)(f >> 39));
}

// Where red, green, blue and alpha lie in a pixel, in bits. One that is absent has no bits.
HELPER uint4 component_offsets(Format f) { return component_fields(f) & 127; }
HELPER uint4 component_bits(Format f) { return component_fields(f) >> 7 & 63; }

HELPER int pixel_bytes(Format f) { return f >> 52 & 31; }
HELPER enum Encoding encoding(Format f) { return f >> 57 & 7; }

// Whether some offset into the image needs more than 31 bits.
HELPER bool is_large(Format f) { return f >> 60 & 1; }

// A shape is an image type's number of dimensions, with LAYERED added for an array.
typedef int Shape;
#define LAYERED 4

HELPER int dimensions(Shape s) { return s & 3; }
HELPER int axes(Shape s) { return dimensions(s) + (s >= LAYERED); }

// A sampler's CLK_* bits.
typedef uint Sampler;

HELPER uint addressing(Sampler s) { return s & 14; }

// All reads and writes come down to these. A color is passed as its bits. They are kept apart until
// the backend knows their constant arguments, so that it copies only the paths that are taken.
#define LATE __attribute__((noinline))
LATE uint4 __image_read(Image image, Format format, Shape shape, Sampler sampler, int4 at);
LATE uint4 __image_sample(Image image, Format format, Shape shape, Sampler sampler, float4 at);
LATE void __image_write(Image image, Format format, Shape shape, int4 at, uint4 color);
