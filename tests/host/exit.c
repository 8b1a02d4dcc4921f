// The end of the host: it is prompt and leaves nothing behind, and OpenCL works until the last moment.
#include "host/host.h"

#include <dlfcn.h>

// Leaves a kernel running for ever, and the compiler at work.
static void get_busy(void) {
    set_up();
    cl_kernel kernel = build_kernel(SOURCE(kernel void spin(volatile global int *started) {
                                        while (true)
                                            *started = 1;
                                    }),
                                    NULL);
    static _Alignas(128) volatile int started;
    SET_ARGS(kernel, CREATE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof started, (void *)&started));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    CHECK(clFlush(queue));
    EVENTUALLY(started);
    keep_compiler_busy();
}

TEST(exit_while_busy) {
    mark_compiler();
    EXPECT_SUCCESS(IN_CHILD(get_busy()));
    EVENTUALLY(find_compiler() == 0);
}

static void *interrupt_group(void *unused) {
    usleep(10000);
    kill(0, SIGINT);
    return NULL;
}

TEST(ctrl_c_while_waiting) {
    mark_compiler();
    signal(SIGINT, SIG_DFL);
    int status = status_of(IN_CHILD({
        setpgid(0, 0);
        get_busy();
        pthread_create(&(pthread_t){0}, NULL, interrupt_group, NULL);
        clFinish(queue);
    }));
    EXPECT(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    EVENTUALLY(find_compiler() == 0);
}

static void carry_on(int number) {}

TEST(a_handled_ctrl_c_spares_the_compiler) {
    mark_compiler();
    setpgid(0, 0);
    signal(SIGINT, carry_on);
    set_up_and_compute(2);
    pid_t compiler = find_compiler();
    kill(0, SIGINT);
    compute(3);
    EXPECT_EQ(find_compiler(), compiler);
}

#define STUB BUILD_DIR "/lib/libtrefoil.so"

TEST(dlclose_while_busy) {
    mark_compiler();
    EXPECT_SUCCESS(IN_CHILD({
        void *library = dlopen(STUB, RTLD_NOW);
        get_busy();
        dlclose(library); // this test's reference
        dlclose(library); // the loader's
        EXPECT(dlopen(STUB, RTLD_NOW | RTLD_NOLOAD));
    }));
    EVENTUALLY(find_compiler() == 0);
}

static bool compute_in_destructor;

static void compute_and_exit(void) {
    set_up_and_compute(5);
    _exit(test_status());
}

__attribute__((destructor)) static void destructor(void) {
    if (compute_in_destructor)
        compute_and_exit();
}

TEST(calls_from_an_atexit_handler) {
    atexit(compute_and_exit);
    set_up_and_compute(2);
    exit(1);
}

TEST(calls_from_a_static_destructor) {
    compute_in_destructor = true;
    set_up_and_compute(2);
    exit(1);
}

TEST(first_use_from_a_static_destructor) {
    compute_in_destructor = true;
    exit(1);
}

static _Atomic int callbacks_done;

static void after_build(cl_program program, void *unused) {
    expect_scales(CREATE(clCreateKernel, program, "scale"), 6);
    compute(7);
    callbacks_done++;
}

static void after_event(cl_event event, cl_int status, void *unused) {
    compute(8);
    callbacks_done++;
}

static void after_buffer(cl_mem buffer, void *unused) {
    compute(9);
    callbacks_done++;
}

TEST(calls_from_callbacks) {
    set_up();
    cl_program program = CREATE(clCreateProgramWithSource, context, 1, (const char **)&scale_source, NULL);
    CHECK(clBuildProgram(program, 0, NULL, "-DFACTOR=6", after_build, NULL));
    cl_event marker;
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    CHECK(clSetEventCallback(marker, CL_COMPLETE, after_event, NULL));
    cl_mem buffer = make_buffer(4, NULL);
    CHECK(clSetMemObjectDestructorCallback(buffer, after_buffer, NULL));
    CHECK(clReleaseMemObject(buffer));
    EVENTUALLY(callbacks_done == 3);
}
