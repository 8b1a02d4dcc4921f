// One test for each way in which the compiler moves data, against the same expression on the host. They run
// for this CPU, and again in a new process for each older instruction set.
//
// A body sees its ids x and y, the row length w, the index i = y * w + x, and arrays in and out of a type T.
#include "older.h"

#include <sys/mman.h>

enum { WIDTH = 333, HEIGHT = 19, ELEMENTS = 20 * WIDTH * HEIGHT };

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned long ulong;
typedef unsigned uint4 __attribute__((vector_size(16), aligned(4)));
typedef uint4 *quads;

static int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }

static const char frame[] = "typedef %s T;\n"
                            "typedef global uint4 *quads;\n"
                            "kernel void pattern(global T *out, global const T *in, int w) {\n"
                            "    int x = get_global_id(0), y = get_global_id(1), i = y * w + x;\n"
                            "    %s\n"
                            "}\n";

static cl_mem launch(const char *type, const char *body, size_t bytes, const void *in) {
    char source[2048];
    snprintf(source, sizeof source, frame, type, body);
    cl_kernel kernel = build_kernel(source, "-w");
    cl_mem output = make_buffer(bytes, NULL), input = make_buffer(bytes, in);
    SET_ARGS(kernel, output, input, WIDTH);
    run_nd(kernel, 2, (size_t[]){WIDTH, HEIGHT}, NULL);
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(input));
    return output;
}

