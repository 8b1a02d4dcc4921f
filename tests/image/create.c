// Creating images and samplers, and asking about them.
#include "images.h"

#define RGBA8 FORMAT(RGBA, UNORM_INT8)
#define REFUSED(error, ...) EXPECT_CREATE_ERROR(CL_##error, clCreateImage, context, __VA_ARGS__)

static uint32_t host[1024];

static size_t device_size(cl_device_info name) {
    size_t value;
    CHECK(clGetDeviceInfo(device, name, sizeof value, &value, NULL));
    return value;
}

TEST(answers_for_each_type) {
    const cl_image_info names[] = {CL_IMAGE_WIDTH,       CL_IMAGE_HEIGHT,    CL_IMAGE_DEPTH,
                                   CL_IMAGE_ARRAY_SIZE,  CL_IMAGE_ROW_PITCH, CL_IMAGE_SLICE_PITCH,
                                   CL_IMAGE_ELEMENT_SIZE};
    const struct {
        cl_mem_object_type type;
        size_t answers[7];
    } cases[] = {
        {CL_MEM_OBJECT_IMAGE1D, {5, 0, 0, 0, 20, 0, 4}},
        {CL_MEM_OBJECT_IMAGE1D_ARRAY, {5, 0, 0, 2, 20, 20, 4}},
        {CL_MEM_OBJECT_IMAGE2D, {5, 4, 0, 0, 20, 0, 4}},
        {CL_MEM_OBJECT_IMAGE2D_ARRAY, {5, 4, 0, 2, 20, 80, 4}},
        {CL_MEM_OBJECT_IMAGE3D, {5, 4, 3, 0, 20, 80, 4}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        cl_mem image = make_image(RGBA8, &(cl_image_desc){cases[i].type, 5, 4, 3, 2}, NULL);
        for (size_t n = 0; n < COUNT(names); n++)
            EXPECT_EQ(image_size(image, names[n]), cases[i].answers[n]);
        cl_mem_object_type type;
        CHECK(clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof type, &type, NULL));
        EXPECT_EQ(type, cases[i].type);
        CHECK(clReleaseMemObject(image));
    }
}

TEST(keeps_the_given_format_and_pitches) {
    cl_mem image = make_image(FORMAT(RG, HALF_FLOAT), DESC(IMAGE3D, 5, 4, 3, 0, 32, 160), host);
    cl_image_format format;
    CHECK(clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL));
    EXPECT(format.image_channel_order == CL_RG && format.image_channel_data_type == CL_HALF_FLOAT);
    EXPECT_EQ(image_size(image, CL_IMAGE_ROW_PITCH), 32);
    EXPECT_EQ(image_size(image, CL_IMAGE_SLICE_PITCH), 160);
    EXPECT_ERROR(CL_INVALID_VALUE, clGetImageInfo(image, CL_MEM_SIZE, 0, NULL, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE, clGetImageInfo(image, CL_IMAGE_FORMAT, 4, &format, NULL));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clGetImageInfo(BUFFER_OF(host), CL_IMAGE_WIDTH, 0, NULL, NULL));
}

TEST(refuses_bad_flags_and_formats) {
    REFUSED(INVALID_VALUE, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, RGBA8, DESC(IMAGE1D, 4), NULL);
    REFUSED(INVALID_HOST_PTR, CL_MEM_USE_HOST_PTR, RGBA8, DESC(IMAGE1D, 4), NULL);
    REFUSED(INVALID_HOST_PTR, 0, RGBA8, DESC(IMAGE1D, 4), host);
    REFUSED(INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, NULL, DESC(IMAGE1D, 4), NULL);
    REFUSED(INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, FORMAT(FLOAT, FLOAT), DESC(IMAGE1D, 4), NULL);
    REFUSED(INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, FORMAT(RGBA, UNORM_SHORT_565), DESC(IMAGE1D, 4), NULL);
    REFUSED(IMAGE_FORMAT_NOT_SUPPORTED, 0, FORMAT(RGB, FLOAT), DESC(IMAGE1D, 4), NULL);
    REFUSED(IMAGE_FORMAT_NOT_SUPPORTED, 0, FORMAT(DEPTH, FLOAT), DESC(IMAGE1D, 4), NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_PROPERTY, clCreateImageWithProperties, context,
                        (cl_mem_properties[]){1, 1, 0}, 0, RGBA8, DESC(IMAGE1D, 4), NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_CONTEXT, clCreateImage, (cl_context)queue, 0, RGBA8, DESC(IMAGE1D, 4),
                        NULL);
}

