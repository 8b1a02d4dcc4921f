// Known values of the common, geometric, relational and data-moving functions.
#include "support/test.h"

// `one` is loaded by each work-item, so what depends on it is computed on vectors, and not folded.
static void expect_all(const char *options, const char *declarations, const char *const *facts,
                       size_t count) {
    enum { ITEMS = 19 };
    char *source;
    size_t size;
    FILE *out = open_memstream(&source, &size);
    fprintf(out,
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
            "#define SAME(x, y) all((x) == (y))\n"
            "#define NEAR(x, y) (fabs((x) - (y)) <= 4e-7 * fabs(y))\n"
            "kernel void f(global const int *zeros, global int *failures) {\n"
            "    int i = zeros[get_global_id(0)] + 1; float one = i; double d = i; half h = i; %s\n",
            declarations);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "if (!(%s)) failures[%zu] = 1;\n", facts[i], i);
    fputs("}", out);
    fclose(out);
    cl_kernel kernel = build_kernel(source, options);
    int failed[count];
    cl_mem failures = make_buffer(sizeof failed, NULL);
    SET_ARGS(kernel, make_buffer(ITEMS * sizeof(int), NULL), failures);
    run_1d(kernel, ITEMS, 0);
    read_buffer(failures, sizeof failed, failed);
    for (size_t i = 0; i < count; i++)
        EXPECTF(!failed[i], "expected %s", facts[i]);
    free(source);
}
#define EXPECT_ALL(...) EXPECT_ALL_WITH("", __VA_ARGS__)
#define EXPECT_ALL_WITH(options, declarations, ...)                                                          \
    ({                                                                                                       \
        static const char *const facts[] = {__VA_ARGS__};                                                    \
        expect_all("-cl-std=CL3.0 " options, declarations, facts, COUNT(facts));                             \
    })

TEST(common) {
    EXPECT_ALL("float4 v = (float4)(-2, -0.0f, NAN, 3) * one;",
               "SAME(clamp(v, -1.0f, 1.0f), (float4)(-1, 0, -1, 1))",
               "SAME(as_int4(sign(v)), as_int4((float4)(-1, -0.0f, 0, 1)))",
               "SAME(step(0.0f, v.xyw), (float3)(0, 1, 1))",
               "SAME(smoothstep(-2.0f, 2.0f, v.xyw), (float3)(0, 0.5f, 1))",
               "mix(2 * d, 6.0, 0.25) == 3 && mix(h, 3.0h, 0.5h) == 2",
               "min(d, 2.0) == 1 && SAME(max(v.xw, 0.0f), (float2)(0, 3))",
               "NEAR(degrees(M_PI_F * one), 180.0f) && NEAR(radians(90 * d), M_PI_2)");
}

TEST(geometric) {
    EXPECT_ALL("float2 p = (float2)(3, -4) * one; double2 q = convert_double2(p); float3 r = p.xyx / 7;",
               "dot(p.xyxy, (float4)(1, 2, 3, 4)) == -12 && distance(p, -p) == 10 && length(-one) == 1",
               "length(p * 0x1p120f) == 5 * 0x1p120f && length(p * 0x1p-149f) == 5 * 0x1p-149f",
               "length(q * 0x1p1000) == 5 * 0x1p1000 && length(q * 0x1p-1074) == 5 * 0x1p-1074",
               "length(convert_half2(p * 1024)) == 5120",
               "NEAR(normalize(p).y, -0.8f) && NEAR(normalize(p * 0x1p120f).x, 0.6f)",
               "NEAR(normalize(q * 0x1p-1074).x, 0.6) && normalize(-3 * one) == -1",
               "NEAR(normalize(p * (float2)(0x1p70f, 0x1p-50f)).y, -0x1p-120f * 4 / 3)",
               "SAME(normalize(p * 0), (float2)0) && SAME(fast_normalize(p * 0), (float2)0)",
               "SAME(normalize(p * (float2)(1, INFINITY)), (float2)(0, -1))",
               "all(isnan(normalize(p * (float2)(NAN, INFINITY))))",
               "fabs(fast_normalize(p).x - 0.6f) < 1e-3f && fabs(fast_length(p) - 5) < 5e-3f",
               "SAME(cross((float4)(1, 0, 0, 9) * one, (float4)(0, 1, 0, 9)), (float4)(0, 0, 1, 0))",
               "SAME(cross(r, r), (float3)0)");
}