#define PATTERN(name, type, ...)                                                                             \
    TEST(name) {                                                                                             \
        typedef type T;                                                                                      \
        static T in[ELEMENTS], out[ELEMENTS];                                                                \
        for (unsigned k = 0; k < ELEMENTS; k++)                                                              \
            in[k] = (T)(k * 2654435761u >> 12);                                                              \
        cl_mem got = launch(#type, #__VA_ARGS__, sizeof in, in);                                             \
        for (int w = WIDTH, y = 0, i = 0; y < HEIGHT; y++)                                                   \
            for (int x = 0; x < w; x++, i++) {                                                               \
                __VA_ARGS__                                                                                  \
            }                                                                                                \
        EXPECT_BUFFER(got, out);                                                                             \
        CHECK(clReleaseMemObject(got));                                                                      \
    }

// clang-format off
PATTERN(backward, short, out[y * w + w - 1 - x] = in[i];)
PATTERN(every_third, uchar, if (x % 5) out[3 * i] = in[3 * i + 1] + in[3 * i + 2];)
PATTERN(records, float, for (int k = 0; k < 6; k++) out[6 * i + k] = in[6 * i + 5 - k];)
PATTERN(short_records, short, for (int k = 0; k < 5; k++) out[5 * i + k] = in[5 * i + 4 - k] + k;)
PATTERN(double_records, double, for (int k = 0; k < 4; k++) out[4 * i + k] = in[4 * i + (k ^ 1)] + k;)
PATTERN(paired_vectors, unsigned, uint4 a = {0, 0, 0, 0}, b = {1, 2, 3, 4}; for (int k = 0; k < y; k++) { uint4 t = a + (((quads)in)[i + k] ^ b); a = b - in[k]; b = t; } ((quads)out)[i] = a + b;)
PATTERN(fields_in_place, int, out[3 * i] = in[i]; out[3 * i + 1] = out[3 * i] + 1; out[3 * i] += out[3 * i + 2] + 2;)
PATTERN(taken_out, int, T v = x; if (in[i] & 4) { v = out[i + 9000]; out[i + 9000] = 7; } out[i] = v;)
PATTERN(transposition, int, out[x * 19 + y] = in[i];)
PATTERN(rows, ulong, T sum = 0; for (int k = 0; k < w; k++) sum = 3 * sum + in[x * w + k]; out[i] = sum;)
PATTERN(grid_stride, uchar, for (int k = i; k < 100000; k += 19 * w) out[i] += in[k];)
PATTERN(grid_stride_backward, ulong, for (long k = 100000 + i; k >= 0; k -= 7000) out[i] ^= in[k];)
PATTERN(clamped, int, out[i] = in[clamp(y - 1, 0, 18) * w + clamp(x + 2, 0, w - 1)] - in[y * w + clamp(x - 3, 0, w - 1)];)
PATTERN(clamped_in_loop, ushort, for (int k = -y; k <= y; k++) out[i] += in[y * w + clamp(x + k, 0, w - 1)];)
PATTERN(clamped_window, int, for (int k = -w / 30; k <= w / 30; k++) out[i] += k * in[clamp(y - k, 0, 18) * w + clamp(x + k - 2, 0, w - 1)];)
PATTERN(tested_window, int, for (int k = 0; k < 50; k++) if (x - k >= 0 && x + k != 200) out[i] ^= in[i - k] + k;)
PATTERN(table_of_bytes, uchar, out[i] = in[in[i] + 7];)
PATTERN(short_tables, uchar, out[i] = (in + 4000 + y)[in[i]] + in[x & 15] * (in + 7)[(x ^ in[i]) & 63]; if (x % 3) out[i] ^= (in + y * 215)[in[i + 1]];)
PATTERN(short_table_of_halves, short, out[i] = (in + y)[in[i] & 127] - in[x * x & 7];)
PATTERN(short_table_of_floats, float, out[i] = (in + 1000 + y)[(int)in[i] & 63] - in[x * x & 31];)
PATTERN(some_bytes, uchar, if (in[i] & 1) out[i] = (in + 3000 + y)[in[i] * 11 - 1500] + (in + y)[(unsigned)in[i + 1] * x];)
PATTERN(triangle, int, if (x - 3 < y) out[x * 19 + y] = in[i]; if ((unsigned)x - 40 > (unsigned)y - 9) out[10000 + i] = x != y + 100;)
PATTERN(wide_state, ulong, T s[25]; for (int k = 0; k < 25; k++) s[k] = in[i] + k; for (int r = 0; r < y; r++) for (int m = 0; m < 25; m += 5) for (int k = 0; k < 5; k++) s[m + k] += (s[(m + 7 * k + 3) % 25] >> 3 ^ ~s[m + (k + 1) % 5]) & s[(m + k + 11) % 25] << k; out[i] = s[0] ^ s[13];)
PATTERN(table_of_halves, ushort, out[i] = in[in[i]];)
PATTERN(own_row, float, if (y == 0) for (int k = 0; k < w - x % 8; k++) out[x * w + k] += in[x * w + k] + in[x * w + k + 1];)
PATTERN(own_row_total, unsigned, T sum = 0; for (int k = 0; k < w - y; k++) sum += in[x * w + k] >> 3; out[i] = sum;)
PATTERN(own_row_carried, int, if (y == 0) for (int k = 2; k < w; k++) out[x * w + k] = out[x * w + k - 2] ^ in[x * w + k];)
PATTERN(counted_bits, ulong, int ones = 0, length = 0; for (T v = in[i] << y; v; v &= v - 1) ones++; for (T v = in[i] >> y; v; v >>= 1) length++; out[i] = ones << 8 | length;)
PATTERN(wrapped_around, uchar, out[i] = in[y * w + (x + w - 7) % w] + in[i / w] + in[i / 2] + in[i ^ 3];)
PATTERN(flat_rows, int, int n = w - 130, c = x % n, r = x / n; if (c > 0 && x % 32 > 9) out[i] = in[r * w + c - 1] + r; if (x > 12) out[i] += in[(x - 200) % n + 200];)
PATTERN(neighbours, int, const int dx[] = {0, 1, -1, 2, -2, 1, 7, -9, 3}; for (int k = 0; k < 9; k++) out[i] += in[(y + k + dx[k] + w) % 19 * w + (x + dx[k] + w) % w] / (k + y + 1);)
PATTERN(mirrored, short, for (int k = -w / 50; k <= w / 50; k++) { int m = x + k; if (m < 0) m = -m; if (m >= w) m = 2 * w - 2 - m; out[i] += k * in[y * w + m]; })
PATTERN(xor_permutes, float, if (in[i] > 400000) (out + y * 512)[x ^ y] = (in + w)[x ^ (y + 5)] + x;)
PATTERN(xor_permutes_of_vectors, unsigned, ((quads)out + y * 512)[x ^ y] = ((quads)in)[x ^ y * 3] + in[i];)
PATTERN(some_private_bytes, uchar, T t[40] = {0}; for (int k = 0; k < y + 20; k++) if (in[i + k] & 4) t[k] = in[i] + k; for (int k = 0; k < y + 21; k++) out[i] += (k + 1) * t[k];)
PATTERN(torus, uchar, for (int k = -w / 40; k <= w / 40; k++) out[i] += in[y * w + (x + k + w) % w] ^ in[(x - k - 9) & 127];)
PATTERN(before_the_first, double, unsigned u = i; if (u >= 5) out[u - 5] = in[u - 3];)
PATTERN(search, uchar, int k = 0; unsigned hash = y; for (; k < w && in[x * w + k] > y; k++) hash = hash * 31 + in[x * w + k]; out[i] = hash + k;)
PATTERN(search_with_two_exits, int, int k = 0; for (;; k++) { if (in[k] % 512 == x) { out[i] = k; break; } if (k > 5 * w) { out[i] = -in[k + 1]; break; } })
PATTERN(search_in_a_loop, int, for (int r = 0; r < 3; r++) { T p = in[i + r]; for (int k = 0; k < w && p % 29; k++) { p = in[(p + k) & 4095]; if (p % 97 == 0) goto done; } out[i] += p; } done:;)
PATTERN(search_that_resets, uchar, int k = 0, step = 1; for (; k < w && in[x * w + k] > y; step = x % 3 + 1) k += step; out[i] = k;)
PATTERN(trial_division, ulong, T v = in[i] + 2, d = 2; while (d * d <= v && v % d) d++; out[i] = d;)
PATTERN(indirect, int, out[i] = in[in[i] % 1000];)
PATTERN(quotients, int, out[i] = (in[i] - 500000) / (x - 400) + (in[i] << 11) % (y + 1);)
PATTERN(long_quotients, ulong, out[i] = (in[i] << y * 2) / (x + 1) + in[i] % (y + 1);)
PATTERN(private_array, int, int t[8] = {0}; for (int k = 0; k < y; k++) t[in[i + k] & 7] += k; out[i] = t[x & 7];)
PATTERN(insertion_sort, uchar, T t[6]; for (int k = 0; k < 6; k++) { int j = k; for (; j > 0 && t[j - 1] > in[i + k]; j--) t[j] = t[j - 1]; t[j] = in[i + k]; } out[i] = t[y % 6];)
PATTERN(private_matrix, double, T t[2][3] = {{1, 2, 3}, {4, 5, 6}}; if (x % 7) t[x & 1][x % 3] += in[i]; out[i] = t[i & 1][(int)in[i] % 3];)
PATTERN(private_bytes, int, int t[4] = {in[i], x, y, w}; ((uchar *)t)[x & 15] = 9; out[i] = t[y & 3];)
// clang-format on

TEST(a_short_table_may_end_or_start_at_a_page_that_cannot_be_read) {
    enum { PAGE = LARGEST_PAGE, ITEMS = 256, LENGTH = 10 };
    uchar *pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *page = pages + PAGE;
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);
    for (int i = 0; i < PAGE; i++)
        page[i] = (uchar)(i * 7);
    cl_mem table = CREATE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, PAGE, page);
    cl_kernel kernel =
        build_kernel(SOURCE(kernel void f(global uchar * a, global const uchar *table, int start) {
                         size_t i = get_global_id(0);
                         if (a[i])
                             a[i] = (table + start)[a[i]];
                     }),
                     "");
    const struct {
        int start, first;
    } cases[] = {{PAGE - LENGTH - 1, 1}, {-100, 100}, {PAGE, 0}};
    for (size_t c = 0; c < COUNT(cases); c++) {
        uchar a[ITEMS] = {0}, want[ITEMS] = {0};
        for (int i = 0; i < ITEMS && cases[c].first; i++)
            want[i] = page[cases[c].start + (a[i] = (uchar)(cases[c].first + i % LENGTH))];
        cl_mem buffer = BUFFER_OF(a);
        SET_ARGS(kernel, buffer, table, cases[c].start);
        run_1d(kernel, ITEMS, 0);
        EXPECT_BUFFER(buffer, want);
    }
}

