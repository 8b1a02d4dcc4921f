// What the workers (pool.c) and the sharing of jobs (job.c) know of each other.
#pragma once

#include "pool.h"

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

// Processors fetch cache lines in pairs.
#define APART alignas(128)

// The jobs that can be shared at one time. Any more run on their callers alone.
#define SLOTS 64

enum worker_state { UNBORN, ASLEEP, SPINNING, BUSY };

struct worker {
    APART _Atomic uint32_t state;   // a futex
    _Atomic(struct slot *) helping; // or null

    APART struct pool *pool;
    uint32_t index;
    bool born;
    struct runner *runner;
    bool at_home; // whether its affinity is now home
    cpu_set_t home;
    uint64_t visited[SLOTS]; // the generation in which it last looked into each slot
};

// A seat in a job, and a part of its range. Its holder works from the front; so do thieves, later.
struct lane {
    APART _Atomic uint64_t next;
    uint64_t end;
    _Atomic uint64_t taken_in; // a generation
};

// A place where workers find a job. Its fields hold still for as long as it has members.
struct slot {
    APART _Atomic uint32_t state; // a futex: the number of members, and the flags in job.c
    _Atomic uint64_t generation;  // counts the invitations
    _Atomic uint64_t busy_ns;

    APART struct job job;
    _Atomic bool waking;    // whether sleeping workers are being called
    _Atomic bool patrolled; // whether the patrol has seen the job
    _Atomic bool failed;    // whether outcome holds a failure
    _Atomic uint32_t extra_coroutines;
    uint32_t lead;  // the worker whose place the caller takes
    uint32_t parts; // the lanes that have a range
    struct lane *lanes;
    struct outcome outcome;
};

struct pool {
    APART uint32_t size;
    uint64_t spin_ns; // how long a thread with nothing to do stays awake
    cpu_set_t cpus;
    uint16_t worker_on[CPU_SETSIZE];
    struct worker *workers;
    _Atomic uint32_t references;

    // Idle workers watch these.
    APART _Atomic uint64_t inviting; // a bit for each slot
    _Atomic uint64_t serve_at;       // the time from which trefoil_serve is wanted, or zero
    _Atomic bool stopped;

    APART _Atomic uint64_t last_job_end;
    struct slot slots[SLOTS];
};

// Returns the worker that is the calling thread, or else the one whose CPU it is on.
uint32_t pool_place(struct pool *pool);
// Wakes or starts a worker, if it needs that. Returns 0 or an errno.
int worker_wake(struct worker *worker);
// Joins a job that has a seat for the worker, if there is one, and calls on_join before it works.
bool job_help(struct worker *worker, void (*on_join)(struct worker *));
// Reports whether there is a job that the worker has not looked at.
bool job_waits_for(struct worker *worker);
