// The element types of OpenCL C on the host, and a kernel that evaluates expressions over arrays of them.
#pragma once

#include "support/test.h"

struct type {
    const char *name;
    int bits;
    enum { SIGNED, UNSIGNED, FLOAT } kind;
};

enum { INTEGER_TYPES = 8 };
static const struct type types[] = {
    {"char", 8, SIGNED}, {"uchar", 8, UNSIGNED}, {"short", 16, SIGNED}, {"ushort", 16, UNSIGNED},
    {"int", 32, SIGNED}, {"uint", 32, UNSIGNED}, {"long", 64, SIGNED},  {"ulong", 64, UNSIGNED},
    {"half", 16, FLOAT}, {"float", 32, FLOAT},   {"double", 64, FLOAT},
};

static inline uint64_t low_bits(struct type t, uint64_t x) { return x & UINT64_MAX >> (64 - t.bits); }
static inline __int128 least(struct type t) { return t.kind == SIGNED ? -((__int128)1 << (t.bits - 1)) : 0; }
static inline __int128 greatest(struct type t) { return least(t) + low_bits(t, -1); }

static inline __int128 integer_value(struct type t, uint64_t bits) {
    return least(t) + low_bits(t, bits - (uint64_t)least(t));
}

static inline uint64_t random_bits(void) { return (uint64_t)mrand48() << 32 ^ (uint32_t)mrand48(); }

// A multiple of every vector length.
enum { ELEMENTS = 48 * 16 };

// Runs statements over the vectors x, y and z of type T, which hold the bits in `inputs`. Each
// PUT(result, bits) appends a row of ELEMENTS results, as bits. The caller frees the rows.
static inline uint64_t (*evaluate(struct type t, int length, const char *statements, size_t rows,
                                  const uint64_t inputs[3][ELEMENTS])) [ELEMENTS] {
    static const char *const prelude =
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "#define PASTE(a, b) a##b\n"
        "#define JOIN(a, b) PASTE(a, b)\n"
        "#define N(name) JOIN(name, LENGTH)\n"
        "#define vload(i, p) (p)[i]\n"
        "#define vstore(x, i, p) (p)[i] = x\n"
        "#define U8 uchar\n#define U16 ushort\n#define U32 uint\n#define U64 ulong\n"
        "#define GET(row) N(JOIN(as_, T))(N(JOIN(convert_, JOIN(U, BITS)))(N(vload)(i, in + row * ROW)))\n"
        "#define PUT(result, bits) \\\n"
        "    N(vstore)(N(convert_ulong)(N(JOIN(as_, JOIN(U, bits)))(result)), i, out), out += ROW;\n"
        "kernel void f(global const ulong *in, global ulong *out) {\n"
        "    size_t i = get_global_id(0);\n"
        "    N(T) x = GET(0), y = GET(1), z = GET(2);\n";
    char *source, options[128];
    CHECK(asprintf(&source, "%s%s}", prelude, statements) < 0);
    snprintf(options, sizeof options, "-cl-std=CL3.0 -DT=%s -DBITS=%d -DROW=%d -DLENGTH=%.0d", t.name, t.bits,
             ELEMENTS, length > 1 ? length : 0);
    cl_kernel kernel = build_kernel(source, options);
    uint64_t (*results)[ELEMENTS] = calloc(rows, sizeof *results);
    cl_mem out = make_buffer(rows * sizeof *results, NULL);
    SET_ARGS(kernel, make_buffer(3 * sizeof *inputs, inputs), out);
    run_1d(kernel, ELEMENTS / length, 0);
    read_buffer(out, rows * sizeof *results, results);
    free(source);
    return results;
}