TEST(a_single_lane_stores_only_its_own_element) {
    cl_kernel kernel = build_kernel(SOURCE(kernel void f(global short *a) {
                                        int l = get_local_id(0);
                                        if (l < 1)
                                            a[l] = 1u << a[l];
                                    }),
                                    "");
    cl_mem a = BUFFER_OF(((short[]){2, 7}));
    SET_ARGS(kernel, a);
    run_1d(kernel, 64, 64);
    EXPECT_BUFFER(a, ((short[]){4, 7}));
}

TEST(a_field_of_zeros_is_stored_beside_converted_ids) {
    enum { ITEMS = 64, WORDS = 12 };
    cl_kernel kernel = build_kernel(SOURCE(
                                        typedef struct {
                                            char4 flags;
                                            float3 a, b;
                                        } Record;
                                        kernel void f(global Record * out) {
                                            uint i = get_global_id(0), l = get_local_id(0);
                                            out[4 * i + 1].b = (float3)((float)(ulong)(int)l);
                                            out[4 * i + 2].flags = 0;
                                        }),
                                    "");
    float got[4 * ITEMS][WORDS];
    memset(got, 0xff, sizeof got);
    cl_mem out = BUFFER_OF(got);
    SET_ARGS(kernel, out);
    run_1d(kernel, ITEMS, ITEMS);
    CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof got, got, 0, NULL, NULL));
    for (int i = 0; i < ITEMS; i++)
        EXPECT(got[4 * i + 1][8] == i && got[4 * i + 1][10] == i && got[4 * i + 2][0] == 0);
}

