// Pipes.
#include "runtime/runtime.h"

SETTING(TREFOIL_THREADS, "3")

enum { ITEMS = 5000, GROUP = 50 };

static const char source[] = SOURCE(
    typedef struct {
        char tag;
        long4 value;
    } packet;
    packet packet_of(long n) { return (packet){n, n}; } void count(global int *seen, packet p) {
        atomic_add(&seen[p.value.w], p.tag == (char)p.value.x);
    }

    kernel void write_plain(write_only pipe packet out, global int *refused) {
        packet p = packet_of(get_global_id(0));
        if (get_global_id(0) % 7 != 3)
            refused[get_global_id(0)] = write_pipe(out, &p) < 0;
    } kernel void read_plain(read_only pipe packet in, global int *seen) {
        packet p;
        if (read_pipe(in, &p) == 0)
            count(seen, p);
    } kernel void write_reserved(write_only pipe packet out, global int *refused) {
        packet p = packet_of(get_global_id(0));
        reserve_id_t id = SCOPED(reserve_write_pipe)(out, SIZE);
        if (!(refused[get_global_id(0)] = !is_valid_reserve_id(id))) {
            write_pipe(out, id, RANK, &p);
            SCOPED(commit_write_pipe)(out, id);
        }
    }
    // Each reservation must be read as it was written.
    kernel void read_reserved(read_only pipe packet in, global int *seen) {
        packet p, first;
        reserve_id_t id = SCOPED(reserve_read_pipe)(in, SIZE);
        if (is_valid_reserve_id(id) && !is_valid_reserve_id(CLK_NULL_RESERVE_ID)) {
            if (!read_pipe(in, id, RANK, &p) && !read_pipe(in, id, 0, &first) &&
                p.value.x == first.value.x + RANK)
                count(seen, p);
            SCOPED(commit_read_pipe)(in, id);
        }
    } kernel void ask(read_only pipe packet in, global int *out) {
        out[0] = get_pipe_num_packets(in), out[1] = get_pipe_max_packets(in);
    } kernel void produce(write_only pipe packet out, global int *unused) {
        for (long i = 0; i < 5000;) {
            packet p = packet_of(i);
            i += write_pipe(out, &p) == 0;
        }
    } kernel void consume(read_only pipe packet in, global int *seen) {
        for (long i = 0; i < 5000;) {
            packet p;
            if (read_pipe(in, &p) == 0)
                seen[i] = p.value.y == i, i++;
        }
    });

enum { PACKET_SIZE = 64 };

static const char *const scopes[] = {
    "-cl-std=CL2.0 -DSCOPED(f)=f -DSIZE=1 -DRANK=0",
    "-cl-std=CL3.0 -DSCOPED(f)=work_group_##f -DSIZE=get_local_size(0) -DRANK=get_local_id(0)",
    "-cl-std=CL3.0 -DSCOPED(f)=sub_group_##f -DSIZE=get_sub_group_size() -DRANK=get_sub_group_local_id()",
};

static cl_mem start(cl_command_queue q, cl_program program, const char *name, cl_mem pipe, size_t items,
                    size_t group) {
    cl_kernel k = CREATE(clCreateKernel, program, name);
    cl_mem buffer = make_buffer(ITEMS * sizeof(int), NULL);
    SET_ARGS(k, pipe, buffer);
    enqueue_1d(q, k, items, group);
    return buffer;
}

// Returns how many elements are 1. The rest must be 0.
static int ones_in(cl_mem buffer) {
    int got[ITEMS], ones = 0;
    read_buffer(buffer, sizeof got, got);
    for (int i = 0; i < ITEMS && EXPECT(got[i] == 0 || got[i] == 1); i++)
        ones += got[i];
    return ones;
}

TEST(creation_and_queries) {
    EXPECT_CREATE_ERROR(CL_INVALID_PIPE_SIZE, clCreatePipe, context, 0, 0, 1, NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_PIPE_SIZE, clCreatePipe, context, 0, 4, 0, NULL);
    EXPECT_CREATE_ERROR(CL_INVALID_VALUE, clCreatePipe, context, CL_MEM_READ_ONLY, 4, 1, NULL);
    EXPECT_CREATE_ERROR(CL_MEM_OBJECT_ALLOCATION_FAILURE, clCreatePipe, context, 0, 1 << 16, CL_UINT_MAX,
                        NULL);
    cl_mem pipe = CREATE(clCreatePipe, context, 0, 12, 100, NULL), buffer = make_buffer(4, NULL);
    cl_uint size, packets;
    CHECK(clGetPipeInfo(pipe, CL_PIPE_PACKET_SIZE, sizeof size, &size, NULL));
    CHECK(clGetPipeInfo(pipe, CL_PIPE_MAX_PACKETS, sizeof packets, &packets, NULL));
    EXPECT(size == 12 && packets == 100);
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, sizeof size, &size, NULL));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT,
                 clEnqueueReadBuffer(queue, pipe, CL_TRUE, 0, 4, &size, 0, NULL, NULL));
    cl_kernel k = CREATE(clCreateKernel, build_program(source, scopes[0]), "ask");
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clSetKernelArg(k, 0, sizeof buffer, &buffer));
    EXPECT_ERROR(CL_INVALID_MEM_OBJECT, clSetKernelArg(k, 1, sizeof pipe, &pipe));
}

TEST(a_pipe_holds_exactly_its_packets_as_it_wraps_around) {
    enum { ROOM = 1234, WRITERS = 2100 };
    cl_program program = build_program(source, scopes[0]);
    cl_mem pipe = CREATE(clCreatePipe, context, 0, PACKET_SIZE, ROOM, NULL);
    for (int round = 0; round < 3; round++) {
        EXPECT_EQ(ones_in(start(queue, program, "write_plain", pipe, WRITERS, 0)), WRITERS / 7 * 6 - ROOM);
        EXPECT_BUFFER(start(queue, program, "ask", pipe, 1, 1), ((int[]){ROOM, ROOM}));
        EXPECT_EQ(ones_in(start(queue, program, "read_plain", pipe, ITEMS, GROUP)), ROOM);
        EXPECT_BUFFER(start(queue, program, "ask", pipe, 1, 1), ((int[]){0, ROOM}));
    }
}

TEST(reservations_of_each_scope) {
    for (size_t i = 0; i < COUNT(scopes); i++) {
        cl_program program = build_program(source, scopes[i]);
        cl_mem pipe = CREATE(clCreatePipe, context, 0, PACKET_SIZE, ITEMS, NULL);
        // Sub-groups of one size, so that readers' reservations match the writers'.
        size_t group = i == 2 ? 4 : GROUP;
        EXPECT_EQ(ones_in(start(queue, program, "write_reserved", pipe, ITEMS, group)), 0);
        EXPECT_EQ(ones_in(start(queue, program, "write_reserved", pipe, ITEMS, group)), ITEMS);
        EXPECT_EQ(ones_in(start(queue, program, "read_reserved", pipe, ITEMS, group)), ITEMS);
        EXPECT_EQ(ones_in(start(queue, program, "read_reserved", pipe, ITEMS, group)), 0);
    }
}

TEST(a_producer_and_a_consumer_run_at_once) {
    cl_program program = build_program(source, scopes[0]);
    cl_command_queue both = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem pipe = CREATE(clCreatePipe, context, 0, PACKET_SIZE, 500, NULL);
    cl_mem seen = start(both, program, "consume", pipe, 1, 1);
    start(both, program, "produce", pipe, 1, 1);
    CHECK(clFinish(both));
    EXPECT_EQ(ones_in(seen), ITEMS);
}
