// Steps that the tests of checked kernels share. A source has its own lines, so that reports can name them.
#pragma once

#include "support/test.h"

SETTING(TREFOIL_CHECK, "1")

// Launches a kernel and returns what it writes to standard error. It must fail if and only if it writes.
static inline const char *report_of(cl_kernel k, cl_uint dimensions, const size_t *global,
                                    const size_t *local) {
    struct capture errors = start_capture(STDERR_FILENO);
    cl_event event;
    cl_int error = clEnqueueNDRangeKernel(queue, k, dimensions, NULL, global, local, 0, NULL, &event);
    error = error ?: clWaitForEvents(1, &event);
    const char *text = end_capture(errors);
    EXPECT_ERROR(*text ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS, error);
    return text;
}

static inline const char *report_1d(cl_kernel k, size_t global, size_t local) {
    return report_of(k, 1, &global, local ? &local : NULL);
}

// Builds the body of a kernel with 64 ints at a, as many at shared, and an n. It starts on line 1 of k.cl.
static inline cl_kernel kernel_with(const char *body, int n) {
    char source[2048];
    snprintf(source, sizeof source,
             "kernel void f(global int *a, local int *shared, int n) {\n"
             "int i = get_global_id(0), l = get_local_id(0);\n#line 1 \"k.cl\"\n%s\n}",
             body);
    cl_kernel k = build_kernel(source, "-cl-std=CL3.0 -w");
    SET_ARGS(k, make_buffer(256, NULL), LOCAL(256), n);
    return k;
}

// Runs such a body as one work-group of 64.
static inline const char *report_for(const char *body, int n) {
    return report_1d(kernel_with(body, n), 64, 64);
}