// LLVM loads such a vector as one of single bits.
TEST(only_the_lowest_bit_of_an_element_is_read) {
    enum { ITEMS = 64 };
    cl_kernel kernel = build_kernel(SOURCE(kernel void f(global int *out, global const short4 *in, int n) {
                                        int i = get_global_id(0);
                                        short4 own[32];
                                        for (int k = 0; k < n; k++)
                                            own[k] = in[(i + k) % 64] + (short4)k;
                                        out[i] = (uint)own[1].w % 2u * 24u + (uint)in[i].y % 2u * 7u;
                                    }),
                                    "");
    short in[ITEMS][4];
    int want[ITEMS];
    for (int i = 0; i < 4 * ITEMS; i++)
        in[i / 4][i % 4] = (short)(i * i / 7);
    for (int i = 0; i < ITEMS; i++)
        want[i] = (in[(i + 1) % ITEMS][3] + 1) % 2 * 24 + in[i][1] % 2 * 7;
    cl_mem out = make_buffer(sizeof want, NULL), input = BUFFER_OF(in);
    SET_ARGS(kernel, out, input, 32);
    run_1d(kernel, ITEMS, 0);
    EXPECT_BUFFER(out, want);
}

TEST(a_negative_int_becomes_a_large_ulong_beside_wide_vectors) {
    cl_kernel kernel = build_kernel(SOURCE(kernel void f(global float *out) {
                                        double8 table[32];
                                        for (int i = 0; i < 32; i++)
                                            table[i] = i;
                                        out[get_global_id(0)] =
                                            (ulong)((int)get_global_id(0) - 37) + (float)table[0].s3;
                                    }),
                                    "");
    cl_mem out = make_buffer(16 * sizeof(float), NULL);
    SET_ARGS(kernel, out);
    run_1d(kernel, 16, 0);
    EXPECT_BUFFER(out, ((float[]){0x1p64, 0x1p64, 0x1p64, 0x1p64}));
}

