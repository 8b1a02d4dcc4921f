// Every object is as aligned as its attribute asks, in each work-item.
#include "support/test.h"

PASSES("-keep-scalar")

static const int alignments[] = {64, 8192};

// The body has its objects looked at by SEE. The host gets whole addresses, so that LLVM cannot fold the
// test.
static void check_addresses(const char *parameters, const char *body, void (*set_rest)(cl_kernel, int)) {
    enum { ITEMS = 3 * 20, MOST_OBJECTS = 4 };
    char source[1024], options[64];
    snprintf(source, sizeof source,
             "#define ALIGNED __attribute__((aligned(ALIGNMENT)))\n"
             "#define SEE(p) *out = (ulong)(p), out += get_global_size(0)\n"
             "typedef struct ALIGNED { int x; } Record;"
             "typedef int ALIGNED Word;"
             "kernel void f(global ulong *out %s) { out += get_global_id(0); int l = get_local_id(0); %s }",
             parameters, body);
    for (const int *alignment = alignments; alignment < alignments + COUNT(alignments); alignment++) {
        snprintf(options, sizeof options, "-DALIGNMENT=%d", *alignment);
        cl_kernel kernel = build_kernel(source, options);
        uint64_t addresses[MOST_OBJECTS * ITEMS];
        cl_mem out = make_buffer(sizeof addresses, NULL);
        SET_ARGS(kernel, out);
        if (set_rest)
            set_rest(kernel, *alignment);
        run_1d(kernel, ITEMS, 20);
        read_buffer(out, sizeof addresses, addresses);
        for (size_t i = 0; i < COUNT(addresses); i++)
            if (!EXPECTF(addresses[i] % *alignment == 0 && (addresses[i] || i >= ITEMS),
                         "object %zu is at %#lx with %s in %s", i / ITEMS, addresses[i], options, body))
                break;
    }
}

// Breaks: vectorize/alignment
TEST(local_variables_are_aligned) {
    check_addresses("",
                    "local char odd[3]; local char a[5] ALIGNED; local Record r[2]; local Word w;"
                    "odd[l % 3] = l; SEE(a); SEE(r + l % 2); SEE(&w); *out = odd[l % 3] > 99;",
                    NULL);
}

// Breaks: vectorize/alignment
TEST(private_variables_are_aligned) {
    check_addresses("", "char a[5] ALIGNED; Record r[2]; Word w; SEE(a); SEE(r + l % 2); SEE(&w);", NULL);
}

TEST(private_variables_stay_aligned_across_a_barrier) {
    check_addresses("",
                    "char odd[3], a[5] ALIGNED; Record r; odd[l % 3] = a[l % 5] = r.x = l; SEE(a);"
                    "barrier(CLK_LOCAL_MEM_FENCE); SEE(&r); SEE(a + a[l % 5] - odd[l % 3]);",
                    NULL);
}

static void set_struct(cl_kernel kernel, int alignment) {
    static const char record[8192];
    CHECK(clSetKernelArg(kernel, 1, 1, record));
    CHECK(clSetKernelArg(kernel, 2, alignment, record));
}

TEST(a_struct_argument_is_aligned_whether_or_not_it_is_written) {
    check_addresses(", char odd, Record r", "SEE(&r);", set_struct);
    check_addresses(", char odd, Record r", "r.x += l + odd; SEE((char *)&r + r.x - l);", set_struct);
}

static void set_local_sizes(cl_kernel kernel, int alignment) {
    CHECK(clSetKernelArg(kernel, 1, 3, NULL));
    CHECK(clSetKernelArg(kernel, 2, 2 * alignment, NULL));
    CHECK(clSetKernelArg(kernel, 3, sizeof(int), NULL));
}

TEST(local_arguments_are_aligned_as_their_types) {
    check_addresses(", local char *odd, local Record *r, local Word *w",
                    "local char own[3]; own[l % 3] = odd[l % 3] = l; SEE(r + l % 2); SEE(w);"
                    "*out = own[l % 3] > 99;",
                    set_local_sizes);
}
