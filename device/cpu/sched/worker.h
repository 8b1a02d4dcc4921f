// A worker's thread: its start, its affinity and its waking.
//
// A worker sleeps pinned to CPUs of its own, so that it wakes on another CPU than the thread that wakes it.
// While it works it may run on any of the pool's, so that Linux can balance the load of several processes.
#pragma once

#include "state.h"

// Starts a worker's thread, unless it has one. Returns 0 or an errno.
int worker_start(struct worker *worker);
// Wakes or starts a worker, if it needs that. Returns 0 or an errno.
int worker_wake(struct worker *worker);
// Binds the calling worker to its own CPUs, or else to all of the pool's.
void worker_pin(struct worker *worker, bool pinned);
// Returns the index of the worker that is the calling thread, or else of the one whose CPU it is on.
uint32_t worker_of_caller(struct pool *pool);
