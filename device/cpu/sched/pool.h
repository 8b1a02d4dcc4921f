// A pool of worker threads, which run a device's commands and help with its jobs.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAX_WORKERS 1024

struct pool;

// Returns a pool whose threads start as they are needed, or null.
struct pool *pool_create(uint32_t size);
// Adds a CPU to those of a worker, and so of the pool.
void pool_assign(struct pool *pool, uint32_t worker, uint32_t cpu);
// Makes sure that one worker exists. Returns 0 or an errno.
int pool_start(struct pool *pool);
// Makes an idle worker drain the run queue, at once or after a short delay.
void pool_wake(struct pool *pool, bool now);
// Ends the threads. The other functions can still be called.
void pool_stop(struct pool *pool);
// Frees a stopped pool, once its threads have gone.
void pool_release(struct pool *pool);
