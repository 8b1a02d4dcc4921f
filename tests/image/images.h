// Steps that the tests of images share.
#pragma once

#include "support/test.h"

#define FORMAT(order, type) (&(cl_image_format){CL_##order, CL_##type})
#define DESC(type, ...) (&(cl_image_desc){CL_MEM_OBJECT_##type, __VA_ARGS__})
#define AT(...) ((size_t[3]){__VA_ARGS__})

// Returns an image that holds a copy of the pixels, or anything if they are null.
static inline cl_mem make_image(const cl_image_format *format, const cl_image_desc *desc,
                                const void *pixels) {
    return CREATE(clCreateImage, context, pixels ? CL_MEM_COPY_HOST_PTR : 0, format, desc, (void *)pixels);
}

static inline void read_pixels(cl_mem image, const size_t *region, void *pixels) {
    CHECK(clEnqueueReadImage(queue, image, CL_TRUE, AT(0), region, 0, 0, pixels, 0, NULL, NULL));
}

static inline size_t image_size(cl_mem image, cl_image_info name) {
    size_t value;
    CHECK(clGetImageInfo(image, name, sizeof value, &value, NULL));
    return value;
}
