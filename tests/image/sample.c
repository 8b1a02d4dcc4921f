// Addressing and filtering, against the specification's formulas worked out on the host.
#include "images.h"

#include <math.h>

enum { POINTS = 500 };

typedef struct {
    cl_mem_object_type type;
    const char *options;
    int dimensions, size[3];
} Shape;

static const Shape shapes[] = {
    {CL_MEM_OBJECT_IMAGE2D, "-DIMAGE=image2d_t -DPART=xy", 2, {8, 4, 1}},
    {CL_MEM_OBJECT_IMAGE1D, "-DIMAGE=image1d_t -DPART=x", 1, {8, 1, 1}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "-DIMAGE=image1d_array_t -DPART=xy", 1, {8, 3, 1}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "-DIMAGE=image2d_array_t -DPART=xyzw", 2, {8, 4, 3}},
    {CL_MEM_OBJECT_IMAGE3D, "-DIMAGE=image3d_t -DPART=xyzw", 3, {8, 4, 2}},
};

typedef struct {
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
} Sampling;

static float pixels[8 * 4 * 3];

// Returns the index that addressing makes of i, or -1 for the border.
static int address(int i, int size, cl_addressing_mode mode) {
    int phase = (i % (2 * size) + 2 * size) % (2 * size);
    if (mode == CL_ADDRESS_REPEAT)
        return phase % size;
    if (mode == CL_ADDRESS_MIRRORED_REPEAT)
        return phase < size ? phase : 2 * size - 1 - phase;
    if (mode == CL_ADDRESS_CLAMP && (i < 0 || i >= size))
        return -1;
    return i < 0 ? 0 : i >= size ? size - 1 : i;
}

// Filters along the axes up to the given one, in the part of the image that index numbers.
static double sample(const Shape *shape, Sampling s, const float *at, int axis, int index) {
    if (axis < 0)
        return pixels[index];
    int size = shape->size[axis];
    if (axis >= shape->dimensions)
        return sample(shape, s, at, axis - 1, index * size + address(rint(at[axis]), size, CL_ADDRESS_NONE));
    bool linear = s.filter == CL_FILTER_LINEAR;
    double u = at[axis] * (s.normalized ? size : 1) - linear * 0.5, share = linear * (u - floor(u)), sum = 0;
    for (int tap = 0; tap < 2; tap++) {
        int i = address(floor(u) + tap, size, s.addressing);
        sum += i < 0 ? 0 : (tap ? share : 1 - share) * sample(shape, s, at, axis - 1, index * size + i);
    }
    return sum;
}

static cl_mem image_of(const Shape *shape) {
    for (size_t i = 0; i < COUNT(pixels); i++)
        pixels[i] = 1 + drand48();
    const int *size = shape->size;
    cl_image_desc desc = {shape->type, size[0], size[1], size[2], size[shape->dimensions % 3]};
    return make_image(FORMAT(R, FLOAT), &desc, pixels);
}

// Coordinates are exact in binary, and never on the line between two pixels.
static float coordinate(const Shape *shape, Sampling s, int axis) {
    float u = (lrand48() % 384 - 160 + 0.5f) / 16;
    return s.normalized && axis < shape->dimensions ? u / shape->size[axis] : u;
}

static void try_sampling(cl_kernel k, const Shape *shape, Sampling s, bool whole) {
    float at[POINTS][4] = {0}, got[POINTS];
    for (int i = 0; i < POINTS * 3; i++)
        at[i / 3][i % 3] = whole ? floorf(coordinate(shape, s, i % 3)) : coordinate(shape, s, i % 3);
    cl_mem out = make_buffer(sizeof got, NULL);
    SET_ARGS(k, image_of(shape), CREATE(clCreateSampler, context, s.normalized, s.addressing, s.filter),
             BUFFER_OF(at), out);
    run_1d(k, POINTS, 0);
    read_buffer(out, sizeof got, got);
    for (int i = 0; i < POINTS; i++) {
        double want = sample(shape, s, at[i], 2, 0);
        if (!EXPECTF(fabs(got[i] - want) < 1e-5, "%s, sampler %d %#x %#x: %g, not %g, at %g %g %g",
                     shape->options, s.normalized, s.addressing, s.filter, got[i], want, at[i][0], at[i][1],
                     at[i][2]))
            break;
    }
}

TEST(samples_at_real_coordinates) {
    for (const Shape *shape = shapes; shape < shapes + COUNT(shapes); shape++) {
        cl_kernel k = build_kernel(
            SOURCE(kernel void f(read_only IMAGE in, sampler_t s, global float4 * at, global float *out) {
                out[get_global_id(0)] = read_imagef(in, s, at[get_global_id(0)].PART).x;
            }),
            shape->options);
        for (cl_filter_mode filter = CL_FILTER_NEAREST; filter <= CL_FILTER_LINEAR; filter++)
            for (cl_addressing_mode mode = CL_ADDRESS_CLAMP_TO_EDGE; mode <= CL_ADDRESS_MIRRORED_REPEAT;
                 mode++) {
                bool normalized = mode >= CL_ADDRESS_REPEAT || (shape - shapes) % 2;
                try_sampling(k, shape, (Sampling){normalized, mode, filter}, false);
            }
    }
}

TEST(reads_at_whole_coordinates) {
    for (const Shape *shape = shapes; shape < shapes + COUNT(shapes); shape++) {
        cl_kernel k = build_kernel(
            SOURCE(kernel void f(read_only IMAGE in, sampler_t s, global float4 * at, global float *out) {
                out[get_global_id(0)] = read_imagef(in, s, convert_int4(at[get_global_id(0)]).PART).x;
            }),
            shape->options);
        try_sampling(k, shape, (Sampling){CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST}, true);
        try_sampling(k, shape, (Sampling){CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST}, true);
    }
}
