// A runner is a thread's state for running kernels: its workspace, and a way to return after a fault.
#pragma once

#include "deadline.h"
#include "workspace.h"

struct runner {
    struct workspace own, cached; // the second is for a coroutine
    struct workspace *running;
    void *volatile escape; // not null while a job runs
    struct outcome outcome;
    struct deadline deadline;
    bool has_coroutines; // whether its own stack is their scheduler's, which may hold libc's locks
    uint64_t checked_at; // when all signal handlers and the mask were last checked
    bool checked;        // whether there has been a check since the last job that was timed
    bool blocks_faults;  // whether the thread blocks a fault signal, so that a fault would kill the process
};

// Returns a runner that is fit for jobs with little local and private memory, or null.
struct runner *runner_create(void);
void runner_destroy(struct runner *runner);
// Gives a runner to the calling thread, until that exits.
void runner_attach(struct runner *runner);
// Makes sure that runner_acquire has one to fall back on. Returns false for lack of memory.
bool runner_create_fallback(void);
// Returns the calling thread's runner, fit for the job, or null for lack of memory.
struct runner *runner_acquire(const struct job *job);
// Gives back memory that only an unusual job needs.
void runner_release(struct runner *runner);
// Makes sure, before a job, that a fault will end the job and not the process.
void runner_check_signals(struct runner *runner, const struct job *job);
// Calls work on the runner's stack. Returns false, with the outcome filled in, if it faulted or timed out.
bool runner_call(struct runner *runner, const struct job *job, void (*work)(void *), void *argument);
