// Images and samplers as kernels use them: constants, queries, edges and changing arguments.
#include "images.h"

#include <math.h>
#include <sys/mman.h>

TEST(takes_samplers_from_the_source) {
    cl_kernel k = build_kernel(
        SOURCE(
            constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
            float4 at_zero(read_only image1d_t in, sampler_t s) {
                return read_imagef(in, s, 0.0f);
            } kernel void f(read_only image1d_t in, global float4 * out) {
                const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
                out[0] = at_zero(in, smooth);
                out[1] = at_zero(in, border);
                out[2] = read_imagef(in, border, -1);
            }),
        "");
    cl_mem out = make_buffer(48, NULL);
    SET_ARGS(k, make_image(FORMAT(RG, FLOAT), DESC(IMAGE1D, 2), (float[]){1, 2, 3, 6}), out);
    run_1d(k, 1, 0);
    EXPECT_BUFFER(out, ((float[]){2, 4, 0, 1, 1, 2, 0, 1, 0, 0, 0, 1}));
}

TEST(answers_queries) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(read_only image3d_t a, write_only image1d_array_t b,
                                                    read_only image2d_array_t c, global int4 * out) {
                                   out[0] = get_image_dim(a);
                                   out[1] = (int4)(get_image_width(b), (int)get_image_array_size(b),
                                                   get_image_height(a), get_image_depth(a));
                                   out[2] = (int4)(get_image_dim(c), (int)get_image_array_size(c),
                                                   get_image_channel_order(c) == CLK_BGRA &&
                                                       get_image_channel_data_type(c) == CLK_UNORM_INT8);
                               }),
                               "");
    cl_image_format *format = FORMAT(BGRA, UNORM_INT8);
    cl_mem out = make_buffer(48, NULL);
    SET_ARGS(k, make_image(format, DESC(IMAGE3D, 2, 3, 4), NULL),
             make_image(format, DESC(IMAGE1D_ARRAY, 5, 0, 0, 6), NULL),
             make_image(format, DESC(IMAGE2D_ARRAY, 7, 8, 0, 9), NULL), out);
    run_1d(k, 1, 0);
    EXPECT_BUFFER(out, ((int[]){2, 3, 4, 0, 5, 6, 3, 4, 7, 8, 9, 1}));
}

TEST(reads_what_it_wrote) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(read_write image3d_t image) {
                                   int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
                                   write_imagei(image, at, read_imagei(image, at) + 100 * at.z);
                                   atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel,
                                                          memory_scope_work_item);
                                   write_imagei(image, at, -read_imagei(image, at));
                               }),
                               "-cl-std=CL3.0");
    short got[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    cl_mem image = make_image(FORMAT(R, SIGNED_INT16), DESC(IMAGE3D, 2, 2, 2), got);
    SET_ARGS(k, image);
    run_nd(k, 3, AT(2, 2, 2), NULL);
    read_pixels(image, AT(2, 2, 2), got);
    EXPECT_ARRAY(got, ((short[]){-1, -2, -3, -4, -105, -106, -107, -108}), 8);
}

TEST(drops_writes_outside_an_image_of_a_buffer) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(write_only image2d_t out) {
                                   write_imageui(out, (int2)(get_global_id(0), get_global_id(1)) - 20, '*');
                               }),
                               "");
    cl_mem buffer = BUFFER_OF("abcdefghijk");
    SET_ARGS(k, make_image(FORMAT(R, UNSIGNED_INT8),
                           DESC(IMAGE2D, 2, 2, .image_row_pitch = 4, .buffer = buffer), NULL));
    run_nd(k, 2, AT(64, 64), NULL);
    EXPECT_BUFFER(buffer, "**cd**ghijk");
}

TEST(stays_inside_at_any_coordinate) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(read_only image2d_t in, sampler_t s, global float *at) {
                                   float x = at[get_global_id(0)];
                                   float4 mixed = read_imagef(in, s, (float2)(x, -x));
                                   at[get_global_id(0)] =
                                       read_imagef(in, convert_int2_sat((float2)(x, -x))).x +
                                       (isnan(mixed.x) ? 7 : mixed.x);
                               }),
                               "");
    for (cl_addressing_mode mode = CL_ADDRESS_NONE; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode += 3) {
        cl_mem at = BUFFER_OF(((float[]){NAN, INFINITY, -INFINITY, 1e30f, -0x1p31f}));
        SET_ARGS(k, make_image(FORMAT(R, FLOAT), DESC(IMAGE2D, 2, 2), (float[]){7, 7, 7, 7}),
                 CREATE(clCreateSampler, context, CL_TRUE, mode, CL_FILTER_LINEAR), at);
        run_1d(k, 5, 0);
        EXPECT_BUFFER(at, ((float[]){14, 14, 14, 14, 14}));
    }
}

