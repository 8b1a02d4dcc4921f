// A correct program, on which a sanitizer must report nothing. Its data goes through workers, callbacks and
// threads.
#include "support/test.h"

#include <pthread.h>
#include <semaphore.h>

enum { ITEMS = 1 << 20, ROUNDS = 8 };

static const char source[] = SOURCE(kernel void twice(global int *a) { a[get_global_id(0)] *= 2; });

struct round {
    int *data;
    sem_t checked;
};

static void number(void *argument) {
    int *data = *(int **)argument;
    for (int i = 0; i < ITEMS; i++)
        data[i] += i;
}

static void check_data(cl_event event, cl_int status, void *argument) {
    struct round *round = argument;
    EXPECT_EQ(round->data[ITEMS - 1], 2 * (ITEMS - 1));
    round->data[0] = 7;
    sem_post(&round->checked);
}

static void run_round(cl_command_queue q, cl_kernel kernel) {
    struct round round = {calloc(ITEMS, sizeof(int))};
    sem_init(&round.checked, 0, 0);
    cl_mem buffer = CREATE(clCreateBuffer, context, 0, ITEMS * sizeof(int), NULL);
    cl_event gate = CREATE(clCreateUserEvent, context), read;
    CHECK(clEnqueueNativeKernel(q, number, &round.data, sizeof round.data, 0, NULL, NULL, 1, &gate, NULL));
    CHECK(clEnqueueWriteBuffer(q, buffer, CL_FALSE, 0, ITEMS * sizeof(int), round.data, 0, NULL, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clEnqueueNDRangeKernel(q, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(q, buffer, CL_FALSE, 0, ITEMS * sizeof(int), round.data, 0, NULL, &read));
    CHECK(clSetEventCallback(read, CL_COMPLETE, check_data, &round));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    sem_wait(&round.checked);
    EXPECT_EQ(round.data[0], 7);
    CHECK(clFinish(q) | clReleaseEvent(read) | clReleaseEvent(gate) | clReleaseMemObject(buffer));
    free(round.data);
}

static void *run_rounds(void *program) {
    cl_command_queue q = CREATE(clCreateCommandQueueWithProperties, context, device, NULL);
    cl_kernel kernel = CREATE(clCreateKernel, program, "twice");
    for (int i = 0; i < ROUNDS; i++)
        run_round(q, kernel);
    CHECK(clReleaseKernel(kernel) | clReleaseCommandQueue(q));
    return NULL;
}

static void expect_fault_to_fail(void) {
    cl_program program = build_program("kernel void stray(long at) { *(global int *)at = 1; }", "");
    cl_kernel kernel = CREATE(clCreateKernel, program, "stray");
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_long), &(cl_long){16}));
    CHECK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    EXPECT_ERROR(CL_OUT_OF_RESOURCES, clFinish(queue));
    CHECK(clReleaseKernel(kernel) | clReleaseProgram(program));
}

int main(void) {
    set_up();
    cl_program program = build_program(source, "");
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, run_rounds, program);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    expect_fault_to_fail();
    CHECK(clReleaseProgram(program) | clReleaseCommandQueue(queue) | clReleaseContext(context));
    return test_status();
}
