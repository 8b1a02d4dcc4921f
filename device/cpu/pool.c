// The worker threads: how they start, wait and are woken.
//
// A worker sleeps with its affinity set to CPUs of its own, so that it wakes beside its caller and not
// behind it. While it works it may run on any of the pool's, so that the kernel can balance processes.
#include "arch.h"
#include "runner.h"
#include "system.h"
#include "worker.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

// Runs the commands that are ready on the pool's device. It is written in Go.
void trefoil_serve(struct pool *pool);

enum {
    SPIN_TIME = 100 * MICROSECOND,
    CROWDED_SPIN_TIME = 5 * MICROSECOND, // with more workers than CPUs
    // How long an application has to wait for a command that it has enqueued, before a worker takes it.
    GRACE_TIME = 15 * MICROSECOND,
    YIELD_INTERVAL = 8 * MICROSECOND,
    AT_ONCE = 1,
    SIGNAL_STACK_SIZE = 64 << 10,
    LEAST_STACK_SIZE = 1 << 20,
};

static PER_THREAD struct worker *self;

static size_t pool_bytes(uint32_t size) {
    return sizeof(struct pool) + size * (sizeof(struct worker) + SLOTS * sizeof(struct lane));
}

struct pool *pool_create(uint32_t size) {
    struct pool *pool =
        mmap(NULL, pool_bytes(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pool == MAP_FAILED)
        return NULL;
    pool->size = size;
    pool->references = 1;
    pool->workers = (struct worker *)(pool + 1);
    for (uint32_t i = 0; i < size; i++) {
        pool->workers[i].pool = pool;
        pool->workers[i].index = i;
    }
    for (int i = 0; i < SLOTS; i++)
        pool->slots[i].lanes = (struct lane *)(pool->workers + size) + i * size;
    return pool;
}

void pool_assign(struct pool *pool, uint32_t worker, uint32_t cpu) {
    CPU_SET(cpu, &pool->workers[worker].home);
    CPU_SET(cpu, &pool->cpus);
    pool->worker_on[cpu] = worker;
    pool->spin_ns = (uint32_t)CPU_COUNT(&pool->cpus) < pool->size ? CROWDED_SPIN_TIME : SPIN_TIME;
}

void pool_release(struct pool *pool) {
    if (--pool->references == 0)
        munmap(pool, pool_bytes(pool->size));
}

uint32_t pool_place(struct pool *pool) {
    if (self && self->pool == pool)
        return self->index;
    return pool->worker_on[(unsigned)sched_getcpu() % CPU_SETSIZE];
}

// The call fails if the CPUs have since been taken from the process, and the worker stays where it is.
static void stay_home(struct worker *worker, bool at_home) {
    if (worker->at_home != at_home)
        sched_setaffinity(0, sizeof(cpu_set_t), at_home ? &worker->home : &worker->pool->cpus);
    worker->at_home = at_home;
}

// A rouser that saw this worker idle has woken no other.
static void become_busy(struct worker *worker) {
    worker->state = BUSY;
    if (worker->pool->serve_at == AT_ONCE)
        pool_rouse(worker->pool, true);
    stay_home(worker, false);
}

static bool serve(struct worker *worker, uint64_t now, uint64_t idle_since) {
    uint64_t time = worker->pool->serve_at;
    if (time == 0 || time > now || (time != AT_ONCE && now - idle_since < GRACE_TIME) ||
        !atomic_compare_exchange_strong(&worker->pool->serve_at, &time, 0))
        return false;
    become_busy(worker);
    trefoil_serve(worker->pool);
    return true;
}

static void sleep_at_home(struct worker *worker) {
    struct pool *pool = worker->pool;
    stay_home(worker, true);
    worker->state = ASLEEP;
    if (!pool->serve_at && !pool->stopped && !job_waits_for(worker))
        while (worker->state == ASLEEP)
            futex_wait(&worker->state, ASLEEP);
}

// Returns after one piece of work, or one sleep.
static void idle(struct worker *worker) {
    worker->state = SPINNING;
    uint64_t start = now_ns(), yielded = start;
    for (uint64_t now = start; !serve(worker, now, start) && !job_help(worker, become_busy); now = now_ns()) {
        if (now - start > worker->pool->spin_ns && !worker->pool->serve_at) {
            sleep_at_home(worker);
            return;
        }
        if (now - yielded > YIELD_INTERVAL) {
            sched_yield();
            yielded = now;
        }
        relax();
    }
}

static void *worker_main(void *argument) {
    self = argument;
    runner_adopt(self->runner);
    pthread_setname_np(pthread_self(), "trefoil-worker");
    char signal_stack[SIGNAL_STACK_SIZE];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    sigset_t faults = fault_signals();
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
    while (!self->pool->stopped)
        idle(self);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    pool_release(self->pool);
    return NULL;
}

// The host's signals are for the host's threads, so a worker starts with all of them blocked.
static int create_thread(struct worker *worker) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    size_t stack_size;
    pthread_attr_getstacksize(&attributes, &stack_size);
    pthread_attr_setstacksize(&attributes, stack_size > LEAST_STACK_SIZE ? stack_size : LEAST_STACK_SIZE);
    if (worker->at_home)
        pthread_attr_setaffinity_np(&attributes, sizeof worker->home, &worker->home);
    pthread_t thread;
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    int error = pthread_create(&thread, &attributes, worker_main, worker);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

// A worker gets its runner first, since it would otherwise take commands and fail them.
static int start_worker(struct worker *worker) {
    if (!(worker->runner = runner_create()))
        return ENOMEM;
    worker->pool->references++;
    worker->at_home = true;
    int error = create_thread(worker);
    if (error) { // Its CPUs may be gone, or the host may not set affinities.
        worker->at_home = false;
        error = create_thread(worker);
    }
    if (error) {
        worker->pool->references--;
        runner_destroy(worker->runner);
    }
    return error;
}

// Births take turns, so that no thread counts on a worker that then cannot be started.
static int give_birth(struct worker *worker) {
    static pthread_mutex_t births = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&births);
    int error = worker->born ? 0 : start_worker(worker);
    worker->born = !error;
    pthread_mutex_unlock(&births);
    return error;
}

