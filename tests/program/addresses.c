// An object of a program has one address in all kernels and variants, and the alignment that it asks for.
#include "program/program.h"

enum { OBJECTS = 8 };

static const char *objects = SOURCE(
    constant int table[] = {1, 2, 3}, twin[] = {1, 2, 3}, pointed_to[] = {4}, listed[] = {5};
    const global int fixed = 6; constant int *global pointer = pointed_to;
    constant int *constant list[] = {listed}; constant int *in_function(void) {
        static constant int kept[] = {7};
        return kept;
    } constant char *text(void) { return "words"; } void note(global ulong *out) {
        out[0] = (ulong)table, out[1] = (ulong)twin, out[2] = (ulong)pointed_to, out[3] = (ulong)list[0];
        out[4] = (ulong)&fixed, out[5] = (ulong)in_function(), out[6] = (ulong)text(), out[7] = (ulong)list;
    } kernel void first(global ulong *out) { note(out); } kernel void second(global ulong *out) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0 && pointer == pointed_to)
            note(out);
    });

static void addresses_in(cl_program program, const char *name, size_t local, cl_ulong *addresses) {
    cl_kernel kernel = CREATE(clCreateKernel, program, name);
    cl_mem out = make_buffer(OBJECTS * sizeof *addresses, NULL);
    SET_ARGS(kernel, out);
    run_1d(kernel, local, local);
    read_buffer(out, OBJECTS * sizeof *addresses, addresses);
}

TEST(kernels_and_variants_agree) {
    cl_program program = from_binary(binary_of(build_program(objects, "-cl-std=CL3.0")));
    CHECK(build(program, NULL));
    cl_ulong want[OBJECTS], got[OBJECTS];
    addresses_in(program, "first", 1, want);
    for (size_t local = 1; local <= 64; local *= 8) {
        addresses_in(program, "second", local, got);
        EXPECT_ARRAY(got, want, OBJECTS);
    }
    for (int i = 0; i < OBJECTS; i++)
        for (int j = 0; j < i; j++)
            EXPECTF(want[i] != want[j], "objects %d and %d share an address", i, j);
}

TEST(a_pointer_kept_in_a_buffer_stays_within_its_table) {
    const char *source = SOURCE(
        constant short squares[] = {0, 1, 4, 9, 16}; typedef struct { constant short *at; } Cursor;
        kernel void seek(global void *state) {
            Cursor c = {squares + 2};
            *(global Cursor *)state = c;
        } kernel void finish(global void *state) {
            long sum = 0;
            for (constant short *p = ((global Cursor *)state)->at; p != squares + 5 && sum < 99; p++)
                sum += *p;
            *(global long *)state = sum;
        });
    cl_program program = build_program(source, "");
    cl_mem state = make_buffer(sizeof(cl_long), NULL);
    for (int i = 0; i < 2; i++) {
        cl_kernel kernel = CREATE(clCreateKernel, program, i ? "finish" : "seek");
        SET_ARGS(kernel, state);
        run_1d(kernel, 1, 1);
    }
    EXPECT_BUFFER(state, ((cl_long[]){29}));
}

TEST(alignments_are_honoured_beyond_a_page) {
    const char *source = SOURCE(
        global char before = 1; global char zeroed ALIGNED, valued ALIGNED = 1;
        constant char fixed ALIGNED = 2; typedef struct ALIGNED { char c; } Padded; global Padded typed;
        kernel void first(global ulong * out) {
            static global char kept ALIGNED;
            constant char inner ALIGNED = 3;
            out[0] = (ulong)&zeroed, out[1] = (ulong)&valued, out[2] = (ulong)&fixed;
            out[3] = (ulong)&typed, out[4] = (ulong)&kept, out[5] = (ulong)&inner;
        });
    for (cl_ulong alignment = 256; alignment <= 1 << 20; alignment *= 64) {
        char options[100];
        sprintf(options, "-cl-std=CL3.0 -DALIGNED=__attribute__((aligned(%d)))", (int)alignment);
        cl_ulong got[OBJECTS];
        addresses_in(build_program(source, options), "first", 1, got);
        for (int i = 0; i < 6; i++)
            EXPECTF(got[i] != 0 && got[i] % alignment == 0, "object %d is at %#lx", i, got[i]);
    }
}

TEST(a_kernels_own_copy_of_a_table_may_be_aligned_too) {
    const char *source = SOURCE(constant int table[] __attribute__((aligned(65536))) = {3, 1, 4, 1, 5};
                                kernel void get(global int *out) { *out = table[get_global_size(0) + 1]; });
    EXPECT_EQ(result_of(build_program(source, "")), 4);
}