TEST(normal_results_where_denormals_are_flushed) {
    EXPECT_ALL_WITH(
        "-cl-denorms-are-zero",
        "float least = FLT_MIN * one; double tiny = DBL_MIN * d; ushort bits; half *p = (half *)&bits;"
        "float3 u = (float3)(2, 0.5f, 0) * 0x1p-63f * one; double3 v = (double3)(2, 0.5, 0) * 0x1p-511 * d;",
        "dot(u, u) == 4.25f * least && dot(v, v) == 4.25 * tiny",
        "cross(u, u.yxz).z == 3.75f * least && cross(v.xyzz, v.yxzz).z == 3.75 * tiny",
        "dot((float2)(0x1p60f, 0x1p60f) * one, (float2)(1, -1)) == 0 && SAME(cross(u / least, u / least / "
        "4), 0.0f)",
        "distance((float3)(3 * least, 2.75f * least, 1e30f), (float3)(2 * least, 2 * least, 1e30f)) == 1.25f "
        "* least",
        "distance((double2)(3, 2.75) * tiny, (double2)2 * tiny) == 1.25 * tiny",
        "length((float2)(3, 4) * least) == 5 * least && NEAR(normalize((double2)(3, 4) * tiny).x, 0.6)",
        "smoothstep(2 * least, 3 * least, 2.5f * least) == 0.5f && smoothstep(tiny, 1.5 * tiny, 1.25 * tiny) "
        "== 0.5",
        "smoothstep(least, 2 * least, FLT_MAX) == 1", "as_int(convert_float_rtp(1e-40 * d)) == 0",
        "vstore_half_rtp(1e-60 * d, 0, p), bits == 1", "vstore_half_rtn(-1e-40 * d, 0, p), bits == 0x8001",
        "vstore_half_rte(1e-60 * d, 0, p), bits == 0", "vstore_half_rtp(0 * d, 0, p), bits == 0");
}

TEST(relational) {
    EXPECT_ALL(
        "float4 v = (float4)(-INFINITY, 1e-40f, NAN, 3) * one; half2 w = (half2)(-0.0h, 1) * h;",
        "SAME(isinf(v), (int4)(-1, 0, 0, 0)) && SAME(isfinite(v), (int4)(0, -1, 0, -1))",
        "SAME(isnormal(v), (int4)(0, 0, 0, -1)) && SAME(isnan(v), (int4)(0, 0, -1, 0))",
        "SAME(islessgreater(v, (float4)3), (int4)(-1, -1, 0, 0))",
        "isnotequal(v.z, v.z) == 1 && isunordered(v.z, one) == 1 && isordered(d, d) == 1",
        "SAME(signbit(w), (short2)(-1, 0)) && signbit(w.x) == 1 && isless(d, 2.0) == 1",
        "any((int3)(0, 1, -i)) && !any((char16)i) && !all((long3)(-1, -1, i)) && !any(i)",
        "SAME(select(v.ww, (float2)7, (int2)(i, -i)), (float2)(3, 7)) && select(d, 7.0, (long)i) == 7");
}

TEST(integer_products) {
    EXPECT_ALL("char4 s = (char4)(-128, 2, 3, 4) * (char)i; uchar4 u = as_uchar4(s);",
               "mul24(-0x800000 * i, 0x7fffff) == 0x800000 && mad24(3u * i, 4u, 5u) == 17",
               "upsample((char)-i, (uchar)2) == -254 && upsample((uint)i, 2u) == 0x100000002",
               "dot(s, s) == 16413 && dot(u, s) == -16355 && dot_acc_sat(u, u, UINT_MAX - 1) == UINT_MAX",
               "dot_4x8packed_su_int(as_uint(s), 0x01010101u) == -119",
               "dot_acc_sat_4x8packed_us_int(as_uint(s), as_uint(s), INT_MIN + 1) == INT_MIN");
}

TEST(shuffles) {
    EXPECT_ALL(
        "float4 v = (float4)(1, 2, 3, 4) * one;", "SAME(shuffle(v, (uint2)(7, 0) * (uint)i), (float2)(4, 1))",
        "SAME(shuffle2(v, -v, (uint4)(4, 3, 15, 8) * (uint)i), (float4)(-1, 4, -4, 1))",
        "SAME(shuffle(convert_char2(v.xy), (uchar8)(1, 0, 1, 0, 3, 3, 2, 2)).even, (char4)(2, 2, 2, 1))");
}

TEST(loads_and_stores) {
    EXPECT_ALL("short a[9] = {0, 1, 2, 3, 4, 5, 6, 7, 8}; half *p = (half *)a;",
               "SAME(vload3(i, a + 1), (short3)(4, 5, 6)) && SAME(vload8(0, a + i).hi, (short4)(5, 6, 7, 8))",
               "vstore3((short3)9, i, a), a[2] == 2 && a[3] == 9 && a[5] == 9 && a[6] == 6",
               "vstore_half(1 + 0x1.0000001p-11 * d, i, p), a[1] == 0x3c01",
               "vstore_half2_rtz((float2)(1e9f, -1e-9f) * one, 0, p), a[0] == 0x7bff && a[1] == SHRT_MIN",
               "vstorea_half3_rtp((float3)1e-9f, i, p), a[3] == 9 && a[4] == 1 && a[6] == 1 && a[7] == 7",
               "vload_half3(i, p).x == 9 * 0x1p-24f && vloada_half3(i, p).x == 0x1p-24f",
               "vstorea_half(one, i, p), vloada_half(i, p) == 1");
}

TEST(address_spaces) {
    EXPECT_ALL("local int l[2]; int mine[2]; int *all[] = {0, l + 1, mine + 1, failures, 0};"
               "int *shared = all[i], *own = all[i + 1], *outer = all[i + 2];",
               "to_local(shared) == l + 1 && !to_private(shared) && !to_global(shared)",
               "to_private(own) == mine + 1 && !to_local(own) && !to_global(own)",
               "to_global(outer) == failures && !to_local(outer) && !to_private(outer)",
               "!to_global(all[i - 1]) && !to_local(all[i - 1]) && !to_private(all[i - 1])",
               "get_fence(shared) == CLK_LOCAL_MEM_FENCE && get_fence(outer) == CLK_GLOBAL_MEM_FENCE");
}
