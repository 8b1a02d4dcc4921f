// A workspace is the memory in which a work-group runs: a stack, local memory and scratch memory, each
// between guard pages.
#pragma once

#include "job.h"

#include <signal.h>
#include <stddef.h>

struct mapping {
    char *start;
    size_t size;
};

struct workspace {
    struct mapping stack, local, scratch;
    uint64_t end; // of the iterations that are running in it
};

// Where compiled code leaves its state for a fault report, relative to scratch memory. Go sets these from
// package abi.
extern struct scratch_offsets {
    int group, conclusion;
} scratch_offsets;

// Makes a workspace large enough for a job. Returns false for lack of memory.
bool workspace_fit(struct workspace *workspace, const struct job *job);
// Unmaps each mapping that is larger than a limit.
void workspace_trim(struct workspace *workspace, size_t limit);
// Runs some of a job's iterations. The caller must be on the workspace's stack.
void workspace_run(struct workspace *workspace, const struct job *job, uint64_t first, uint64_t end);
// These return the outcome of the job that is running in a workspace, if it has faulted or timed out.
struct outcome workspace_fault(struct workspace *workspace, const siginfo_t *info);
struct outcome workspace_timeout(struct workspace *workspace);
