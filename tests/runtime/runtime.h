// Shorthand for the tests of events, queues and workers.
#pragma once

#include "support/test.h"

#include <sched.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

// Waits for a condition that must come true without further calls. The limit only keeps a failure short.
#define EVENTUALLY(condition)                                                                                \
    ({                                                                                                       \
        for (time_t limit_ = time(NULL) + 30; !(condition) && time(NULL) < limit_;)                          \
            usleep(200);                                                                                     \
        EXPECT(condition);                                                                                   \
    })

static inline cl_command_queue queue_with(cl_command_queue_properties properties) {
    return CREATE(clCreateCommandQueue, context, device, properties);
}

static inline cl_int status_of(cl_event event) {
    cl_int status;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static inline cl_uint compute_units(cl_device_id id) {
    cl_uint units;
    CHECK(clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    return units;
}

// Enqueues a function, which gets the address of a copy of the pointer argument, after at most one event.
static inline cl_event enqueue_call(cl_command_queue q, void (*function)(void *), void *argument,
                                    cl_event after) {
    cl_event event;
    CHECK(clEnqueueNativeKernel(q, function, &argument, sizeof argument, 0, NULL, NULL, after != NULL,
                                after ? &after : NULL, &event));
    return event;
}

// A function for enqueue_call that adds one to an atomic_int.
static inline void count_call(void *argument) { ++**(atomic_int **)argument; }

// A function for enqueue_call that stores its thread's affinity in a cpu_set_t.
static inline void note_cpus(void *argument) {
    sched_getaffinity(0, sizeof(cpu_set_t), *(cpu_set_t **)argument);
}

static inline cl_event enqueue_1d(cl_command_queue q, cl_kernel kernel, size_t global, size_t local) {
    cl_event event;
    CHECK(clEnqueueNDRangeKernel(q, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, &event));
    return event;
}

static inline size_t resident_bytes(void) {
    size_t pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(fscanf(file, "%*u %zu", &pages) == 1);
    fclose(file);
    return pages * sysconf(_SC_PAGESIZE);
}
