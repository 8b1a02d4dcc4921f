// A pool of worker threads, and the jobs that they share. This is all that Go sees of them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_WORKERS 1024

// What a worker did for a job.
struct shift_log {
    uint64_t start, end, units;
    int thread;
};

// A job calls an entry point, with the signature of a work-group function, over a range of units.
struct job {
    uintptr_t entry, args, launch;
    uintptr_t logs; // the address of a shift_log for each thread, or zero
    uint64_t first, units;
    bool hurried;  // whether to share the last job's check of the fault handler, and to go untimed if alone
    bool harmless; // whether it cannot fault, and so needs no check
    // If units may wait for each other, how many a thread may have under way. They then start in order.
    uint64_t most_resident;
    uint64_t local_size, scratch_size; // what each thread needs
    uint64_t deadline;                 // on the monotonic clock, or zero

    uint32_t threads;                 // the most that may take part, with the caller
    uint64_t least_chunk, most_chunk; // the units that a thread takes at once
    enum urgency { ALONE, INVITE, WAKE } urgency;
    // ALONE:  the caller expects to be done before help could come. The patrol calls it if not.
    // INVITE: workers that are awake may join; others are woken if jobs come in quick succession.
    // WAKE:   sleeping workers are woken.
};

struct outcome {
    enum failure { NO_FAILURE, NO_MEMORY, SIGNALED, STACK_OVERFLOW, TIMED_OUT } failure;
    int signal;
    bool has_address; // the processor names none if it is beyond the address space, or misaligned
    uintptr_t address;
    uintptr_t local;     // the local memory of the thread that failed
    uint64_t unit, end;  // the unit that it had last begun, and the end of those that it had taken
    uint32_t conclusion; // that audited code has found false, or zero
    uint64_t busy_ns;    // summed over the threads
};

struct pool;

// Returns a pool whose threads start as they are needed, or null.
struct pool *pool_create(uint32_t size);
// Adds a CPU to those of a worker, and so of the pool.
void pool_assign(struct pool *pool, uint32_t worker, uint32_t cpu);
// Makes sure that one worker exists. Returns 0 or an errno.
int pool_start(struct pool *pool);
// Has an idle worker call trefoil_serve, at once or after a moment.
void pool_rouse(struct pool *pool, bool now);
// Runs a job on the calling thread and on the workers that are free.
struct outcome pool_run(struct pool *pool, struct job job);
// Lets the thread's other units run. Compiled code calls this from time to time, if its units may wait.
void pool_yield(void);
// Wakes workers for each job that has run alone since the last call.
void pool_patrol(struct pool *pool);
// Stops the jobs, of any pool, that have passed their deadline. It must be called until they have ended.
void deadlines_enforce(void);
// Ends the threads. The other functions can still be called.
void pool_stop(struct pool *pool);
// Frees a stopped pool, once its threads have gone.
void pool_release(struct pool *pool);
