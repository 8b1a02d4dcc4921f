// How threads share a job.
//
// The range is cut into one part for each seat, and a worker can only have the seat that its distance
// from the caller gives it. So repeated launches find their data in the same core's cache. A thread that
// has finished its part steals from the others. Whoever takes a seat wakes the workers for two more.
#include "arch.h"
#include "coroutine.h"
#include "runner.h"
#include "system.h"
#include "worker.h"

// The flags in a slot's state.
enum {
    MEMBERS = 0xffff,
    TAKEN = 1 << 16,   // by a caller, which does not count as a member
    OPEN = 1 << 17,    // there may be units left
    AWAITED = 1 << 18, // the caller sleeps until there are no members
};

// One thread's work on a job.
struct shift {
    struct slot *slot;
    struct runner *runner;
    uint32_t lane;
    uint64_t units; // done so far
};

static uint64_t bit_of(struct pool *pool, struct slot *slot) { return (uint64_t)1 << (slot - pool->slots); }

static bool is_open(struct slot *slot) { return slot->state & OPEN; }

static void close_slot(struct slot *slot) {
    if (is_open(slot))
        slot->state &= ~OPEN;
}

// When all workers take part, each keeps its lane whichever CPU the caller is on.
static uint32_t lane_of(struct pool *pool, struct slot *slot, uint32_t seat) {
    return slot->job.threads == pool->size ? (seat + slot->lead) % pool->size : seat;
}

// Chunks shrink as a part runs out, so that threads end together.
static uint64_t chunk_size(const struct job *job, uint64_t left) {
    uint64_t size = left / 4 < job->most_chunk ? left / 4 : job->most_chunk;
    size = size > job->least_chunk ? size : job->least_chunk;
    return size < left ? size : left;
}

static void drain(struct shift *shift, struct lane *lane) {
    struct slot *slot = shift->slot;
    for (uint64_t first = lane->next; first < lane->end && !slot->failed;) {
        uint64_t end = first + chunk_size(&slot->job, lane->end - first);
        if (atomic_compare_exchange_weak(&lane->next, &first, end)) {
            blocks_run(&shift->runner->own, &slot->job, first, end);
            shift->units += end - first;
            first = lane->next;
        }
    }
}

static void drain_all(void *argument) {
    struct shift *shift = argument;
    struct slot *slot = shift->slot;
    for (uint32_t i = 0; i < slot->parts && is_open(slot); i++)
        drain(shift, &slot->lanes[(shift->lane + i) % slot->parts]);
}

// Returns false after a fault.
static bool run_units(struct shift *shift) {
    struct slot *slot = shift->slot;
    if (!slot->job.most_resident)
        return runner_guard(shift->runner, &slot->job, drain_all, shift);
    struct units units = {&slot->lanes->next, slot->lanes->end, &slot->failed, &slot->extra_coroutines};
    return coroutines_run(shift->runner, &slot->job, units, &shift->units);
}

// Works until no unit is left to take, and returns the time that it took.
static uint64_t work(struct shift *shift, uint64_t start) {
    struct slot *slot = shift->slot;
    if (!run_units(shift) && !atomic_exchange(&slot->failed, true))
        slot->outcome = shift->runner->outcome;
    close_slot(slot);
    return now_ns() - start;
}

static void help(struct slot *slot, uint32_t lane) {
    struct shift shift = {slot, runner_acquire(&slot->job), lane};
    if (!shift.runner)
        return;
    tsan_acquire(slot);
    uint64_t start = now_ns(), busy = work(&shift, start);
    tsan_release(slot);
    slot->busy_ns += busy;
    if (slot->job.logs && shift.units)
        ((struct shift_log *)slot->job.logs)[lane] =
            (struct shift_log){start, start + busy, shift.units, thread_id()};
    runner_release(shift.runner);
}

// Wakes the first worker that is free among those who could have a seat.
static bool fill_seat(struct pool *pool, struct slot *slot, uint32_t seat) {
    for (uint32_t rank = seat; rank < pool->size; rank += slot->job.threads) {
        struct worker *worker = &pool->workers[(slot->lead + rank) % pool->size];
        if (worker->state == BUSY ? worker->helping == slot : worker_wake(worker) == 0)
            return true;
    }
    return false;
}

static void recruit(struct pool *pool, struct slot *slot, uint32_t seat) {
    for (uint32_t next = 2 * seat + 1; next <= 2 * seat + 2 && next < slot->job.threads; next++)
        if (!fill_seat(pool, slot, next))
            recruit(pool, slot, next);
}

static bool enter(struct slot *slot) {
    for (uint32_t state = slot->state; state & OPEN;)
        if (atomic_compare_exchange_weak(&slot->state, &state, state + 1))
            return true;
    return false;
}

static void leave(struct slot *slot) {
    if ((atomic_fetch_sub(&slot->state, 1) & (AWAITED | MEMBERS)) == (AWAITED | 1))
        futex_wake(&slot->state);
}

static bool take_seat(struct worker *worker, struct slot *slot, void (*on_join)(struct worker *)) {
    struct pool *pool = worker->pool;
    uint32_t seat = (worker->index + pool->size - slot->lead) % pool->size % slot->job.threads;
    uint32_t lane = lane_of(pool, slot, seat);
    uint64_t generation = slot->generation;
    if (seat == 0 || atomic_exchange(&slot->lanes[lane].taken_in, generation) == generation)
        return false;
    worker->helping = slot;
    on_join(worker);
    if (slot->waking)
        recruit(pool, slot, seat);
    help(slot, lane);
    worker->helping = NULL;
    return true;
}

