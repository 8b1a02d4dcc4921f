// The harness of the black-box tests, which reach Trefoil through the ICD loader.
//
//   TEST(doubles_each_element) {
//       cl_kernel k = build_kernel("kernel void f(global int *a, int n) { a[get_global_id(0)] *= n; }", "");
//       cl_mem a = BUFFER_OF(((int[]){1, 2, 3}));
//       SET_ARGS(k, a, 2);
//       run_1d(k, 3, 0);
//       EXPECT_BUFFER(a, ((int[]){2, 4, 6}));
//   }
//
// The harness's main calls set_up, then each TEST in order, or those named on the command line. A test
// that must act before OpenCL is loaded defines its own main, and returns test_status().
// Each program gets an empty code cache, which the processes that it starts share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/cpus.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Turns OpenCL C without preprocessor lines into a string.
#define SOURCE(...) #__VA_ARGS__

#define TEST(name)                                                                                           \
    static void test_##name(void);                                                                           \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        register_test(#name, __LINE__, test_##name);                                                         \
    }                                                                                                        \
    static void test_##name(void)

// Set-up. The queue is in order.

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;

// Sets an environment variable before OpenCL is loaded.
#define SETTING(name, value)                                                                                 \
    __attribute__((constructor)) static void set_##name(void) { setenv(#name, value, 1); }

// Adds to what the caller has put in TREFOIL_PASSES. "-keep-scalar" makes vectors even where they do not pay.
#define PASSES(list)                                                                                         \
    __attribute__((constructor)) static void set_passes(void) {                                              \
        char all[256];                                                                                       \
        snprintf(all, sizeof all, "%s,%s", list, getenv("TREFOIL_PASSES") ?: "");                            \
        setenv("TREFOIL_PASSES", all, 1);                                                                    \
    }

// A multiple of every size that pages have.
enum { LARGEST_PAGE = 64 << 10 };

// Ends a test, or the rest of it, that cannot run under QEMU.
#define UNLESS_EMULATED(reason)                                                                              \
    if (getenv("EMULATED_ROOT"))                                                                             \
    return (void)printf("skipped under emulation: %s: %s\n", current_test, reason)
#define NO_THREADS_AFTER_FORK "QEMU 7.2 aborts when the child of a threaded process starts a thread"

void set_up(void);
// Returns whether the device is a real GPU, which lacks some of what the CPU offers.
bool is_card(void);
// Returns the path of this program.
char *this_program(void);
// Returns a folder that is removed when the program exits. XDG_CACHE_HOME is its subfolder "cache".
const char *scratch_folder(void);
// Returns the exit status that the expectations so far deserve.
int test_status(void);

// Steps that must succeed: a failure ends the program.

#define CHECK(...) check(HERE, #__VA_ARGS__, (__VA_ARGS__))
// Calls a function whose last parameter is errcode_ret, which is left out: CREATE(clCreateUserEvent,
// context).
#define CREATE(function, ...)                                                                                \
    ({                                                                                                       \
        cl_int error_ = 1;                                                                                   \
        __auto_type created_ = function(__VA_ARGS__, &error_);                                               \
        check(HERE, #function, error_);                                                                      \
        created_;                                                                                            \
    })

cl_program build_program(const char *source, const char *options);
// Returns the only kernel of a source.
cl_kernel build_kernel(const char *source, const char *options);
// Returns a program's build log, which the caller frees.
char *build_log(cl_program program);

// Returns a buffer that holds a copy of data, or zeros if that is null.
cl_mem make_buffer(size_t size, const void *data);
#define BUFFER_OF(array) make_buffer(sizeof(array), array)
void read_buffer(cl_mem buffer, size_t size, void *data);

// Sets a kernel's first arguments, at most 10, each with the size of its C type. LOCAL(bytes) is local
// memory.
#define SET_ARGS(kernel, ...)                                                                                \
    ({                                                                                                       \
        cl_kernel kernel_ = (kernel);                                                                        \
        cl_uint index_ = 0;                                                                                  \
        FOR_EACH(SET_NEXT_ARG, __VA_ARGS__)                                                                  \
    })
#define LOCAL(bytes) ((struct local_argument){bytes})

// These launch a kernel and wait for it. A local size of 0 or null is the runtime's choice.
void run_1d(cl_kernel kernel, size_t global, size_t local);
void run_nd(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local);

// Catching what is written to STDOUT_FILENO or STDERR_FILENO. A text lasts until the next is returned.

struct capture {
    int stream, original, file;
};
struct capture start_capture(int stream);
const char *captured(struct capture capture);
const char *end_capture(struct capture capture);

// Expectations: a failure is reported and the test goes on. Each returns whether it held, from any thread.

#define EXPECT(...) expect(HERE, (__VA_ARGS__), "expected %s", #__VA_ARGS__)
#define EXPECTF(condition, ...) expect(HERE, (condition), __VA_ARGS__)
// Compares integers or pointers.
#define EXPECT_EQ(got, want) expect_equal(HERE, #got, (intptr_t)(got), (intptr_t)(want))
#define EXPECT_STRING(got, want) expect_string(HERE, #got, got, want)
#define EXPECT_CONTAINS(text, part) expect_contains(HERE, #text, text, part)
#define EXPECT_ERROR(want, ...) expect_error(HERE, #__VA_ARGS__, (__VA_ARGS__), want)
// Expects a call, written as for CREATE, to give the error and a null object.
#define EXPECT_CREATE_ERROR(want, function, ...)                                                             \
    ({                                                                                                       \
        cl_int error_ = 1;                                                                                   \
        bool null_ = function(__VA_ARGS__, &error_) == NULL;                                                 \
        expect_error(HERE, #function, error_, want) && expect(HERE, null_, "%s gave an object", #function);  \
    })
// These compare bits, and report the first element that differs.
#define EXPECT_ARRAY(got, want, count) expect_array(HERE, #got, got, want, count, ELEMENT_OF(want))
#define EXPECT_BUFFER_N(buffer, want, count)                                                                 \
    expect_buffer(HERE, #buffer, buffer, want, count, ELEMENT_OF(want))
#define EXPECT_BUFFER(buffer, array) EXPECT_BUFFER_N(buffer, array, COUNT(array))

#include "support/internal.h"
