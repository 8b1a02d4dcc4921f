// Work-groups that may wait for each other run as coroutines, so that one which waits lets others start.
#pragma once

#include "runner.h"

#include <stdatomic.h>

// The iterations of a job that have not started, which all of its threads share.
struct shared_range {
    _Atomic uint64_t *next;
    uint64_t end;
    _Atomic bool *failed;    // whether another thread has faulted, which ends all waiting
    _Atomic uint32_t *extra; // how many coroutines there are, beyond one for each thread
};

// Runs iterations, in order, until none is left, and adds their number to done. It returns as runner_call
// does.
bool coroutines_run(struct runner *runner, const struct job *job, struct shared_range range, uint64_t *done);
// Lets the thread's other coroutines run. Compiled code that may wait calls this from time to time.
void coroutine_yield(void);
