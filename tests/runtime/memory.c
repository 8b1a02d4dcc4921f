// Global memory starts as zeros, and lies apart from the host's and from Trefoil's own.
#include "runtime.h"

static const size_t sizes[] = {4, 4096, 60000, 70000, 1 << 20, 5 << 20};

static void expect_zeros(const unsigned char *bytes, size_t size) {
    size_t i = 0;
    while (i < size && bytes[i] == 0)
        i++;
    EXPECTF(i == size, "byte %zu of %zu is %d", i, size, bytes[i]);
}

static void leave_old_bytes(size_t size) {
    cl_mem old = make_buffer(size, NULL);
    CHECK(clEnqueueFillBuffer(queue, old, "x", 1, 0, size, 0, NULL, NULL) | clFinish(queue));
    CHECK(clReleaseMemObject(old));
}

TEST(new_memory_holds_no_old_bytes) {
    for (size_t i = 0; i < COUNT(sizes); i++) {
        unsigned char *content = malloc(sizes[i]);
        leave_old_bytes(sizes[i]);
        cl_mem buffer = make_buffer(sizes[i], NULL);
        read_buffer(buffer, sizes[i], content);
        expect_zeros(content, sizes[i]);
        free(content);
        leave_old_bytes(sizes[i]);
        expect_zeros(clSVMAlloc(context, 0, sizes[i], 0), sizes[i]);
    }
}

TEST(blocks_of_many_sizes_do_not_overlap) {
    enum { BLOCKS = 3000 };
    static struct {
        unsigned char *start;
        size_t size;
    } blocks[BLOCKS];
    srand48(1);
    for (int step = 0; step < 10 * BLOCKS; step++) {
        int i = lrand48() % BLOCKS;
        if (blocks[i].start) {
            EXPECT(blocks[i].start[0] == (unsigned char)i &&
                   blocks[i].start[blocks[i].size - 1] == (unsigned char)i);
            clSVMFree(context, blocks[i].start);
        }
        blocks[i].size = 1 + lrand48() % (4 << lrand48() % 16);
        blocks[i].start = clSVMAlloc(context, 0, blocks[i].size, 0);
        EXPECT_EQ((uintptr_t)blocks[i].start % 128, 0);
        memset(blocks[i].start, i, blocks[i].size);
    }
    for (int i = 0; i < BLOCKS; i++)
        clSVMFree(context, blocks[i].start);
}

static cl_kernel store_kernel(void) {
    static cl_kernel k;
    return k = k
                   ?: build_kernel(
                          "kernel void f(global int *a, long from) { a[from + get_global_id(0)] = -1; }", "");
}

TEST(stores_just_outside_a_buffer_change_no_other) {
    for (size_t i = 0; i < COUNT(sizes); i++) {
        cl_mem buffers[3];
        for (int j = 0; j < 3; j++)
            buffers[j] = make_buffer(sizes[i], NULL);
        SET_ARGS(store_kernel(), buffers[1], (cl_long)-4);
        run_1d(store_kernel(), sizes[i] / 4 + 8, 0);
        unsigned char *content = malloc(sizes[i]);
        for (int j = 0; j < 3; j += 2) {
            read_buffer(buffers[j], sizes[i], content);
            expect_zeros(content, sizes[i]);
        }
        free(content);
        CHECK(clReleaseMemObject(buffers[0]) | clReleaseMemObject(buffers[1]) |
              clReleaseMemObject(buffers[2]));
    }
}

// Each worker starts at another place, some of them gigabytes away.
TEST(a_range_that_runs_far_off_a_buffer_spares_the_host) {
    enum { LARGE = 1 << 20 };
    for (size_t i = 0; i < COUNT(sizes); i++) {
        unsigned char *small = calloc(100, 1), *large = calloc(LARGE, 1);
        cl_mem buffer = make_buffer(sizes[i], NULL);
        for (cl_long from = 0; from >= -(1l << 30); from -= 1l << 30) {
            struct capture errors = start_capture(STDERR_FILENO);
            SET_ARGS(store_kernel(), buffer, from);
            enqueue_1d(queue, store_kernel(), 1 << 30, 0);
            cl_int error = clFinish(queue);
            EXPECT_CONTAINS(end_capture(errors), "touched memory that it may not");
            EXPECT_ERROR(CL_OUT_OF_RESOURCES, error);
        }
        expect_zeros(small, 100);
        expect_zeros(large, LARGE);
        CHECK(clReleaseMemObject(buffer));
    }
}

TEST(a_range_that_runs_off_a_variable_of_the_program_spares_the_host) {
    cl_kernel k = build_kernel("global int table[1024];"
                               "kernel void f(long from) { table[from + get_global_id(0)] = -1; }",
                               "-cl-std=CL3.0");
    struct capture errors = start_capture(STDERR_FILENO);
    SET_ARGS(k, (cl_long)0);
    enqueue_1d(queue, k, 1 << 26, 0);
    cl_int error = clFinish(queue);
    EXPECT_CONTAINS(end_capture(errors), "touched memory that it may not");
    EXPECT_ERROR(CL_OUT_OF_RESOURCES, error);
    EXPECT(build_kernel("kernel void f(void) {}", "") != NULL);
}
