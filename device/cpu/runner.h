// A runner is what a thread needs to run kernels: a stack, local and scratch memory, all between guard
// pages, and a way back from a fault.
#pragma once

#include "deadline.h"
#include "pool.h"

#include <signal.h>

struct block {
    char *start;
    size_t size;
};

// What one work-group runs in.
struct blocks {
    struct block stack, local, scratch;
    uint64_t end; // of the units that are running in them
};

struct runner {
    struct blocks own, spare; // the second is for a coroutine
    struct blocks *running;
    void *volatile escape; // not null while a job runs
    struct outcome outcome;
    struct deadline deadline;
    bool has_coroutines; // whether its own stack is their scheduler's, which may hold locks of the C library
    uint64_t checked_at; // when the signal handlers and mask were last looked at in full
    bool checked;        // whether they have been looked at since the last job that was not hurried
    bool blocks_faults;  // whether the thread's signal mask would turn a fault into death
};

// Returns a runner that is fit for jobs with little local and private memory, or null.
struct runner *runner_create(void);
void runner_destroy(struct runner *runner);
// Gives a runner to the calling thread, until that ends.
void runner_adopt(struct runner *runner);
// Makes sure that runner_acquire has one to fall back on. Returns false for lack of memory.
bool runner_reserve(void);
// Returns the calling thread's runner, fit for the job, or null for lack of memory.
struct runner *runner_acquire(const struct job *job);
// Gives back memory that only an unusual job needs.
void runner_release(struct runner *runner);
// Makes sure, before a job, that a fault will reach runner_abort.
void runner_check_signals(struct runner *runner, const struct job *job);
// Calls work on the runner's stack. Returns false, with the outcome filled in, if it faulted or was late.
bool runner_guard(struct runner *runner, const struct job *job, void (*work)(void *), void *argument);
// Makes blocks large enough for a job. Returns false for lack of memory.
bool blocks_fit(struct blocks *blocks, const struct job *job);
// Unmaps each block that is larger than a limit.
void blocks_trim(struct blocks *blocks, size_t limit);
// Runs some of a job's units. Only the work that runner_guard calls may do so.
void blocks_run(struct blocks *blocks, const struct job *job, uint64_t first, uint64_t end);
// Ends the job that the calling thread is running, from a signal handler. Returns false if there is none.
bool runner_abort(const siginfo_t *info, void *context);
// Does the same for a job that is late, if the signal has found the thread in compiled code.
void runner_interrupt(void *context);
// Returns the outcome of a job that is late, and is running in these blocks.
struct outcome blocks_time_out(struct blocks *blocks);

// Installs the fault handler over whatever has replaced it. Unless thorough, it only looks at SIGSEGV.
void faults_catch(bool thorough);
// Returns the signals that a fault raises.
sigset_t fault_signals(void);