TEST(refuses_bad_descriptors) {
    const cl_mem_flags use = CL_MEM_USE_HOST_PTR;
    REFUSED(INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, NULL, NULL);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, DESC(BUFFER, 4), NULL);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, DESC(IMAGE1D, 4, .num_mip_levels = 2), NULL);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, DESC(IMAGE1D, 4, .num_samples = 2), NULL);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, DESC(IMAGE1D_BUFFER, 4), NULL);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, DESC(IMAGE2D, 4, 4, .image_row_pitch = 16), NULL);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, use, RGBA8, DESC(IMAGE2D, 4, 4, .image_row_pitch = 12), host);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, use, RGBA8, DESC(IMAGE2D, 4, 4, .image_row_pitch = 18), host);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, use, RGBA8, DESC(IMAGE2D, 4, 4, .image_row_pitch = 1ul << 62), host);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, use, RGBA8, DESC(IMAGE3D, 4, 4, 4, .image_slice_pitch = 48), host);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, use, RGBA8, DESC(IMAGE3D, 4, 4, 4, .image_slice_pitch = 68), host);
}

TEST(holds_to_the_advertised_sizes) {
    size_t side = device_size(CL_DEVICE_IMAGE2D_MAX_HEIGHT), depth = device_size(CL_DEVICE_IMAGE3D_MAX_DEPTH);
    size_t layers = device_size(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
    CHECK(clReleaseMemObject(make_image(RGBA8, DESC(IMAGE2D_ARRAY, 1, side, 0, 1), NULL)));
    CHECK(clReleaseMemObject(make_image(RGBA8, DESC(IMAGE2D_ARRAY, 1, 1, 0, layers), NULL)));
    CHECK(clReleaseMemObject(make_image(RGBA8, DESC(IMAGE3D, 1, 1, depth), NULL)));
    REFUSED(INVALID_IMAGE_SIZE, 0, RGBA8, DESC(IMAGE2D, 4, 0), NULL);
    REFUSED(INVALID_IMAGE_SIZE, 0, RGBA8, DESC(IMAGE2D, 1, side + 1), NULL);
    REFUSED(INVALID_IMAGE_SIZE, 0, RGBA8, DESC(IMAGE3D, 1, 1, depth + 1), NULL);
    REFUSED(INVALID_IMAGE_SIZE, 0, RGBA8, DESC(IMAGE1D_ARRAY, 1, 0, 0, layers + 1), NULL);
    REFUSED(MEM_OBJECT_ALLOCATION_FAILURE, 0, RGBA8, DESC(IMAGE2D_ARRAY, side, side, 0, layers), NULL);
}

TEST(serves_the_calls_of_1_1) {
    cl_mem plane = CREATE(clCreateImage2D, context, CL_MEM_USE_HOST_PTR, RGBA8, 3, 2, 16, host);
    cl_mem volume = CREATE(clCreateImage3D, context, 0, RGBA8, 3, 2, 2, 0, 0, NULL);
    EXPECT_EQ(image_size(plane, CL_IMAGE_ROW_PITCH), 16);
    EXPECT_EQ(image_size(volume, CL_IMAGE_SLICE_PITCH), 24);
    EXPECT_CREATE_ERROR(CL_INVALID_IMAGE_SIZE, clCreateImage2D, context, 0, RGBA8, 3, 2, 16, NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_IMAGE_SIZE, clCreateImage3D, context, 0, RGBA8, 3, 2, 1, 0, 0, NULL);
}

TEST(views_a_buffer_or_an_image) {
    cl_mem buffer = BUFFER_OF(((uint32_t[]){1, 2, 3, 4, 5, 6}));
    cl_mem image = make_image(RGBA8, DESC(IMAGE2D, 2, 2, .image_row_pitch = 12, .buffer = buffer), NULL);
    cl_mem srgb = make_image(FORMAT(sRGBA, UNORM_INT8), DESC(IMAGE2D, 2, 2, .mem_object = image), NULL);
    EXPECT_EQ(image_size(image, CL_IMAGE_BUFFER), buffer);
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseMemObject(image));
    uint32_t got[4];
    read_pixels(srgb, AT(2, 2, 1), got);
    EXPECT_ARRAY(got, ((uint32_t[]){1, 2, 4, 5}), 4);
}

TEST(refuses_bad_views) {
    cl_mem buffer = CREATE(clCreateBuffer, context, CL_MEM_READ_ONLY, 64, NULL);
    cl_mem odd = CREATE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 64, (char *)host + 1);
    cl_mem image = make_image(RGBA8, DESC(IMAGE2D, 2, 2), NULL);
    REFUSED(INVALID_VALUE, CL_MEM_WRITE_ONLY, RGBA8, DESC(IMAGE1D_BUFFER, 4, .buffer = buffer), NULL);
    REFUSED(INVALID_VALUE, CL_MEM_ALLOC_HOST_PTR, RGBA8, DESC(IMAGE1D_BUFFER, 4, .buffer = buffer), NULL);
    REFUSED(INVALID_HOST_PTR, 0, RGBA8, DESC(IMAGE1D_BUFFER, 4, .buffer = buffer), host);
    REFUSED(INVALID_IMAGE_SIZE, 0, RGBA8, DESC(IMAGE1D_BUFFER, 17, .buffer = buffer), NULL);
    REFUSED(INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, RGBA8,
            DESC(IMAGE2D, 2, 2, .image_row_pitch = 9, .buffer = buffer), NULL);
    REFUSED(INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, RGBA8, DESC(IMAGE2D, 2, 2, .buffer = odd), NULL);
    REFUSED(INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, FORMAT(R, FLOAT), DESC(IMAGE2D, 2, 2, .buffer = image), NULL);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, 0, FORMAT(sRGBA, UNORM_INT8), DESC(IMAGE2D, 2, 1, .buffer = image),
            NULL);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, DESC(IMAGE3D, 2, 2, 2, .buffer = buffer), NULL);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, DESC(IMAGE1D_BUFFER, 2, .buffer = image), NULL);
    REFUSED(INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, DESC(IMAGE1D_BUFFER, 2, .buffer = (cl_mem)queue), NULL);
}

