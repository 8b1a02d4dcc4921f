// Kernels read and write every format, and the host works out what they should get.
#include "images.h"

#include <math.h>

enum { PIXELS = 293 };

typedef union {
    float f;
    int32_t i;
    uint32_t u;
} Value;

static const struct Type {
    cl_channel_type name;
    enum { UNORM, SNORM, REAL, SIGNED, UNSIGNED } kind;
    int bits[4];
    int packed_bytes;
} types[] = {
    {CL_UNORM_INT8, UNORM, {8}},
    {CL_UNORM_INT16, UNORM, {16}},
    {CL_SNORM_INT8, SNORM, {8}},
    {CL_SNORM_INT16, SNORM, {16}},
    {CL_HALF_FLOAT, REAL, {16}},
    {CL_FLOAT, REAL, {32}},
    {CL_SIGNED_INT8, SIGNED, {8}},
    {CL_SIGNED_INT16, SIGNED, {16}},
    {CL_SIGNED_INT32, SIGNED, {32}},
    {CL_UNSIGNED_INT8, UNSIGNED, {8}},
    {CL_UNSIGNED_INT16, UNSIGNED, {16}},
    {CL_UNSIGNED_INT32, UNSIGNED, {32}},
    {CL_UNORM_SHORT_565, UNORM, {5, 6, 5}, 2},
    {CL_UNORM_SHORT_555, UNORM, {5, 5, 5}, 2},
    {CL_UNORM_INT_101010, UNORM, {10, 10, 10}, 4},
    {CL_UNORM_INT_101010_2, UNORM, {10, 10, 10, 2}, 4},
};

// For red, green, blue and alpha, the channel that holds it.
static const struct Order {
    cl_channel_order name;
    const char *channels;
} orders[] = {
    {CL_R, "0---"},         {CL_A, "---0"},         {CL_RG, "01--"},    {CL_RA, "0--1"},
    {CL_RGB, "012-"},       {CL_RGBA, "0123"},      {CL_BGRA, "2103"},  {CL_ARGB, "1230"},
    {CL_ABGR, "3210"},      {CL_DEPTH, "0---"},     {CL_sRGBA, "0123"}, {CL_sBGRA, "2103"},
    {CL_LUMINANCE, "000-"}, {CL_INTENSITY, "0000"},
};

typedef struct {
    const struct Order *order;
    const struct Type *type;
} Format;

static int bits_of(const struct Type *t, int channel) { return t->bits[t->packed_bytes ? channel : 0]; }

static uint32_t channel_of(const uint8_t *pixel, const struct Type *t, int channel) {
    uint32_t word = 0;
    if (!t->packed_bytes) {
        memcpy(&word, pixel + channel * t->bits[0] / 8, t->bits[0] / 8);
        return word;
    }
    memcpy(&word, pixel, t->packed_bytes);
    for (int later = channel + 1; later < 4; later++)
        word >>= t->bits[later];
    return word % (1u << t->bits[channel]);
}

static double number_of(uint32_t raw, const struct Type *t, int bits) {
    double range = ldexp(1, bits), with_sign = raw < range / 2 ? raw : raw - range;
    _Float16 half;
    memcpy(&half, &raw, sizeof half);
    const double numbers[] = {raw / (range - 1), fmax(with_sign / (range / 2 - 1), -1),
                              bits == 16 ? (float)half : (Value){.u = raw}.f, with_sign, raw};
    return numbers[t->kind];
}

static bool is_curved(Format f, int component) {
    return component < 3 && (f.order->name == CL_sRGBA || f.order->name == CL_sBGRA);
}

static double component_of(const uint8_t *pixel, Format f, int component) {
    int channel = f.order->channels[component] - '0';
    if (channel < 0)
        return component == 3;
    double x = number_of(channel_of(pixel, f.type, channel), f.type, bits_of(f.type, channel));
    if (is_curved(f, component))
        return x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
    return x;
}

static double value_of(Value v, Format f) {
    return f.type->kind == SIGNED ? v.i : f.type->kind == UNSIGNED ? v.u : (double)v.f;
}

static bool near(double got, double want, double tolerance) {
    return got == want || fabs(got - want) <= tolerance || (isnan(got) && isnan(want));
}

static void expect_read(Format f, const uint8_t *pixel, const Value *color) {
    for (int c = 0; c < 4; c++) {
        double got = value_of(color[c], f), want = component_of(pixel, f, c);
        bool exact = f.type->kind >= REAL || want == 0 || fabs(want) == 1;
        double tolerance = exact ? 0 : is_curved(f, c) ? 1e-5 : fabs(want) * 0x1.8p-23;
        EXPECTF(near(got, want, tolerance), "%#x %#x: read %a, not %a", f.order->name, f.type->name, got,
                want);
    }
}

