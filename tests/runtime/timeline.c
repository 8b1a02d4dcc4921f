// TREFOIL_TRACE records builds, commands, dependencies and workers.
#include "runtime.h"

SETTING(TREFOIL_THREADS, "2")

int main(void) {
    static char name[4096], text[1 << 16];
    snprintf(name, sizeof name, "%s/timeline.json", scratch_folder());
    setenv("TREFOIL_TRACE", name, 1);
    set_up();
    // Neither work-group ends before the other has begun, so a second thread takes part.
    cl_kernel k = build_kernel(SOURCE(kernel void rendezvous(volatile global uint * n) {
                                   for (atomic_inc(n); atomic_or(n, 0) < get_num_groups(0);)
                                       ;
                               }),
                               "-DWORD=\"quoted\"");
    cl_mem buffer = make_buffer(sizeof(cl_uint), NULL);
    cl_event gate = CREATE(clCreateUserEvent, context), launch;
    SET_ARGS(k, buffer);
    CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &(size_t){2}, &(size_t){1}, 1, &gate, &launch));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_BUFFER(buffer, ((cl_uint[]){2}));
    EXPECT_ERROR(CL_PROFILING_INFO_NOT_AVAILABLE,
                 clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_END, sizeof(cl_ulong), text, NULL));

    EXPECT(fread(text, 1, sizeof text - 1, fopen(name, "r")) > 0);
    const char *parts[] = {
        "\"cat\":\"build\",\"name\":\"build program\"",
        "-DWORD=\\\"quoted\\\"",
        "\"name\":\"code for rendezvous\"",
        "\"cat\":\"command\",\"name\":\"rendezvous\"",
        "\"cat\":\"worker\",\"name\":\"rendezvous\"",
        "\"name\":\"CL_COMMAND_READ_BUFFER\"",
        "\"waits for\":[1]",
        "\"ph\":\"f\"",
        "trefoil-worker",
    };
    for (size_t i = 0; i < COUNT(parts); i++)
        EXPECT_CONTAINS(text, parts[i]);
    return test_status();
}
