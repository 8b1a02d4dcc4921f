// TREFOIL_TRACE records builds, commands, dependencies and workers.
#include "runtime.h"

SETTING(TREFOIL_THREADS, "2")

int main(void) {
    static char name[4096], text[1 << 22];
    snprintf(name, sizeof name, "%s/timeline.json", scratch_folder());
    setenv("TREFOIL_TRACE", name, 1);
    set_up();
    cl_kernel k = build_kernel(SOURCE(kernel void iterate(global uint * n) {
                                   uint x = get_global_id(0);
                                   for (int i = 0; i < 10000; i++)
                                       x = x * x + i;
                                   n[get_global_id(0)] = x;
                               }),
                               "-DWORD=\"quoted\"");
    cl_uint want[4096]; // more than the widest tile, which one thread would run alone
    const size_t items = COUNT(want);
    cl_mem buffer = make_buffer(items * sizeof(cl_uint), NULL);
    cl_event gate = CREATE(clCreateUserEvent, context), launch;
    SET_ARGS(k, buffer);
    CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &items, &(size_t){1}, 1, &gate, &launch));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    for (size_t item = 0; item < items; item++) {
        want[item] = item;
        for (int i = 0; i < 10000; i++)
            want[item] = want[item] * want[item] + i;
    }
    EXPECT_BUFFER(buffer, want);
    EXPECT_ERROR(CL_PROFILING_INFO_NOT_AVAILABLE,
                 clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_END, sizeof(cl_ulong), text, NULL));

    // On a busy machine, one thread may finish a launch before another takes part.
    for (int tries = 0; tries < 1000 && !strstr(text, "\"cat\":\"worker\""); tries++) {
        CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &items, &(size_t){1}, 0, NULL, NULL));
        CHECK(clFinish(queue));
        FILE *file = fopen(name, "r");
        EXPECT(fread(text, 1, sizeof text - 1, file) > 0);
        fclose(file);
    }
    const char *parts[] = {
        "\"cat\":\"build\",\"name\":\"build program\"",
        "-DWORD=\\\"quoted\\\"",
        "\"name\":\"code for iterate\"",
        "\"cat\":\"command\",\"name\":\"iterate\"",
        "\"cat\":\"worker\",\"name\":\"iterate\"",
        "\"name\":\"CL_COMMAND_READ_BUFFER\"",
        "\"waits for\":[1]",
        "\"ph\":\"f\"",
        "trefoil-worker",
    };
    for (size_t i = 0; i < COUNT(parts); i++)
        EXPECT_CONTAINS(text, parts[i]);
    return test_status();
}