TEST(lists_formats_that_can_be_created) {
    cl_image_format formats[256];
    cl_uint count;
    CHECK(clGetSupportedImageFormats(context, CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE2D, 256,
                                     formats, &count));
    EXPECT_EQ(count, 92);
    for (cl_uint i = 0; i < count; i++)
        CHECK(clReleaseMemObject(make_image(&formats[i], DESC(IMAGE2D, 2, 2), NULL)));
    EXPECT_ERROR(CL_INVALID_VALUE,
                 clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_BUFFER, 0, NULL, &count));
    EXPECT_ERROR(CL_INVALID_VALUE,
                 clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, 0, formats, NULL));
    EXPECT_ERROR(CL_INVALID_VALUE,
                 clGetSupportedImageFormats(context, 1ul << 40, CL_MEM_OBJECT_IMAGE2D, 0, NULL, &count));
}

static cl_uint sampler_number(cl_sampler sampler, cl_sampler_info name) {
    cl_uint value;
    CHECK(clGetSamplerInfo(sampler, name, sizeof value, &value, NULL));
    return value;
}

TEST(gives_samplers_their_defaults) {
    cl_sampler_properties given[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0}, got[3];
    cl_sampler sampler = CREATE(clCreateSamplerWithProperties, context, given);
    EXPECT_EQ(sampler_number(sampler, CL_SAMPLER_NORMALIZED_COORDS), CL_TRUE);
    EXPECT_EQ(sampler_number(sampler, CL_SAMPLER_ADDRESSING_MODE), CL_ADDRESS_CLAMP);
    EXPECT_EQ(sampler_number(sampler, CL_SAMPLER_FILTER_MODE), CL_FILTER_LINEAR);
    CHECK(clGetSamplerInfo(sampler, CL_SAMPLER_PROPERTIES, sizeof got, got, NULL));
    EXPECT_ARRAY(got, given, 3);
}

TEST(counts_references_to_a_sampler) {
    cl_sampler sampler = CREATE(clCreateSampler, context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
    size_t size = 1;
    CHECK(clGetSamplerInfo(sampler, CL_SAMPLER_PROPERTIES, 0, NULL, &size));
    EXPECT_EQ(size, 0);
    CHECK(clRetainSampler(sampler));
    EXPECT_EQ(sampler_number(sampler, CL_SAMPLER_REFERENCE_COUNT), 2);
    CHECK(clReleaseSampler(sampler));
    CHECK(clReleaseSampler(sampler));
    EXPECT_ERROR(CL_INVALID_SAMPLER, clRetainSampler(sampler));
}

TEST(refuses_bad_samplers) {
    const cl_sampler_properties lists[][5] = {
        {CL_SAMPLER_CONTEXT, 1},
        {CL_SAMPLER_NORMALIZED_COORDS, 2},
        {CL_SAMPLER_ADDRESSING_MODE, CL_FILTER_LINEAR},
        {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR + (1ul << 32)},
        {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR},
    };
    for (size_t i = 0; i < COUNT(lists); i++)
        EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateSamplerWithProperties, context, lists[i]);
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreateSampler, context, CL_TRUE, CL_ADDRESS_CLAMP, 0);
}

TEST(refuses_arguments_that_do_not_fit) {
    cl_kernel k =
        build_kernel("kernel void f(read_only image2d_t a, write_only image2d_t b, sampler_t s) {}", "");
    cl_mem buffer = BUFFER_OF(host), line = make_image(RGBA8, DESC(IMAGE1D, 2), NULL);
    cl_mem in = CREATE(clCreateImage, context, CL_MEM_READ_ONLY, RGBA8, DESC(IMAGE2D, 2, 2), NULL);
    cl_mem out = CREATE(clCreateImage, context, CL_MEM_WRITE_ONLY, RGBA8, DESC(IMAGE2D, 2, 2), NULL);
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clSetKernelArg(k, 0, sizeof(cl_mem), &buffer));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clSetKernelArg(k, 0, sizeof(cl_mem), &line));
    EXPECT_ERROR(CL_INVALID_ARG_VALUE, clSetKernelArg(k, 0, sizeof(cl_mem), &out));
    EXPECT_ERROR(CL_INVALID_ARG_VALUE, clSetKernelArg(k, 1, sizeof(cl_mem), &in));
    EXPECT_ERROR(CL_INVALID_SAMPLER, clSetKernelArg(k, 2, sizeof(cl_mem), &in));
}