TEST(reads_the_same_at_constant_and_loaded_coordinates_far_outside) {
    cl_kernel k = build_kernel(
        SOURCE(
            int agree(read_only image2d_t in, sampler_t s, float known, float loaded) {
                float a = read_imagef(in, s, (float2)known).x, b = read_imagef(in, s, (float2)loaded).x;
                return a == b || (isnan(a) && isnan(b));
            } kernel void f(read_only image2d_t in, sampler_t s, global const float *at, global int *out) {
                *out = agree(in, s, NAN, at[0]) + agree(in, s, INFINITY, at[1]) +
                       agree(in, s, -1e30f, at[2]) + agree(in, s, 0x1p31f, at[3]);
            }),
        "");
    cl_mem image = make_image(FORMAT(R, FLOAT), DESC(IMAGE2D, 2, 2), (float[]){1, 2, 3, 4});
    cl_mem at = BUFFER_OF(((float[]){NAN, INFINITY, -1e30f, 0x1p31f}));
    for (cl_filter_mode filter = CL_FILTER_NEAREST; filter <= CL_FILTER_LINEAR; filter++)
        for (cl_addressing_mode mode = CL_ADDRESS_CLAMP; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode++) {
            cl_mem out = make_buffer(sizeof(int), NULL);
            SET_ARGS(k, image, CREATE(clCreateSampler, context, CL_TRUE, mode, filter), at, out);
            run_1d(k, 1, 0);
            EXPECT_BUFFER(out, ((int[]){4}));
        }
}

TEST(picks_among_formats_at_run_time) {
    cl_kernel k =
        build_kernel("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" SOURCE(kernel void f(
                         read_only image1d_t a, read_only image1d_buffer_t b, write_only image1d_t out) {
                         int x = get_global_id(0);
                         write_imageh(out, x, x % 2 ? read_imageh(a, x) : read_imageh(b, x));
                     }),
                     "");
    cl_mem a = make_image(FORMAT(R, UNORM_INT8), DESC(IMAGE1D, 4), (uint8_t[]){0, 255, 0, 0});
    cl_mem b = make_image(FORMAT(R, FLOAT),
                          DESC(IMAGE1D_BUFFER, 4, .buffer = BUFFER_OF(((float[]){2, 3, 4, 5}))), NULL);
    cl_mem out = make_image(FORMAT(R, FLOAT), DESC(IMAGE1D, 4), NULL);
    float got[4];
    SET_ARGS(k, a, b, out);
    run_1d(k, 4, 0);
    read_pixels(out, AT(4, 1, 1), got);
    EXPECT_ARRAY(got, ((float[]){2, 1, 4, 0}), 4);
}

TEST(reaches_past_four_gigabytes) {
    cl_kernel k = build_kernel(SOURCE(kernel void f(read_write image2d_t image) {
                                   int y = get_global_id(0);
                                   write_imageui(image, (int2)(1, y), read_imageui(image, (int2)(0, y)) + y);
                               }),
                               "-cl-std=CL3.0");
    const size_t pitch = (1ul << 31) + 4;
    uint8_t *pixels =
        mmap(NULL, 3 * pitch, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    pixels[2 * pitch] = 40;
    SET_ARGS(k, CREATE(clCreateImage, context, CL_MEM_USE_HOST_PTR, FORMAT(R, UNSIGNED_INT8),
                       DESC(IMAGE2D, 2, 3, .image_row_pitch = pitch), pixels));
    run_1d(k, 3, 0);
    EXPECT(pixels[pitch + 1] == 1 && pixels[2 * pitch + 1] == 42);
}

TEST(reads_often_from_more_formats_than_it_has_variants) {
    cl_kernel k = build_kernel("#define READ(k) read_imageui(in, s, x + k).x\n"
                               "kernel void f(read_only image1d_t in, sampler_t s, global uint *out) {"
                               "    int x = get_global_id(0);"
                               "    out[x] = READ(0) + READ(1) + READ(2) + READ(3) + READ(4);"
                               "}",
                               "");
    const cl_channel_order orders[] = {CL_R, CL_RG, CL_RA, CL_RGBA};
    const cl_uint ones[] = {0x1, 0x101, 0x1010101};
    uint8_t pixels[24 * 16];
    memset(pixels, 1, sizeof pixels);
    for (int i = 0; i < 24; i++) {
        cl_image_format format = {orders[i % 4], CL_UNSIGNED_INT8 + i % 3};
        cl_addressing_mode mode = i < 12 ? CL_ADDRESS_CLAMP_TO_EDGE : CL_ADDRESS_CLAMP;
        cl_uint want[24];
        for (int x = 0; x < 24; x++)
            want[x] = ones[i % 3] * (mode == CL_ADDRESS_CLAMP && x > 19 ? 24 - x : 5);
        cl_mem out = make_buffer(sizeof want, NULL);
        SET_ARGS(k, make_image(&format, DESC(IMAGE1D, 24), pixels),
                 CREATE(clCreateSampler, context, CL_FALSE, mode, CL_FILTER_NEAREST), out);
        run_1d(k, 24, 0);
        EXPECT_BUFFER(out, want);
    }
}
