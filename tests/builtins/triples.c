// A built-in that stores a vector of 3 writes three elements, and leaves the room for a fourth alone.
#include "support/test.h"

enum { ITEMS = 37, UNTOUCHED = 0xa5 };

// Each statement stores through p, which points at a vector of 3 of the type.
static const struct {
    const char *type;
    size_t size;
    const char *statement;
} stores[] = {
    {"char", 1, "vstore3(convert_char3(x), 0, (SPACE char *)p)"},
    {"double", 8, "vstore3(convert_double3(x), 0, (SPACE double *)p)"},
    {"half", 2, "vstore_half3(x, 0, (SPACE half *)p)"},
    {"half", 2, "vstorea_half3_rtz(convert_double3(x), 0, (SPACE half *)p)"},
    {"half", 2, "fract(convert_half3(x), p)"},
    {"half", 2, "sincos(convert_half3(x), p)"},
    {"float", 4, "modf(x, p)"},
    {"float", 4, "sincos(x, p)"},
    {"double", 8, "fract(convert_double3(x), p)"},
    {"int", 4, "frexp(convert_half3(x), p)"},
    {"int", 4, "remquo(x, (float3)2, p)"},
    {"int", 4, "lgamma_r(convert_double3(x), p)"},
};

static const char source[] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                             "#define PLACE_global (out + i)\n"
                             "#define PLACE_private (&copy)\n"
                             "kernel void f(global %1$s4 *out) {\n"
                             "    int i = get_global_id(0);\n"
                             "    float3 x = (float3)(1, 2, 3) + i;\n"
                             "    %1$s4 copy = out[i];\n"
                             "    SPACE %1$s3 *p = (SPACE %1$s3 *)PLACE_%2$s;\n"
                             "    %3$s;\n"
                             "    if (PRIVATE) out[i] = copy;\n"
                             "}\n";

static void check_store(size_t row, const char *space) {
    char text[1000], options[100];
    snprintf(text, sizeof text, source, stores[row].type, space, stores[row].statement);
    snprintf(options, sizeof options, "-w -DSPACE=%s -DPRIVATE=%d", space, strcmp(space, "private") == 0);
    size_t size = stores[row].size;
    uint8_t untouched[8], bytes[ITEMS][4][size];
    memset(untouched, UNTOUCHED, sizeof untouched);
    memset(bytes, UNTOUCHED, sizeof bytes);
    cl_kernel kernel = build_kernel(text, options);
    cl_mem out = BUFFER_OF(bytes);
    SET_ARGS(kernel, out);
    run_1d(kernel, ITEMS, 0);
    read_buffer(out, sizeof bytes, bytes);
    for (int i = 0; i < ITEMS * 4; i++)
        if (!EXPECTF((memcmp(bytes[i / 4][i % 4], untouched, size) == 0) == (i % 4 == 3),
                     "%s in %s memory is wrong about element %d", stores[row].statement, space, i % 4))
            return;
}

TEST(fourth_element_stays) {
    for (size_t row = 0; row < COUNT(stores); row++) {
        check_store(row, "global");
        check_store(row, "private");
    }
}
