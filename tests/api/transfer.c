// Reads, writes, copies and fills, of ranges and of rectangles.
#include "api/query.h"

#define ORIGIN SIZES(0, 0, 0)

static char host[256];

TEST(ranges) {
    cl_mem m = make_buffer(12, NULL);
    cl_event e[4];
    CHECK(clEnqueueFillBuffer(queue, m, "ab", 2, 2, 10, 0, NULL, &e[0]));
    CHECK(clEnqueueWriteBuffer(queue, m, CL_FALSE, 0, 3, "xyz", 0, NULL, &e[1]));
    CHECK(clEnqueueCopyBuffer(queue, m, m, 0, 8, 2, 0, NULL, &e[2]));
    CHECK(clEnqueueCopyBuffer(queue, m, m, 12, 12, 0, NO_EVENTS));
    CHECK(clEnqueueReadBuffer(queue, m, CL_TRUE, 1, 11, host, 0, NULL, &e[3]));
    EXPECT_STRING(host, "yzbababxyab");
    expect_command(e[0], CL_COMMAND_FILL_BUFFER);
    expect_command(e[1], CL_COMMAND_WRITE_BUFFER);
    expect_command(e[2], CL_COMMAND_COPY_BUFFER);
    expect_command(e[3], CL_COMMAND_READ_BUFFER);
}

TEST(bad_reads_and_writes) {
    cl_mem m = buffer_with(0, 8), hidden = buffer_with(CL_MEM_HOST_NO_ACCESS, 8);
    cl_mem foreign = CREATE(clCreateBuffer, other_context(), 0, 8, NULL);
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, m, CL_TRUE, 1, 8, host, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueWriteBuffer(queue, m, CL_TRUE, SIZE_MAX, 2, host, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, m, CL_TRUE, 0, 8, NULL, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, 8, host, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_CONTEXT, clEnqueueWriteBuffer(queue, foreign, CL_TRUE, 0, 8, host, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_OPERATION, clEnqueueReadBuffer(queue, hidden, CL_TRUE, 0, 8, host, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_OPERATION, clEnqueueWriteBuffer(queue, hidden, CL_TRUE, 0, 8, host, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_OPERATION, clEnqueueReadBufferRect(queue, hidden, CL_TRUE, ORIGIN, ORIGIN,
                                                               SIZES(1, 1, 1), 0, 0, 0, 0, host, NO_EVENTS));
}

TEST(bad_copies_and_fills) {
    cl_mem m = buffer_with(0, 512), child = sub_buffer(m, 0, 128, 128);
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueCopyBuffer(queue, m, child, 0, 1, 128, NO_EVENTS));
    EXPECT_ERROR(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, m, m, 0, 3, 4, NO_EVENTS));
    EXPECT_ERROR(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, m, child, 1, 0, 128, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, m, NULL, 4, 0, 4, NO_EVENTS));
    const size_t bad[][3] = {{0, 0, 4}, {3, 0, 3}, {256, 0, 256}, {4, 2, 4}, {4, 0, 6}, {4, 512, 4}};
    for (size_t i = 0; i < COUNT(bad); i++)
        EXPECT_ERROR(CL_INVALID_VALUE,
                     clEnqueueFillBuffer(queue, m, host, bad[i][0], bad[i][1], bad[i][2], NO_EVENTS));
}

TEST(rectangles) {
    cl_mem m = make_buffer(17, "................");
    CHECK(clEnqueueWriteBufferRect(queue, m, CL_FALSE, SIZES(0, 1, 0), SIZES(1, 0, 0), SIZES(2, 1, 2), 4, 8,
                                   3, 0, "-ab-cd", NO_EVENTS));
    CHECK(clEnqueueCopyBufferRect(queue, m, m, SIZES(0, 1, 0), SIZES(2, 0, 0), SIZES(2, 3, 1), 4, 0, 4, 0,
                                  NO_EVENTS));
    EXPECT_BUFFER(m, "..abab....cdcd..");
    char corners[5] = "";
    CHECK(clEnqueueReadBufferRect(queue, m, CL_TRUE, SIZES(1, 0, 0), ORIGIN, SIZES(1, 2, 2), 2, 10, 0, 0,
                                  corners, NO_EVENTS));
    EXPECT_STRING(corners, ".bdd");
}

