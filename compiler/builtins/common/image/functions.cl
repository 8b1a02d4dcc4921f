// The overloads of read_image*, write_image* and get_image_*.
#include "descriptor.h"

// clang-format off
// Rows of image type, shape, and length of a coordinate. An image of a buffer takes no sampler.
#define FOR_SAMPLED_IMAGES(M, ...) \
  M(__VA_ARGS__, image1d_t,       1,           ) \
  M(__VA_ARGS__, image1d_array_t, 1 + LAYERED, 2) \
  M(__VA_ARGS__, image2d_t,       2,           2) \
  M(__VA_ARGS__, image2d_array_t, 2 + LAYERED, 4) \
  M(__VA_ARGS__, image3d_t,       3,           4)
#define FOR_COLOR_IMAGES(M, ...) \
  FOR_SAMPLED_IMAGES(M, __VA_ARGS__) \
  M(__VA_ARGS__, image1d_buffer_t, 1, )
#define FOR_DEPTH_IMAGES(M, ...) \
  M(__VA_ARGS__, image2d_depth_t,       2,           2) \
  M(__VA_ARGS__, image2d_array_depth_t, 2 + LAYERED, 4)

// Rows of a function's suffix and its color type.
#define FOR_COLORS(M, ...) \
  M(__VA_ARGS__, f,  float4) \
  M(__VA_ARGS__, h,  half4) \
  M(__VA_ARGS__, i,  int4) \
  M(__VA_ARGS__, ui, uint4)

#define FOR_ACCESSES(M, ...) \
  M(__VA_ARGS__, read_only) \
  M(__VA_ARGS__, write_only) \
  M(__VA_ARGS__, read_write)
// clang-format on

#define DESCRIPTOR(image) __builtin_astype(image, Image)
#define IMAGE_ARGS(image, shape) DESCRIPTOR(image), DESCRIPTOR(image)->format, shape
#define SAMPLER_BITS(sampler) (Sampler)(ulong) __builtin_astype(sampler, global void *)

#define WIDEN(T)                                                                                             \
    HELPER T##4 widen(T at) { return (T##4)(at, 0, 0, 0); }                                                  \
    HELPER T##4 widen(T##2 at) { return (T##4)(at, 0, 0); }                                                  \
    HELPER T##4 widen(T##4 at) { return at; }
WIDEN(int)
WIDEN(float)

HELPER uint4 bits_of(uint4 color) { return color; }
HELPER uint4 bits_of(int4 color) { return AS(uint, 4, color); }
HELPER uint4 bits_of(float4 color) { return AS(uint, 4, color); }
HELPER uint4 bits_of(half4 color) { return bits_of(CONVERT(float, 4, color)); }
HELPER uint4 bits_of(float depth) { return bits_of(widen(depth)); }

HELPER uint4 uint4_of(uint4 bits) { return bits; }
HELPER int4 int4_of(uint4 bits) { return AS(int, 4, bits); }
HELPER float4 float4_of(uint4 bits) { return AS(float, 4, bits); }
HELPER half4 half4_of(uint4 bits) { return CONVERT(half, 4, float4_of(bits)); }
HELPER float float_of(uint4 bits) { return float4_of(bits).x; }

#define SAMPLED_READS(suffix, Color, Type, shape, N)                                                         \
    OVERLOAD Color read_image##suffix(read_only Type image, sampler_t sampler, int##N at) {                  \
        return Color##_of(__image_read(IMAGE_ARGS(image, shape), SAMPLER_BITS(sampler), widen(at)));         \
    }                                                                                                        \
    OVERLOAD Color read_image##suffix(read_only Type image, sampler_t sampler, float##N at) {                \
        return Color##_of(__image_sample(IMAGE_ARGS(image, shape), SAMPLER_BITS(sampler), widen(at)));       \
    }
FOR_COLORS(FOR_SAMPLED_IMAGES, SAMPLED_READS)
FOR_DEPTH_IMAGES(SAMPLED_READS, f, float)

#define READ(access, suffix, Color, Type, shape, N)                                                          \
    OVERLOAD Color read_image##suffix(access Type image, int##N at) {                                        \
        return Color##_of(__image_read(IMAGE_ARGS(image, shape), CLK_ADDRESS_NONE, widen(at)));              \
    }
#define WRITE(access, suffix, Color, Type, shape, N)                                                         \
    OVERLOAD void write_image##suffix(access Type image, int##N at, Color color) {                           \
        __image_write(IMAGE_ARGS(image, shape), widen(at), bits_of(color));                                  \
    }
#define READS_AND_WRITES(...)                                                                                \
    READ(read_only, __VA_ARGS__)                                                                             \
    READ(read_write, __VA_ARGS__)                                                                            \
    WRITE(write_only, __VA_ARGS__)                                                                           \
    WRITE(read_write, __VA_ARGS__)
FOR_COLORS(FOR_COLOR_IMAGES, READS_AND_WRITES)
FOR_DEPTH_IMAGES(READS_AND_WRITES, f, float)

#define QUERY_AS(Result, name, Type, value, access)                                                          \
    OVERLOAD Result get_image_##name(access Type image) {                                                    \
        Image d = DESCRIPTOR(image);                                                                         \
        return value;                                                                                        \
    }
#define QUERY(...) FOR_ACCESSES(QUERY_AS, __VA_ARGS__)

#define COMMON_QUERY(name, field, Type, shape, N) QUERY(int, name, Type, d->field)
#define COMMON_QUERIES(FOR_IMAGES)                                                                           \
    FOR_IMAGES(COMMON_QUERY, width, size[0])                                                                 \
    FOR_IMAGES(COMMON_QUERY, channel_order, channel_order)                                                   \
    FOR_IMAGES(COMMON_QUERY, channel_data_type, channel_type)
COMMON_QUERIES(FOR_COLOR_IMAGES)
COMMON_QUERIES(FOR_DEPTH_IMAGES)

#define PLANE_QUERIES(Type)                                                                                  \
    QUERY(int, height, Type, d->size[1])                                                                     \
    QUERY(int2, dim, Type, (int2)(d->size[0], d->size[1]))
PLANE_QUERIES(image2d_t)
PLANE_QUERIES(image2d_array_t)
PLANE_QUERIES(image2d_depth_t)
PLANE_QUERIES(image2d_array_depth_t)

QUERY(int, height, image3d_t, d->size[1])
QUERY(int, depth, image3d_t, d->size[2])
QUERY(int4, dim, image3d_t, (int4)(d->size[0], d->size[1], d->size[2], 0))

QUERY(size_t, array_size, image1d_array_t, d->size[1])
QUERY(size_t, array_size, image2d_array_t, d->size[2])
QUERY(size_t, array_size, image2d_array_depth_t, d->size[2])