TEST(comparisons_of_each_element_keep_their_places) {
    cl_kernel kernel =
        build_kernel(SOURCE(kernel void f(global int *out, global const int4 *in, int limit) {
                         local int one;
                         one = 1;
                         barrier(CLK_LOCAL_MEM_FENCE);
                         int4 a = in[0], b = in[one];
                         out[0] = (a.x < b.x) + 2 * (a.y < b.y) + 4 * (a.z < b.z) + 8 * (a.w < b.w);
                         out[1] = (a.x > limit) + 2 * (a.y > limit) + 4 * (a.z > limit) + 8 * (a.w > limit);
                     }),
                     "");
    cl_mem out = make_buffer(2 * sizeof(int), NULL);
    SET_ARGS(kernel, out, BUFFER_OF(((int[]){1, 9, -3, 4, 2, 2, 0, 5})), 3);
    run_1d(kernel, 1, 1);
    EXPECT_BUFFER(out, ((int[]){1 + 4 + 8, 2 + 8}));
}

TEST(a_wild_index_is_not_cut_to_fit_the_buffer) {
    cl_kernel kernel = build_kernel(
        SOURCE(kernel void f(global int *a) { a[get_global_id(0) == 77 ? 1L << 44 : get_global_id(0)] = 1; }),
        "");
    SET_ARGS(kernel, make_buffer(1024, NULL));
    cl_command_queue own = CREATE(clCreateCommandQueue, context, device, 0);
    cl_event done;
    CHECK(clEnqueueNDRangeKernel(own, kernel, 1, NULL, (size_t[]){256}, NULL, 0, NULL, &done));
    EXPECT_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &done));
}

TEST(counts_reach_near_and_far_bins) {
    enum { BINS = 6000, ITEMS = 100000 };
    static int want[BINS];
    for (int i = 0; i < BINS; i++)
        want[i] = i;
    cl_mem bins = BUFFER_OF(want), total = make_buffer(sizeof(int), NULL);
    cl_kernel kernel = build_kernel(SOURCE(kernel void f(global int *bins, global int *total) {
                                        int i = get_global_id(0);
                                        atomic_add(&bins[i * 7 % 6000], i);
                                        atomic_dec(&bins[i % 3]);
                                        atomic_inc(total);
                                    }),
                                    "");
    SET_ARGS(kernel, bins, total);
    run_1d(kernel, ITEMS, 0);
    for (int i = 0; i < ITEMS; i++)
        want[i * 7 % BINS] += i, want[i % 3]--;
    EXPECT_BUFFER(bins, want);
    EXPECT_BUFFER(total, ((int[]){ITEMS}));
}

TEST(small_groups_keep_their_ids) {
    static int want[2][3 * 70];
    cl_mem out = make_buffer(sizeof want, NULL);
    cl_kernel kernel = build_kernel(SOURCE(kernel void f(global int *out) {
                                        out[get_global_id(1) * 210 + get_global_id(0) - 5] =
                                            get_group_id(0) * 100 + get_local_id(0) * 10 + get_local_id(1);
                                    }),
                                    "");
    SET_ARGS(kernel, out);
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, (size_t[]){5, 0}, (size_t[]){210, 2}, (size_t[]){3, 2}, 0,
                                 NULL, NULL));
    for (int y = 0; y < 2; y++)
        for (int x = 0; x < 210; x++)
            want[y][x] = x / 3 * 100 + x % 3 * 10 + y;
    EXPECT_BUFFER_N(out, want[0], 420);
}

