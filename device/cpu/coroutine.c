// A thread runs one work-group at a time, for as long as they end. When none has ended for a while, it starts
// another beside those that it has, and they take turns.
#include "coroutine.h"
#include "arch.h"
#include "system.h"

#include <sched.h>
#include <stdlib.h>

enum {
    // A group may just be long, and to start one more takes a few percent of this.
    STALL_TIME = 1000 * MICROSECOND,
    // A job fails if its groups have waited for so many stalls, for others that find no memory.
    MOST_FAILED_STARTS = 5000,
    // Beyond one for each thread. Each takes six of the system's limited mappings.
    MOST_IN_JOB = 1024,
    MOST_IN_PROCESS = 6 * MOST_IN_JOB,
};

struct coroutine {
    struct blocks blocks;
    void *stack_pointer;
    struct coroutine *next; // in the ring
    uint64_t unit;
    bool ended;
};

// The coroutines of one thread.
struct ring {
    struct runner *runner;
    const struct job *job;
    struct units units;
    uint64_t *done;
    struct coroutine *last; // whose next has its turn, or null
    uint64_t count;
    void *scheduler;                         // its stack pointer while a coroutine runs
    uint64_t failed_starts, next_at_failure; // since any thread last took a unit
};

static PER_THREAD struct ring *active;
static _Atomic uint32_t extra_coroutines;

void pool_yield(void) {
    if (active)
        switch_stack(&active->last->next->stack_pointer, active->scheduler);
}

static void coroutine_main(void) {
    struct coroutine *self = active->last->next;
    blocks_run(&self->blocks, active->job, self->unit, self->unit + 1);
    self->ended = true;
    pool_yield();
}

// Keeps one set of blocks for the thread's next coroutine.
static void destroy(struct ring *ring, struct coroutine *coroutine) {
    if (ring->runner->spare.stack.start)
        blocks_trim(&coroutine->blocks, 0);
    else
        ring->runner->spare = coroutine->blocks;
    extra_coroutines -= ring->count > 0;
    *ring->units.extra -= ring->count > 0;
    free(coroutine);
}

static struct coroutine *create(struct ring *ring) {
    struct coroutine *coroutine = calloc(1, sizeof *coroutine);
    if (!coroutine)
        return NULL;
    coroutine->blocks = ring->runner->spare;
    ring->runner->spare = (struct blocks){0};
    *ring->units.extra += ring->count > 0;
    bool allowed = ring->count == 0 || extra_coroutines++ < MOST_IN_PROCESS;
    if (allowed && blocks_fit(&coroutine->blocks, ring->job))
        return coroutine;
    destroy(ring, coroutine);
    return NULL;
}

static bool has_units(struct ring *ring) { return *ring->units.next < ring->units.end; }

// Takes a unit only once there is room to run it. Returns false for lack of memory.
static bool start(struct ring *ring) {
    struct coroutine *coroutine = create(ring);
    if (!coroutine)
        return false;
    if ((coroutine->unit = (*ring->units.next)++) >= ring->units.end) {
        destroy(ring, coroutine);
        return true;
    }
    struct block *stack = &coroutine->blocks.stack;
    coroutine->stack_pointer = prepare_stack(stack->start + stack->size, coroutine_main);
    coroutine->next = ring->last ? ring->last->next : coroutine;
    *(ring->last ? &ring->last->next : &ring->last) = coroutine;
    ring->count++;
    ++*ring->done;
    return true;
}

static void remove_next(struct ring *ring) {
    struct coroutine *coroutine = ring->last->next;
    ring->last->next = coroutine->next;
    if (--ring->count == 0)
        ring->last = NULL;
    destroy(ring, coroutine);
}

// Gives the next coroutine its turn, and returns whether it has ended.
static bool resume(struct ring *ring) {
    struct coroutine *coroutine = ring->last->next;
    ring->runner->running = &coroutine->blocks;
    switch_stack(&ring->scheduler, coroutine->stack_pointer);
    ring->runner->running = &ring->runner->own;
    if (!coroutine->ended) {
        ring->last = coroutine;
        return false;
    }
    remove_next(ring);
    return true;
}

// Starts one more unit beside those that have stalled, if that is allowed. Returns false once that is
// hopeless.
static bool relieve(struct ring *ring) {
    bool wanted =
        has_units(ring) && ring->count < ring->job->most_resident && *ring->units.extra < MOST_IN_JOB;
    if (wanted && start(ring)) {
        ring->failed_starts = 0;
        return true;
    }
    sched_yield(); // what they wait for may be on a thread that has no CPU
    if (*ring->units.next != ring->next_at_failure)
        ring->failed_starts = 0;
    ring->next_at_failure = *ring->units.next;
    return !wanted || ++ring->failed_starts < MOST_FAILED_STARTS;
}

static void schedule(void *argument) {
    struct ring *ring = argument;
    bool has_memory = true;
    uint64_t stalled_since = 0;
    while (has_memory && !*ring->units.failed && (ring->count > 0 || has_units(ring))) {
        if (ring->count == 0) {
            has_memory = start(ring);
        } else if (resume(ring)) {
            stalled_since = 0;
        } else if (deadline_passed(&ring->runner->deadline)) {
            ring->runner->outcome = blocks_time_out(&ring->last->blocks);
            return;
        } else if (stalled_since == 0) {
            stalled_since = now_ns();
        } else if (now_ns() - stalled_since > STALL_TIME) {
            has_memory = relieve(ring);
            stalled_since = 0;
        }
    }
    if (!has_memory)
        ring->runner->outcome.failure = NO_MEMORY;
}

bool coroutines_run(struct runner *runner, const struct job *job, struct units units, uint64_t *done) {
    struct ring ring = {runner, job, units, done};
    active = &ring;
    runner->has_coroutines = true;
    bool succeeded = runner_guard(runner, job, schedule, &ring);
    runner->has_coroutines = false;
    active = NULL;
    runner->running = &runner->own;
    while (ring.count > 0)
        remove_next(&ring);
    return succeeded;
}