// Returns the index of a slot whose job the worker has not looked at, or -1.
static int unvisited(struct worker *worker) {
    for (uint64_t bits = worker->pool->inviting; bits; bits &= bits - 1) {
        int i = __builtin_ctzll(bits);
        if (worker->visited[i] != worker->pool->slots[i].generation)
            return i;
    }
    return -1;
}

bool job_waits_for(struct worker *worker) { return unvisited(worker) >= 0; }

bool job_help(struct worker *worker, void (*on_join)(struct worker *)) {
    int i = unvisited(worker);
    if (i < 0)
        return false;
    struct slot *slot = &worker->pool->slots[i];
    worker->visited[i] = slot->generation;
    if (!enter(slot))
        return false;
    bool helped = take_seat(worker, slot, on_join);
    leave(slot);
    return helped;
}

static void invite(struct pool *pool, struct slot *slot, bool waking) {
    slot->waking = waking;
    slot->generation++;
    pool->inviting |= bit_of(pool, slot);
    if (waking)
        recruit(pool, slot, 0);
}

void pool_patrol(struct pool *pool) {
    for (struct slot *slot = pool->slots; slot < pool->slots + SLOTS; slot++) {
        if (!enter(slot))
            continue;
        if (!slot->waking && atomic_exchange(&slot->patrolled, true))
            invite(pool, slot, true);
        leave(slot);
    }
}

static struct slot *take_slot(struct pool *pool) {
    for (struct slot *slot = pool->slots; slot < pool->slots + SLOTS; slot++)
        if (slot->state == 0 && atomic_compare_exchange_strong(&slot->state, &(uint32_t){0}, TAKEN))
            return slot;
    return NULL;
}

static void open_slot(struct pool *pool, struct slot *slot, const struct job *job) {
    slot->job = *job;
    slot->lead = pool_place(pool);
    slot->parts = job->urgency == ALONE || job->most_resident ? 1 : job->threads;
    uint64_t share = job->units / slot->parts, extra = job->units % slot->parts, first = job->first;
    for (struct lane *lane = slot->lanes; lane < slot->lanes + slot->parts; first = lane++->end) {
        atomic_store_explicit(&lane->next, first, memory_order_relaxed);
        lane->end = first + share + ((uint64_t)(lane - slot->lanes) < extra);
    }
    atomic_store_explicit(&slot->busy_ns, 0, memory_order_relaxed);
    atomic_store_explicit(&slot->patrolled, false, memory_order_relaxed);
    atomic_store_explicit(&slot->waking, false, memory_order_relaxed);
    atomic_store_explicit(&slot->state, TAKEN | OPEN, memory_order_release);
}

static void await_members(struct pool *pool, struct slot *slot, uint64_t since) {
    for (uint32_t state; (state = slot->state) & MEMBERS;) {
        if (now_ns() - since < pool->spin_ns)
            relax();
        else if (atomic_compare_exchange_weak(&slot->state, &state, state | AWAITED))
            futex_wait(&slot->state, state | AWAITED);
    }
}

static struct outcome free_slot(struct pool *pool, struct slot *slot) {
    struct outcome outcome = {0};
    if (slot->failed) {
        outcome = slot->outcome;
        slot->failed = false;
    }
    outcome.busy_ns = slot->busy_ns;
    if (pool->inviting & bit_of(pool, slot))
        pool->inviting &= ~bit_of(pool, slot);
    atomic_store_explicit(&slot->state, 0, memory_order_release);
    return outcome;
}

static struct outcome run_shared(struct pool *pool, struct slot *slot, const struct job *job,
                                 struct runner *runner, uint64_t start) {
    tsan_release(slot);
    open_slot(pool, slot, job);
    if (job->urgency != ALONE) {
        invite(pool, slot, job->urgency == WAKE || start - pool->last_job_end < pool->spin_ns);
        start = now_ns();
    }
    uint64_t busy = work(&(struct shift){slot, runner, lane_of(pool, slot, 0)}, start);
    await_members(pool, slot, start + busy);
    tsan_acquire(slot);
    atomic_store_explicit(&pool->last_job_end, start + busy, memory_order_relaxed);
    struct outcome outcome = free_slot(pool, slot);
    outcome.busy_ns += busy;
    return outcome;
}

struct solo {
    struct runner *runner;
    const struct job *job;
};

static void run_whole(void *argument) {
    struct solo *solo = argument;
    blocks_run(&solo->runner->own, solo->job, solo->job->first, solo->job->first + solo->job->units);
}

static struct outcome run_solo(const struct job *job, struct runner *runner) {
    struct units units = {&(_Atomic uint64_t){job->first}, job->first + job->units, &(_Atomic bool){false},
                          &(_Atomic uint32_t){0}};
    bool succeeded = job->most_resident ? coroutines_run(runner, job, units, &(uint64_t){0})
                                        : runner_guard(runner, job, run_whole, &(struct solo){runner, job});
    return succeeded ? (struct outcome){0} : runner->outcome;
}

static struct outcome run_timed(struct pool *pool, const struct job *job, struct runner *runner) {
    uint64_t start = now_ns();
    struct slot *slot = job->threads > 1 ? take_slot(pool) : NULL;
    if (slot)
        return run_shared(pool, slot, job, runner, start);
    struct outcome outcome = run_solo(job, runner);
    outcome.busy_ns = now_ns() - start;
    return outcome;
}

struct outcome pool_run(struct pool *pool, struct job job) {
    struct runner *runner = runner_acquire(&job);
    if (!runner)
        return (struct outcome){.failure = NO_MEMORY};
    runner_check_signals(runner, &job);
    struct outcome outcome =
        job.hurried && job.threads == 1 ? run_solo(&job, runner) : run_timed(pool, &job, runner);
    runner_release(runner);
    return outcome;
}