int worker_wake(struct worker *worker) {
    uint32_t state = worker->state;
    if (state == UNBORN)
        return give_birth(worker);
    if (state == ASLEEP && atomic_compare_exchange_strong(&worker->state, &state, SPINNING))
        futex_wake(&worker->state);
    return 0;
}

// Wakes one worker whose state is from least to most, and reports whether there was any. The one that
// shares the caller's CPU comes last.
static bool wake_one(struct pool *pool, uint32_t count, enum worker_state least, enum worker_state most) {
    uint32_t place = pool_place(pool);
    for (uint32_t i = 1; i <= count; i++) {
        struct worker *worker = &pool->workers[(place + i) % pool->size];
        uint32_t state = worker->state;
        if (state >= least && state <= most && worker_wake(worker) == 0)
            return true;
    }
    return false;
}

int pool_start(struct pool *pool) {
    if (!runner_reserve())
        return ENOMEM;
    for (uint32_t i = 0; i < pool->size; i++)
        if (pool->workers[i].state != UNBORN)
            return 0;
    return give_birth(&pool->workers[(pool_place(pool) + 1) % pool->size]);
}

void pool_rouse(struct pool *pool, bool now) {
    uint64_t wanted = now ? AT_ONCE : now_ns() + GRACE_TIME;
    for (uint64_t time = pool->serve_at; time != AT_ONCE;)
        if (atomic_compare_exchange_weak(&pool->serve_at, &time, wanted))
            break;
    if (!wake_one(pool, pool->size - 1, SPINNING, SPINNING))
        wake_one(pool, pool->size, UNBORN, SPINNING);
}

void pool_stop(struct pool *pool) {
    pool->stopped = true;
    for (uint32_t i = 0; i < pool->size; i++)
        if (pool->workers[i].state == ASLEEP)
            worker_wake(&pool->workers[i]);
}
