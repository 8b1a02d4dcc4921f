// The memory that a pool's threads share.
#pragma once

#include "job.h"

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

// Keeps fields in cache lines of their own. Processors fetch the lines in pairs.
#define CACHE_ALIGNED alignas(128)

// The jobs that can be shared at one time. Any more run on their callers alone.
#define JOB_SLOTS 64

enum worker_state { NOT_STARTED, ASLEEP, SPINNING, BUSY };

struct worker {
    CACHE_ALIGNED _Atomic uint32_t state; // a futex
    _Atomic(struct job_slot *) helping;   // or null

    CACHE_ALIGNED struct pool *pool;
    uint32_t index;
    bool started;
    struct runner *runner;
    bool pinned; // whether it is now bound to its own CPUs, and not the pool's
    cpu_set_t affinity;
    uint64_t visited[JOB_SLOTS]; // the generation in which it last looked into each slot
};

// One participant's part of a job's iterations. Its owner takes chunks from next, and so do threads that
// steal.
struct work_range {
    CACHE_ALIGNED _Atomic uint64_t next;
    uint64_t end;
    _Atomic uint64_t claimed_in; // the generation in which a participant claimed it
};

// Where a job is published to the workers. The slot is not reused while it has helpers.
struct job_slot {
    CACHE_ALIGNED _Atomic uint32_t state; // a futex: the number of helpers, and the flags in share.c
    _Atomic uint64_t generation;          // counts the times that a job has been published here
    _Atomic uint64_t busy_ns;

    CACHE_ALIGNED struct job job;
    _Atomic bool waking;           // whether sleeping workers are to be woken for it
    _Atomic bool seen_by_watchdog; // whether the job was already there at the last tick of the watchdog
    _Atomic bool failed;           // whether outcome holds a failure
    _Atomic uint32_t extra_coroutines;
    uint32_t caller;      // the worker that the caller stands in for
    uint32_t range_count; // how many of the ranges are in use
    struct work_range *ranges;
    struct outcome outcome;
};

struct pool {
    CACHE_ALIGNED uint32_t size;
    uint64_t spin_ns; // how long a thread with nothing to do stays awake
    cpu_set_t cpus;
    uint16_t worker_on[CPU_SETSIZE];
    struct worker *workers;
    _Atomic uint32_t references;
    void (*worker_loop)(struct worker *); // what each thread runs; it drops the thread's reference

    // Spinning workers poll these.
    CACHE_ALIGNED _Atomic uint64_t published; // a bit for each slot
    _Atomic uint64_t drain_at;                // the time from which the run queue is to be drained, or zero
    _Atomic bool stopped;

    CACHE_ALIGNED _Atomic uint64_t last_job_end;
    struct job_slot slots[JOB_SLOTS];
};
