// Runs a job, and shares its iterations among the workers of a pool.
#pragma once

#include "job.h"

struct pool;
struct worker;

// Runs a job on the calling thread and on the workers that are free.
struct outcome job_run(struct pool *pool, struct job job);
// Wakes workers for each job that was expected to be brief, and has been running since the last call.
void job_watchdog(struct pool *pool);
// Joins a published job that can use the worker, and reports whether there was one. It calls on_join first.
bool job_help(struct worker *worker, void (*on_join)(struct worker *));
// Reports whether there is a published job that the worker has not looked at.
bool job_is_available(struct worker *worker);