TEST(an_output_larger_than_the_caches_is_whole_at_any_alignment) {
    cl_ulong cache;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof cache, &cache, NULL));
    enum { ITEMS = 1 << 20 };
    static int want[ITEMS + 3];
    cl_mem out = CREATE(clCreateBuffer, context, 0, cache + sizeof want, NULL);
    cl_kernel kernel = build_kernel(SOURCE(kernel void f(global int *out, int shift) {
                                        out[get_global_id(0) + shift] = get_global_id(0);
                                    }),
                                    "");
    for (int shift = 0; shift <= 3; shift += 3) {
        SET_ARGS(kernel, out, shift);
        run_1d(kernel, ITEMS, 0);
        for (int i = 0; i < ITEMS; i++)
            want[i + shift] = i;
        EXPECT_BUFFER_N(out, want, ITEMS + shift);
    }
}

TEST(a_store_to_some_lanes_of_a_local_array_keeps_its_neighbours) {
    cl_kernel kernel = build_kernel(SOURCE(kernel void f(global int *out, int shift) {
                                        local int a[3], b[3], c[3];
                                        int l = get_local_id(0), at = l - shift;
                                        if (at >= 0 && at < 3)
                                            a[at] = l, b[at] = 10 * l, c[at] = 100 * l, a[at] += b[at];
                                        barrier(CLK_LOCAL_MEM_FENCE);
                                        if (l < 3)
                                            out[l] = a[l] + b[l] + c[l];
                                    }),
                                    "");
    cl_mem out = make_buffer(3 * sizeof(int), NULL);
    for (int shift = 0; shift < 29; shift++) {
        SET_ARGS(kernel, out, shift);
        run_1d(kernel, 32, 32);
        EXPECT_BUFFER(out, ((int[]){121 * shift, 121 * (shift + 1), 121 * (shift + 2)}));
    }
}

static ulong random_long(void) { return (ulong)mrand48() << 32 ^ (ulong)mrand48(); }

// Most dividends lie within one of a multiple of the divisor, where an estimate of the quotient goes wrong.
static void expect_long_quotients(const char *divisor, ulong fixed) {
    enum { N = 1 << 16 };
    static ulong in[2 * N], want[4 * N];
    for (int i = 0; i < N; i++) {
        ulong d = in[N + i] = fixed ?: (random_long() >> i % 64 | 2) & ~1ul;
        ulong multiple = (i % 7 ? random_long() >> i / 64 % 64 : i % 2 ? -1ul : 1ul << 63) / d * d;
        ulong x = in[i] = i % 11 ? multiple + i % 3 - 1 : i % 2 ? -1ul : 1ul << 63;
        ulong results[] = {x / d, x % d, (long)x / (long)d, (long)x % (long)d};
        memcpy(want + 4 * i, results, sizeof results);
    }
    char options[64];
    snprintf(options, sizeof options, "-DD=%s", divisor);
    cl_kernel kernel = build_kernel(SOURCE(kernel void f(global ulong4 * out, global ulong * in, ulong u) {
                                        size_t i = get_global_id(0);
                                        ulong x = in[i], v = in[get_global_size(0) + i];
                                        out[i] = (ulong4)(x / D, x % D, (long)x / (long)D, (long)x % (long)D);
                                    }),
                                    options);
    cl_mem out = make_buffer(sizeof want, NULL);
    SET_ARGS(kernel, out, BUFFER_OF(in), fixed);
    run_1d(kernel, N, 0);
    EXPECT_BUFFER(out, want);
}

TEST(long_quotients_are_exact) {
    const ulong divisors[] = {3,   7, 10, 641, 1000000007, (1ul << 32) + 1, (1ul << 61) - 1, (1ul << 63) - 1,
                              -5ul};
    expect_long_quotients("v", 0);
    expect_long_quotients("u", 1);
    for (size_t i = 0; i < COUNT(divisors); i++) {
        char constant[32];
        snprintf(constant, sizeof constant, "%luul", divisors[i]);
        expect_long_quotients(constant, divisors[i]);
        expect_long_quotients("u", divisors[i]);
    }
}
