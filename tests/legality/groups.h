// Runs the body of a kernel in work-groups of two sizes, and checks the v that each work-item ends with.
//
// In a body and in the result expected of it, id is the global id, l the local id, n the local size and g the
// group's id. The body also has the arguments zero and three, the global words far, which alias is another
// argument for, and the local words near. All words start at zero.
#pragma once

#include <sys/wait.h>

#include "support/test.h"

enum { GROUPS = 5, LARGEST_GROUP = 64, WORDS = GROUPS * LARGEST_GROUP };

static const int group_sizes[] = {3, 37};

static const char body_frame[] =
    "#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "#define FENCE mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "#define PASS do { near[l] = v; SYNC; v = near[(l + 1) %% n]; SYNC; } while (0)\n"
    "#define LOCK(p) do { while (atomic_cmpxchg(p, 0, 1)); FENCE; } while (0)\n"
    "#define UNLOCK(p) do { FENCE; atomic_xchg(p, 0); } while (0)\n"
    "#define AWAIT(p) while (!atomic_or(p, 0))\n"
    "#define LANE ((int)get_sub_group_local_id())\n"
    "#define LANES ((int)get_sub_group_size())\n"
    "#define ACTIVE ((int)popcount(sub_group_ballot(1).x))\n"
    "kernel void f(global int *out, global int *far, const global int *alias, int zero, int three) {\n"
    "    local int near[64];\n"
    "    int id = get_global_id(0), l = get_local_id(0), n = get_local_size(0), g = get_group_id(0), v = 0;\n"
    "    near[l] = 0;\n"
    "    SYNC;\n"
    "    %s\n"
    "    out[id] = v;\n"
    "}\n";

static inline cl_kernel kernel_of(const char *body) {
    char source[4096];
    snprintf(source, sizeof source, body_frame, body);
    return build_kernel(source, "-cl-std=CL3.0");
}

// The results last until the next call. Buffers overlap only for a body that needs it.
static inline const int *results_of(cl_kernel kernel, const char *body, int n) {
    static int results[WORDS];
    cl_mem out = make_buffer(sizeof results, NULL), far = make_buffer(sizeof results, NULL);
    SET_ARGS(kernel, out, far, strstr(body, "alias") ? far : NULL, 0, 3);
    run_1d(kernel, GROUPS * n, n);
    read_buffer(out, sizeof results, results);
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseMemObject(far));
    return results;
}

#define FOR_EACH_RESULT(body, ...)                                                                           \
    ({                                                                                                       \
        cl_kernel kernel = kernel_of(body);                                                                  \
        for (size_t size = 0; size < COUNT(group_sizes); size++) {                                           \
            const int n = group_sizes[size], *got = results_of(kernel, body, n);                             \
            for (int id = 0; id < GROUPS * n; id++) {                                                        \
                __attribute__((unused)) int l = id % n, g = id / n;                                          \
                if (!EXPECTF((__VA_ARGS__), "work-item %d in groups of %d has %d after %s", id, n, got[id],  \
                             body))                                                                          \
                    break;                                                                                   \
            }                                                                                                \
        }                                                                                                    \
        CHECK(clReleaseKernel(kernel));                                                                      \
    })

#define EXPECT_RESULTS(want, body) FOR_EACH_RESULT(body, got[id] == (want))

static inline bool is_ticket(int ticket, const int *all, int count) {
    int holders = 0;
    for (int i = 0; i < count; i++)
        holders += all[i] == ticket;
    return holders == 1 && ticket >= 0 && ticket < count;
}

// These expect the work-items of the range, or of each group, to have drawn the numbers from 0 in some order.
#define EXPECT_TICKETS(body) FOR_EACH_RESULT(body, is_ticket(got[id], got, GROUPS *n))
#define EXPECT_GROUP_TICKETS(body) FOR_EACH_RESULT(body, is_ticket(got[id], got + g * n, n))

// Runs the program's tests again in a new process, since a setting is read only once.
static inline void rerun_with(const char *name, const char *value) {
    if (getenv("TEST_IS_RERUN"))
        return;
    pid_t child = fork();
    if (child == 0) {
        setenv("TEST_IS_RERUN", "1", 1);
        setenv(name, value, 1);
        execl("/proc/self/exe", "rerun", NULL);
        _exit(1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECTF(status == 0, "with %s=%s", name, value);
}
