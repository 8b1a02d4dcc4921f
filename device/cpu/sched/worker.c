#include "worker.h"

#include "../../../internal/thread/thread.h"
#include "runner.h"
#include "system.h"

#include <errno.h>

enum { SIGNAL_STACK_SIZE = 64 << 10, MIN_STACK_SIZE = 1 << 20 };

static PER_THREAD struct worker *self;

uint32_t worker_of_caller(struct pool *pool) {
    if (self && self->pool == pool)
        return self->index;
    return pool->worker_on[(unsigned)sched_getcpu() % CPU_SETSIZE];
}

// The call fails if the process has since lost the CPUs, and the worker then keeps its affinity.
void worker_pin(struct worker *worker, bool pinned) {
    if (worker->pinned != pinned)
        sched_setaffinity(0, sizeof(cpu_set_t), pinned ? &worker->affinity : &worker->pool->cpus);
    worker->pinned = pinned;
}

static void *worker_main(void *argument) {
    self = argument;
    runner_attach(self->runner);
    pthread_setname_np(pthread_self(), "trefoil-worker");
    char signal_stack[SIGNAL_STACK_SIZE];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    self->pool->worker_loop(self);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    return NULL;
}

// A host may have made the default stack too small for a worker.
static int create_thread(struct worker *worker) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    size_t stack_size;
    pthread_attr_getstacksize(&attributes, &stack_size);
    pthread_attr_setstacksize(&attributes, stack_size > MIN_STACK_SIZE ? stack_size : MIN_STACK_SIZE);
    if (worker->pinned)
        pthread_attr_setaffinity_np(&attributes, sizeof worker->affinity, &worker->affinity);
    int error = thread_start(&attributes, worker_main, worker);
    pthread_attr_destroy(&attributes);
    return error;
}

// The runner is created first: a worker without one would take commands and fail them.
static int try_start(struct worker *worker) {
    worker->runner = runner_create();
    if (!worker->runner)
        return ENOMEM;
    worker->pool->references++;
    worker->pinned = true;
    int error = create_thread(worker);
    if (error) { // Its CPUs may be gone, or the host may not set affinities.
        worker->pinned = false;
        error = create_thread(worker);
    }
    if (error) {
        worker->pool->references--;
        runner_destroy(worker->runner);
    }
    return error;
}

// Starts are serialized, so that no thread counts on a worker whose start then fails.
int worker_start(struct worker *worker) {
    static pthread_mutex_t start_mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&start_mutex);
    int error = worker->started ? 0 : try_start(worker);
    worker->started = !error;
    pthread_mutex_unlock(&start_mutex);
    return error;
}

int worker_wake(struct worker *worker) {
    uint32_t state = worker->state;
    if (state == NOT_STARTED)
        return worker_start(worker);
    if (state == ASLEEP && atomic_compare_exchange_strong(&worker->state, &state, SPINNING))
        futex_wake(&worker->state);
    return 0;
}
