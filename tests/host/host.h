// For tests of Trefoil's effect on its host. Each case runs in a process of its own, in which OpenCL has
// not been used yet. The cases of a program share a cache.
#pragma once

#include "support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Only a failing test ever waits this long.
enum { PATIENCE_SECONDS = 100 };

// Reasons for UNLESS_EMULATED.
#define NO_SILENT_CLONE "QEMU gives each clone an exit signal"
#define NO_MEMORY_LIMITS "QEMU ignores limits on memory"
#define NO_OTHER_USERS "the namespace has only one user"
#define ONE_MORE_THREAD "QEMU has a thread of its own"

#define EVENTUALLY(...)                                                                                      \
    ({                                                                                                       \
        for (int tries_ = 0; tries_ < PATIENCE_SECONDS * 100 && !(__VA_ARGS__); tries_++)                    \
            usleep(2000);                                                                                    \
        EXPECT(__VA_ARGS__);                                                                                 \
    })

// Runs statements in a child process, and gives its id. It exits with 0 if all expectations held.
#define IN_CHILD(...)                                                                                        \
    ({                                                                                                       \
        fflush(NULL);                                                                                        \
        pid_t child_ = fork();                                                                               \
        if (child_ == 0) {                                                                                   \
            alarm(PATIENCE_SECONDS);                                                                         \
            __VA_ARGS__;                                                                                     \
            exit(test_status());                                                                             \
        }                                                                                                    \
        child_;                                                                                              \
    })
#define EXPECT_SUCCESS(child) EXPECT_EQ(status_of(child), 0)

static inline int status_of(pid_t child) {
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    return status;
}

// The result is never freed.
__attribute__((format(printf, 1, 2))) static inline char *text(const char *format, ...) {
    char *result;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&result, format, arguments) < 0)
        abort();
    va_end(arguments);
    return result;
}

static inline char *scratch(const char *name) { return text("%s/%s", scratch_folder(), name); }

static inline void write_file(const char *path, const char *content) {
    FILE *file = fopen(path, "w");
    EXPECTF(file && fputs(content, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}

// Returns the start of a file, with spaces for its nulls, until the thread's next call.
static inline const char *read_file(const char *path) {
    static _Thread_local char content[1 << 18];
    FILE *file = fopen(path, "r");
    size_t size = file ? fread(content, 1, sizeof content - 1, file) : 0;
    if (file)
        fclose(file);
    for (size_t i = 0; i < size; i++)
        content[i] = content[i] ?: ' ';
    content[size] = 0;
    return content;
}

// Runs a program to its end, and returns its status.
#define RUN(...) status_of(IN_CHILD(char *words[] = {__VA_ARGS__, NULL}; execvp(words[0], words); exit(127)))

static const char *const scale_source =
    SOURCE(kernel void scale(global int *a) { a[get_global_id(0)] *= FACTOR; });

static inline void expect_scales(cl_kernel kernel, int factor) {
    cl_mem numbers = BUFFER_OF(((int[]){1, 2, 3}));
    SET_ARGS(kernel, numbers);
    run_1d(kernel, 3, 0);
    EXPECT_BUFFER(numbers, ((int[]){factor, 2 * factor, 3 * factor}));
    CHECK(clReleaseMemObject(numbers));
}

// Builds a kernel that is particular to the factor, runs it and checks the result.
static inline void compute(int factor) {
    cl_kernel kernel = build_kernel(scale_source, text("-DFACTOR=%d", factor));
    expect_scales(kernel, factor);
    CHECK(clReleaseKernel(kernel));
}

static inline void set_up_and_compute(int factor) {
    set_up();
    compute(factor);
}

// The compiler process inherits Trefoil's settings, so this setting marks it as ours among those of other
// programs. It is part of the cache's keys too.
static inline void mark_compiler(void) { setenv("TREFOIL_TEST_MARK", text("%d.", getpid()), 1); }

// Returns the id of the marked compiler process, or 0.
static inline pid_t find_compiler(void) {
    char *mark = text("TREFOIL_TEST_MARK=%s", getenv("TREFOIL_TEST_MARK"));
    pid_t found = 0;
    glob_t processes;
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc && !found; i++) {
        const char *folder = processes.gl_pathv[i];
        if (strstr(read_file(text("%s/cmdline", folder)), "trefoil serve") &&
            strstr(read_file(text("%s/environ", folder)), mark))
            found = atoi(folder + strlen("/proc/"));
    }
    globfree(&processes);
    return found;
}

// Returns a source that keeps the compiler busy for many seconds, and makes it grow meanwhile.
static inline const char *slow_source(void) {
    return "#define A a[i] += a[i + 1] * a[i + 2];\n"
           "#define B A A A A A A A A A A A A A A A A\n"
           "#define C B B B B B B B B B B B B B B B B\n"
           "#define D C C C C C C C C C C C C C C C C\n"
           "#define E D D D D D D D D D D D D D D D D\n"
           "kernel void slow(global int *a, int i) { E E E E E E E E E E E E }";
}

struct build {
    cl_program program;
    cl_int error;
    pthread_t thread;
};

static inline void *run_build(void *argument) {
    struct build *build = argument;
    build->error = clBuildProgram(build->program, 0, NULL, NULL, NULL, NULL);
    return NULL;
}

static inline struct build *start_build(const char *source) {
    struct build *build = calloc(1, sizeof *build);
    build->program = CREATE(clCreateProgramWithSource, context, 1, &source, NULL);
    pthread_create(&build->thread, NULL, run_build, build);
    return build;
}

static inline cl_int finish_build(struct build *build) {
    pthread_join(build->thread, NULL);
    return build->error;
}

static inline long resident_megabytes(pid_t process) {
    long pages = 0;
    sscanf(read_file(text("/proc/%d/statm", process)), "%*d %ld", &pages);
    return pages * getpagesize() >> 20;
}

// Starts a slow build, and returns once the marked compiler, which must be running, is at work on it.
static inline struct build *keep_compiler_busy(void) {
    pid_t compiler = find_compiler();
    long before = resident_megabytes(compiler);
    struct build *build = start_build(slow_source());
    EVENTUALLY(resident_megabytes(compiler) > before + 16);
    return build;
}

static const struct test_case *case_named(const char *name) {
    const struct test_case *c = test_cases;
    while (c && strcmp(name, c->name) != 0)
        c = c->next;
    if (!EXPECTF(c, "there is no test named %s", name))
        exit(1);
    return c;
}

static void run_apart(const struct test_case *c) {
    puts(current_test = c->name);
    EXPECT_SUCCESS(IN_CHILD(c->run()));
}

// With the name of just one case, this process runs it, which suits a debugger.
int main(int argc, char **argv) {
    if (argc == 2) {
        case_named(current_test = argv[1])->run();
        return test_status();
    }
    // A child would inherit an earlier failure, so the first one ends the run.
    for (int i = 1; i < argc && !test_status(); i++)
        run_apart(case_named(argv[i]));
    for (const struct test_case *c = test_cases; argc == 1 && c && !test_status(); c = c->next)
        run_apart(c);
    puts(test_status() ? "FAILED" : "ok");
    return test_status();
}
