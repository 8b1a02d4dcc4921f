// Shared virtual memory.
#include "api/query.h"

TEST(allocation) {
    void *p = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 100, 4096);
    EXPECT(p && (uintptr_t)p % 4096 == 0);
    cl_mem m = CREATE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 100, p);
    EXPECT_EQ(QUERY(cl_bool, clGetMemObjectInfo, m, CL_MEM_USES_SVM_POINTER), CL_TRUE);
    EXPECT_CREATE_ERROR(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 101, p);
    CHECK(clReleaseMemObject(m));
    clSVMFree(context, p);
    clSVMFree(context, NULL);
    EXPECT_EQ(clSVMAlloc(context, 0, 0, 0), NULL);
    EXPECT_EQ(clSVMAlloc(context, 0, SIZE_MAX, 0), NULL);
    EXPECT_EQ(clSVMAlloc(context, 0, 8, 3), NULL);
    EXPECT_EQ(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 8, 0), NULL);
    EXPECT_EQ(clSVMAlloc(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, 0), NULL);
    EXPECT_EQ(clSVMAlloc(context, CL_MEM_USE_HOST_PTR, 8, 0), NULL);
}

TEST(each_of_many_allocations_keeps_its_size) {
    enum { MANY = 50000 };
    static char *blocks[MANY];
    for (size_t i = 0; i < MANY; i++)
        blocks[i] = clSVMAlloc(context, 0, 1 + i % 100, 0);
    for (size_t i = 0; i < MANY; i++) {
        char *last = blocks[i] + i % 100;
        EXPECT_CREATE_ERROR(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 2, last);
        clSVMFree(context, blocks[i]);
    }
}

TEST(commands) {
    char *p = clSVMAlloc(context, 0, 8, 0);
    cl_event e[6];
    CHECK(clEnqueueSVMMemFill(queue, p, "ab", 2, 8, 0, NULL, &e[0]));
    CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, p + 5, "cd", 3, 0, NULL, &e[1]));
    CHECK(clEnqueueSVMMigrateMem(queue, 1, (const void **)&p, SIZES(8), 0, 0, NULL, &e[2]));
    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, p, 8, 0, NULL, &e[3]));
    EXPECT_STRING(p, "ababacd");
    CHECK(clEnqueueSVMUnmap(queue, p, 0, NULL, &e[4]));
    CHECK(clEnqueueSVMFree(queue, 1, (void **)&p, NULL, NULL, 0, NULL, &e[5]));
    const cl_command_type types[] = {CL_COMMAND_SVM_MEMFILL,     CL_COMMAND_SVM_MEMCPY,
                                     CL_COMMAND_SVM_MIGRATE_MEM, CL_COMMAND_SVM_MAP,
                                     CL_COMMAND_SVM_UNMAP,       CL_COMMAND_SVM_FREE};
    for (size_t i = 0; i < COUNT(types); i++)
        expect_command(e[i], types[i]);
    EXPECT_ERROR(CL_INVALID_VALUE,
                 clEnqueueSVMMigrateMem(queue, 1, (const void **)&p, SIZES(8), 0, NO_EVENTS));
}

TEST(bad_commands) {
    char *p = clSVMAlloc(context, 0, 8, 0), host[16];
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueSVMMemcpy(queue, CL_TRUE, NULL, p, 4, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueSVMMemcpy(queue, CL_TRUE, host, p, 9, NO_EVENTS));
    EXPECT_ERROR(CL_MEM_COPY_OVERLAP, clEnqueueSVMMemcpy(queue, CL_TRUE, p + 3, p, 4, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueSVMMemFill(queue, p + 1, "ab", 2, 2, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, p, 0, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueSVMMap(queue, CL_TRUE, 8, p, 8, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueSVMUnmap(queue, NULL, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueSVMFree(queue, 1, NULL, NULL, NULL, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueSVMMigrateMem(queue, 0, NULL, NULL, 0, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE,
                 clEnqueueSVMMigrateMem(queue, 1, (const void **)&p, SIZES(9), 0, NO_EVENTS));
    EXPECT_ERROR(CL_INVALID_VALUE, clEnqueueSVMMigrateMem(queue, 1, (const void **)&p, NULL, 4, NO_EVENTS));
}

static void keep_second(cl_command_queue q, cl_uint count, void **pointers, void *place) {
    EXPECT(q == queue && count == 2);
    *(void **)place = pointers[1];
}

TEST(a_free_callback_gets_a_copy_of_the_list) {
    void *pointers[] = {NULL, (void *)8}, *second = NULL;
    cl_event gate = CREATE(clCreateUserEvent, context);
    CHECK(clEnqueueSVMFree(queue, 2, pointers, keep_second, &second, 1, &gate, NULL));
    pointers[1] = NULL;
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
    EXPECT_EQ(second, 8);
}

TEST(kernels_follow_pointers_into_any_memory) {
    cl_kernel k =
        build_kernel(SOURCE(kernel void f(global ulong * link, int n) { *(global int *)*link = n; }), "");
    int on_stack = 0, **links = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 16, 0);
    links[1] = &on_stack;
    CHECK(clSetKernelArgSVMPointer(k, 0, links + 1));
    CHECK(clSetKernelArg(k, 1, sizeof(int), &(int){42}));
    CHECK(clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof links, &links));
    CHECK(clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof(cl_bool),
                              &(cl_bool){CL_TRUE}));
    run_1d(k, 1, 0);
    EXPECT_EQ(on_stack, 42);
    EXPECT_ERROR(CL_INVALID_ARG_VALUE, clSetKernelArgSVMPointer(k, 1, links));
    EXPECT_ERROR(CL_INVALID_ARG_INDEX, clSetKernelArgSVMPointer(k, 2, links));
    EXPECT_ERROR(CL_INVALID_VALUE, clSetKernelExecInfo(k, 0, sizeof links, &links));
    EXPECT_ERROR(CL_INVALID_VALUE, clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, 7, &links));
    EXPECT_ERROR(CL_INVALID_VALUE, clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, 8, NULL));
}
