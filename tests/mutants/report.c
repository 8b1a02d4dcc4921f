// What the application sees when the audit refutes a compiler that takes every or for a sum.
#include "support/test.h"

SETTING(OCL_ICD_VENDORS, BUILD_DIR "/mutants/vendors")
SETTING(TREFOIL_BREAK, "shapes/or")
PASSES("audit,-keep-scalar")

enum { ITEMS = 4096 };

static const char source[] = "kernel void f(global int *out, int bits) {\n"
                             "    int x = get_global_id(0);\n"
                             "    int both = x | bits;\n"
                             "    out[x] = both;\n"
                             "}\n";

TEST(a_false_conclusion_fails_its_event_with_one_line_and_spares_the_context) {
    cl_kernel kernel = build_kernel(source, "");
    cl_mem out = make_buffer(ITEMS * sizeof(int), NULL);
    SET_ARGS(kernel, out, 3);
    cl_command_queue own = CREATE(clCreateCommandQueue, context, device, 0);
    cl_event done;
    struct capture errors = start_capture(STDERR_FILENO);
    CHECK(clEnqueueNDRangeKernel(own, kernel, 1, NULL, (size_t[]){ITEMS}, NULL, 0, NULL, &done));
    cl_int waited = clWaitForEvents(1, &done), status;
    const char *report = end_capture(errors);

    EXPECT_EQ(waited, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    EXPECT_EQ(status, CL_OUT_OF_RESOURCES);
    EXPECTF(strstr(report, "trefoil: audit: ") == report, "the report is %s", report);
    EXPECTF(strcspn(report, "\n") + 1 == strlen(report), "not one line: %s", report);
    EXPECT_CONTAINS(report, ":3: kernel f: pass emit-loops wrongly concluded that a value has stride 1");

    // With a bit that no id has, the same conclusion is true.
    static int want[ITEMS];
    for (int x = 0; x < ITEMS; x++)
        want[x] = x + ITEMS;
    SET_ARGS(kernel, out, (int)ITEMS);
    run_1d(kernel, ITEMS, 0);
    EXPECT_BUFFER(out, want);
}
