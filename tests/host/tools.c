// What a user debugs with: the trefoil command, perf's map and gdb.
#include "host/host.h"

#define TOOL BUILD_DIR "/bin/trefoil"

// Returns what a program writes, and expects its exit code.
#define OUTPUT_OF(code, ...)                                                                                 \
    ({                                                                                                       \
        char *words[] = {__VA_ARGS__, NULL};                                                                 \
        EXPECT_EQ(WEXITSTATUS(status_of(IN_CHILD(run_into_file(words)))), code);                             \
        read_file(scratch("output"));                                                                        \
    })

static void run_into_file(char *words[]) {
    int file = open(scratch("output"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    execvp(words[0], words);
    exit(127);
}

static char *this_program(void) { return realpath("/proc/self/exe", NULL); }

TEST(info_describes_the_device) {
    char name[256];
    set_up();
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    const char *report = OUTPUT_OF(0, TOOL, "info");
    EXPECT_CONTAINS(report, name);
    EXPECT(!strstr(report, "PROBLEM"));
    setenv("OCL_ICD_VENDORS", scratch_folder(), 1);
    EXPECT_CONTAINS(OUTPUT_OF(0, TOOL, "info", "--json"), "no .icd file in");
}

TEST(info_names_what_is_missing) {
    EXPECT_EQ(RUN("cp", "-r", BUILD_DIR "/bin", (char *)scratch_folder()), 0);
    const char *report = OUTPUT_OF(1, scratch("bin/trefoil"), "info");
    EXPECT_CONTAINS(report, "libtrefoil.so is missing");
    EXPECT_CONTAINS(report, "builtins.pack");
}

TEST(cache_shows_and_clears) {
    set_up_and_compute(2);
    EXPECT(!strstr(OUTPUT_OF(0, TOOL, "cache"), " 0 entries"));
    OUTPUT_OF(0, TOOL, "cache", "clear");
    EXPECT_CONTAINS(OUTPUT_OF(0, TOOL, "cache", "--json"), "\"Entries\": 0");
}

// Other cases run this one under a tool.
TEST(debuggee) {
    set_up();
    cl_kernel kernel = build_kernel("kernel void scale(global int *a) {\n"
                                    "    int tripled = 3 * a[get_global_id(0)];\n"
                                    "    a[get_global_id(0)] = tripled;\n"
                                    "}\n",
                                    "-g");
    expect_scales(kernel, 3);
}

TEST(run_needs_no_registration) {
    setenv("OCL_ICD_VENDORS", scratch_folder(), 1);
    OUTPUT_OF(0, TOOL, "run", this_program(), "debuggee");
    EXPECT_STRING(OUTPUT_OF(3, TOOL, "run", "--log", "info", "sh", "-c", "printf $TREFOIL_LOG; exit 3"),
                  "info");
}

TEST(perf_gets_the_kernels_name) {
    setenv("TREFOIL_PERF_MAP", "1", 1);
    set_up_and_compute(2);
    char *map = text("/tmp/perf-%d.map", getpid());
    EXPECT_CONTAINS(read_file(map), " scale\n");
    unlink(map);
}

TEST(gdb_stops_on_a_line_and_prints_a_variable) {
    setenv("TREFOIL_THREADS", "1", 1);
    const char *session =
        OUTPUT_OF(0, "gdb", "-batch", "-nx", "-ex", "set breakpoint pending on", "-ex", "break <source>:3",
                  "-ex", "run", "-ex", "print tripled", "--args", this_program(), "debuggee");
    EXPECT_CONTAINS(session, "$1 = 3");
}
