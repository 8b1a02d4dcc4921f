// Calls work on whatever stack the host makes them.
#include "host/host.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

enum { SMALL = 64 << 10, GUARD = 1 << 20 };

static ucontext_t fiber, scheduler;

static void make_fiber(void (*function)(void)) {
    char *guard = mmap(NULL, SMALL + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(guard + GUARD, SMALL, PROT_READ | PROT_WRITE));
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = guard + GUARD, .ss_size = SMALL};
    fiber.uc_link = &scheduler;
    makecontext(&fiber, function, 0);
}

static void *resume_fiber(void *unused) {
    swapcontext(&scheduler, &fiber);
    return NULL;
}

static void on_fiber(void (*function)(void)) {
    make_fiber(function);
    resume_fiber(NULL);
}

static void on_small_thread(void *(*function)(void *)) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL);
    if (EXPECT(pthread_create(&thread, &attributes, function, NULL) == 0))
        pthread_join(thread, NULL);
}

// Enough garbage for Go to collect some of it on this stack.
static void work(void) {
    static int factor = 2;
    if (!context)
        set_up();
    compute(factor++);
    for (int i = 0; i < 100000; i++)
        CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
}

static void *work_on_thread(void *unused) {
    work();
    return NULL;
}

TEST(the_first_call_comes_from_a_fiber) {
    on_fiber(work);
    work();
    on_fiber(work);
}

TEST(the_first_call_comes_from_a_small_thread) {
    on_small_thread(work_on_thread);
    on_small_thread(work_on_thread);
}

static void work_and_yield(void) {
    for (;;) {
        work();
        swapcontext(&fiber, &scheduler);
    }
}

TEST(a_fiber_moves_between_threads) {
    on_fiber(work_and_yield);
    on_small_thread(resume_fiber);
    resume_fiber(NULL);
}

static void work_in_callback(cl_event event, cl_int status, void *done) {
    on_fiber(work);
    *(_Atomic bool *)done = true;
}

TEST(a_callback_switches_to_a_fiber) {
    set_up();
    cl_command_queue other = CREATE(clCreateCommandQueueWithProperties, context, device, NULL);
    cl_event gate = CREATE(clCreateUserEvent, context), marker;
    _Atomic bool done = false;
    CHECK(clEnqueueMarkerWithWaitList(other, 1, &gate, &marker));
    CHECK(clSetEventCallback(marker, CL_COMPLETE, work_in_callback, &done));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    EVENTUALLY(done);
}

TEST(new_threads_are_small_by_default) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL);
    CHECK(pthread_setattr_default_np(&attributes));
    work();
}