static cl_int read_rect(cl_mem m, const size_t *origin, const size_t *region, size_t row, size_t slice) {
    return clEnqueueReadBufferRect(queue, m, CL_TRUE, origin, ORIGIN, region, row, slice, 0, 0, host,
                                   NO_EVENTS);
}

TEST(bad_rectangles) {
    cl_mem m = buffer_with(0, 64);
    CHECK(read_rect(m, ORIGIN, SIZES(4, 2, 1), 60, 0)); // The last row needs no padding.
    EXPECT_ERROR(CL_INVALID_VALUE, read_rect(m, ORIGIN, SIZES(4, 2, 1), 61, 0));
    EXPECT_ERROR(CL_INVALID_VALUE, read_rect(m, NULL, SIZES(1, 1, 1), 0, 0));
    EXPECT_ERROR(CL_INVALID_VALUE, read_rect(m, ORIGIN, NULL, 0, 0));
    EXPECT_ERROR(CL_INVALID_VALUE, read_rect(m, ORIGIN, SIZES(1, 0, 1), 0, 0));
    EXPECT_ERROR(CL_INVALID_VALUE, read_rect(m, ORIGIN, SIZES(4, 2, 1), 3, 0));
    EXPECT_ERROR(CL_INVALID_VALUE, read_rect(m, ORIGIN, SIZES(4, 2, 1), 4, 4));
    EXPECT_ERROR(CL_INVALID_VALUE, read_rect(m, ORIGIN, SIZES(4, 2, 1), 4, 9));
    EXPECT_ERROR(CL_INVALID_VALUE, read_rect(m, SIZES(0, 1ul << 62, 0), SIZES(4, 1, 1), 0, 0));
    EXPECT_ERROR(CL_INVALID_VALUE, read_rect(m, ORIGIN, SIZES(1ul << 32, 1ul << 32, 1), 0, 0));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueCopyBufferRect(queue, m, m, ORIGIN, SIZES(32, 0, 0),
                                                           SIZES(1, 2, 1), 2, 0, 4, 0, NO_EVENTS));
}

// Marks the bytes of a rectangle, and returns whether any was marked before.
static bool mark(bool *bytes, size_t start, const size_t *region, size_t row, size_t slice) {
    bool again = false;
    for (size_t i = 0; i < region[0] * region[1] * region[2]; i++) {
        size_t line = i / region[0];
        bool *byte = &bytes[start + i % region[0] + line % region[1] * row + line / region[1] * slice];
        again |= *byte;
        *byte = true;
    }
    return again;
}

TEST(rectangles_overlap_exactly_when_they_share_a_byte) {
    cl_mem parent = make_buffer(512, NULL), child = sub_buffer(parent, 0, 128, 384);
    srand(1);
    for (int i = 0; i < 2000; i++) {
        size_t region[] = {1 + rand() % 3, 1 + rand() % 3, 1 + rand() % 3}, start[2], row[2], slice[2];
        bool bytes[512] = {0}, shared = false;
        for (int side = 0; side < 2; side++) {
            start[side] = rand() % 24;
            row[side] = region[0] + rand() % 5;
            slice[side] = row[side] * (region[1] + rand() % 3);
            shared = mark(bytes, start[side], region, row[side], slice[side]);
        }
        EXPECT_ERROR(shared ? CL_MEM_COPY_OVERLAP : CL_SUCCESS,
                     clEnqueueCopyBufferRect(queue, parent, child, SIZES(128 + start[0], 0, 0),
                                             SIZES(start[1], 0, 0), region, row[0], slice[0], row[1],
                                             slice[1], NO_EVENTS));
    }
    CHECK(clFinish(queue));
}
