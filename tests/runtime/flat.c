// Resident memory does not grow when everything that is created is also released.
#include "api/query.h"
#include "runtime.h"

// Go's collector lets the heap vary by a few megabytes. A leak of one word in each of a million rounds, or of
// one small object in each of 100,000, exceeds that.
enum { SWING = 6 << 20 };

static cl_program program;
static cl_kernel kernel;
static cl_mem buffer;

static void expect_flat(void (*round)(int), int rounds) {
    if (!program) {
        program = build_program(SOURCE(kernel void f(global int *a, int n) { a[0] = n; }), "");
        kernel = CREATE(clCreateKernel, program, "f");
        buffer = make_buffer(1024, NULL);
    }
    for (int i = 0; i < rounds / 3; i++)
        round(i);
    size_t before = resident_bytes();
    for (int i = 0; i < rounds; i++)
        round(i);
    CHECK(clFinish(queue));
    size_t after = resident_bytes();
    EXPECTF(after < before + SWING, "resident memory grew from %zu to %zu bytes", before, after);
}

static void enqueue(int i) {
    SET_ARGS(kernel, buffer, i);
    CHECK(clReleaseEvent(enqueue_1d(queue, kernel, 1, 1)));
    if (i % 1000 == 0)
        CHECK(clFinish(queue));
}

TEST(a_million_enqueues) { expect_flat(enqueue, 1000000); }

static void create_and_release(int i) {
    cl_context c = CREATE(clCreateContext, NULL, 1, &device, NULL, NULL);
    cl_command_queue q = CREATE(clCreateCommandQueue, c, device, 0);
    cl_mem whole = CREATE(clCreateBuffer, c, 0, i % 64 ? 256 : 1 << 20, NULL);
    cl_mem part =
        CREATE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 4});
    cl_event gate = CREATE(clCreateUserEvent, c);
    CHECK(clEnqueueFillBuffer(q, part, &i, sizeof i, 0, sizeof i, 1, &gate, NULL));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE) | clFinish(q));
    clSVMFree(c, clSVMAlloc(c, 0, 256, 0));
    CHECK(clReleaseKernel(CREATE(clCreateKernel, program, "f")));
    CHECK(clReleaseSampler(CREATE(clCreateSampler, c, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST)));
    CHECK(clReleaseContext(c) | clReleaseCommandQueue(q) | clReleaseMemObject(whole) |
          clReleaseMemObject(part) | clReleaseEvent(gate));
}

TEST(each_light_object) { expect_flat(create_and_release, 100000); }

static void create_and_release_others(int i) {
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    CHECK(clReleaseMemObject(CREATE(clCreateImage2D, context, 0, &format, 4, 4, 0, NULL)));
    CHECK(clReleaseMemObject(CREATE(clCreatePipe, context, 0, 4, 16, NULL)));
    CHECK(clReleaseProgram(CREATE(clCreateProgramWithSource, context, 1, &(const char *){"int n;"}, NULL)));
    cl_command_buffer_khr b = CREATE(EXTENSION(clCreateCommandBufferKHR), 1, &queue, NULL);
    CHECK(EXTENSION(clCommandFillBufferKHR)(b, NULL, NULL, buffer, &i, 4, 0, 4, 0, NULL, NULL, NULL));
    CHECK(EXTENSION(clReleaseCommandBufferKHR)(b));
}

TEST(images_pipes_programs_and_command_buffers) { expect_flat(create_and_release_others, 100000); }