// Returns what a component becomes when it is stored, and how far rounding may move it.
static double stored(double x, const struct Type *t, int bits, double *tolerance) {
    double range = ldexp(1, bits);
    *tolerance = t->kind == UNORM ? 0.51 / (range - 1) : t->kind == SNORM ? 0.51 / (range / 2 - 1) : 0;
    if (t->kind == REAL)
        return bits == 16 ? (_Float16)x : x;
    const double lows[] = {0, -1, 0, -range / 2, 0}, highs[] = {1, 1, 0, range / 2 - 1, range - 1};
    return isnan(x) ? 0 : fmin(fmax(x, lows[t->kind]), highs[t->kind]);
}

static void expect_written(Format f, const uint8_t *pixel, const Value *color) {
    for (int c = 0; c < 4; c++) {
        const char *channel = &f.order->channels[c];
        if (*channel == '-' || strchr(f.order->channels, *channel) != channel)
            continue;
        double tolerance, got = component_of(pixel, f, c);
        double want = stored(value_of(color[c], f), f.type, bits_of(f.type, *channel - '0'), &tolerance);
        if (is_curved(f, c))
            tolerance *= fmax(1 / 12.92, 2.4 / 1.055 * pow(want, 1.4 / 2.4)) * 1.05;
        EXPECTF(near(got, want, tolerance), "%#x %#x: wrote %a for %a", f.order->name, f.type->name, got,
                want);
    }
}

static cl_kernel kernel_for(Format f) {
    static const char source[] =
        SOURCE(kernel void f(read_only IMAGE in, write_only IMAGE out, global T * read, global T * written) {
            int x = get_global_id(0);
            read[x] = READ(in, (int2)(x, 0));
            WRITE(out, (int2)(x, 0), written[x]);
        });
    static const char *options[] = {
        "-DIMAGE=image2d_t -DT=float4 -DREAD=read_imagef -DWRITE=write_imagef",
        "-DIMAGE=image2d_t -DT=int4 -DREAD=read_imagei -DWRITE=write_imagei",
        "-DIMAGE=image2d_t -DT=uint4 -DREAD=read_imageui -DWRITE=write_imageui",
        "-DIMAGE=image2d_depth_t -DT=float4 -DREAD(i,p)=(float4)(read_imagef(i,p),0,0,1) "
        "-DWRITE(i,p,c)=write_imagef(i,p,c.x)",
    };
    static cl_kernel kernels[COUNT(options)];
    int n = f.order->name == CL_DEPTH ? 3 : f.type->kind > REAL ? f.type->kind - REAL : 0;
    return kernels[n] ? kernels[n] : (kernels[n] = build_kernel(source, options[n]));
}

static Value random_value(Format f) {
    const float special[] = {0, 1, -1, NAN, INFINITY, -1e30f, 1e-6f, 0.5f};
    if (f.type->kind > REAL)
        return (Value){.i = (int32_t)mrand48() >> lrand48() % 32};
    return (Value){lrand48() % 8 ? 2.4 * drand48() - 1.2 : special[lrand48() % COUNT(special)]};
}

static void try_format(Format f) {
    uint8_t before[PIXELS * 16], after[PIXELS * 16];
    Value read[PIXELS * 4], written[PIXELS * 4];
    for (size_t i = 0; i < COUNT(before); i++)
        before[i] = i < 16 ? 255 : i < 32 ? 0 : lrand48();
    for (size_t i = 0; i < COUNT(written); i++)
        written[i] = random_value(f);
    cl_image_format format = {f.order->name, f.type->name};
    cl_mem in = make_image(&format, DESC(IMAGE2D, PIXELS, 1), before),
           colors = make_buffer(sizeof read, NULL);
    cl_mem out = make_image(&format, DESC(IMAGE2D, PIXELS, 1), NULL);
    SET_ARGS(kernel_for(f), in, out, colors, BUFFER_OF(written));
    run_1d(kernel_for(f), PIXELS, 0);
    read_buffer(colors, sizeof read, read);
    read_pixels(out, AT(PIXELS, 1, 1), after);
    for (size_t x = 0, bytes = image_size(in, CL_IMAGE_ELEMENT_SIZE); x < PIXELS && test_status() == 0; x++) {
        expect_read(f, before + x * bytes, read + x * 4);
        expect_written(f, after + x * bytes, written + x * 4);
    }
}

TEST(reads_and_writes_every_format) {
    cl_image_format formats[256];
    cl_uint count, tried = 0;
    CHECK(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, COUNT(formats), formats, &count));
    for (const cl_image_format *f = formats; f < formats + count; f++)
        for (size_t o = 0; o < COUNT(orders); o++)
            for (size_t t = 0; t < COUNT(types); t++)
                if (f->image_channel_order == orders[o].name && f->image_channel_data_type == types[t].name) {
                    try_format((Format){&orders[o], &types[t]});
                    tried++;
                }
    EXPECT_EQ(tried, count);
}
