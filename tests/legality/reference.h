// Runs one body both as a kernel and as C on the host, and compares what they write.
//
//   EXPECT_AS_ON_HOST((.n = 3), out[i] = in[i] + n;);
//
// The first argument sets fields of a struct launch. The body sees the global ids x and y, the local ids lx
// and ly, the width w of the range, i = y * w + x, the number n, and the arrays in and out. Each array has
// WORDS random words, between two pages that cannot be touched. The host runs the work-items in linear order.
#pragma once

#include "support/test.h"

#include <sys/mman.h>

// The choice of a tile and of each access depends on the target, so these tests fix it where they can.
__attribute__((constructor)) static void choose_target(void) {
    if (host_levels() > 1)
        setenv("TREFOIL_CPU", cpu_of_level(1), 0);
}

typedef unsigned char uchar;
typedef uint uint4 __attribute__((vector_size(16), aligned(4)));
typedef uint uint8 __attribute__((vector_size(32), aligned(4)));

#define global
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define atomic_add(p, v) (*(p) += (v))
#define barrier(flags) // so the work-items of a body must not need each other's results

#define ON_BOTH_SIDES(...) __VA_ARGS__ static const char prelude[] = #__VA_ARGS__;

// clang-format off
ON_BOTH_SIDES(
    enum { WORDS = 1 << 16, HALF = WORDS / 2 };
    typedef uint unaligned __attribute__((aligned(1)));
    typedef unsigned long unaligned_long __attribute__((aligned(1), may_alias));

    // A matrix product whose rows share most of their work, so that the parts of a tile lie along dimension 1.
    static inline uint product(global const uint *in, int x, int y, int w) {
        uint sum = 0;
        for (int k = 0; k < w / 8; k++) {
            uint v = in[k * w + x];
            v *= v >> 7, v *= v >> 9;
            sum += in[y * w + k] * v;
        }
        return sum;
    }
)
// clang-format on

struct launch {
    int n;
    size_t size[2];  // by default 256 by 32
    size_t group[2]; // by default the runtime's choice
    size_t offset;   // in dimension 0
    bool in_place;   // whether in is out
};

static inline struct launch with_defaults(struct launch l) {
    if (!l.size[0])
        l.size[0] = 256, l.size[1] = 32;
    return l;
}

static inline uint *random_words(uint seed) {
    enum { PAGE = LARGEST_PAGE, BYTES = WORDS * sizeof(uint) };
    char *pages = mmap(NULL, BYTES + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint *words = (uint *)(pages + PAGE);
    CHECK(mprotect(words, BYTES, PROT_READ | PROT_WRITE));
    srand48(seed);
    for (int i = 0; i < WORDS; i++)
        words[i] = (uint)mrand48();
    return words;
}

static inline cl_mem random_buffer(uint seed) {
    return CREATE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, WORDS * sizeof(uint), random_words(seed));
}

enum { IN_SEED = 1, OUT_SEED };

// Returns the kernel's output.
static inline cl_mem run_body(struct launch l, const char *body) {
    char source[4096];
    snprintf(source, sizeof source,
             "#define lx (int)get_local_id(0)\n"
             "#define ly (int)get_local_id(1)\n"
             "%s\n"
             "kernel void f(global uint *out, global const uint *in, int w, int n) {\n"
             "    int x = get_global_id(0), y = get_global_id(1), i = y * w + x;\n"
             "    %s\n"
             "}\n",
             prelude, body);
    cl_kernel kernel = build_kernel(source, "-w -cl-std=CL3.0");
    cl_mem out = random_buffer(OUT_SEED), in = l.in_place ? out : random_buffer(IN_SEED);
    SET_ARGS(kernel, out, in, (int)l.size[0], l.n);
    CHECK(clEnqueueNDRangeKernel(queue, kernel, l.size[1] > 1 ? 2 : 1, (size_t[]){l.offset, 0}, l.size,
                                 l.group[0] ? l.group : NULL, 0, NULL, NULL));
    CHECK(clFinish(queue));
    return out;
}

#define FIELDS(...) __VA_ARGS__
#define EXPECT_AS_ON_HOST(fields, ...)                                                                       \
    do {                                                                                                     \
        struct launch l_ = with_defaults((struct launch){FIELDS fields});                                    \
        uint *out = random_words(OUT_SEED), *in = l_.in_place ? out : random_words(IN_SEED);                 \
        for (int w = (int)l_.size[0], n = l_.n, k_ = 0; k_ < w * (int)l_.size[1]; k_++) {                    \
            int x = k_ % w + (int)l_.offset, y = k_ / w, i = y * w + x;                                      \
            int lx = k_ % w % (int)(l_.group[0] ?: 1), ly = y % (int)(l_.group[1] ?: 1);                     \
            (void)in, (void)n, (void)i, (void)lx, (void)ly;                                                  \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
        cl_mem got = run_body(l_, #__VA_ARGS__);                                                             \
        EXPECT_BUFFER_N(got, out, WORDS);                                                                    \
    } while (0)
