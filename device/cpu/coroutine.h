// Work-groups that may wait for each other run as coroutines, so that one which waits lets others start.
#pragma once

#include "runner.h"

#include <stdatomic.h>

// The units of a job that have not started, which all of its threads share.
struct units {
    _Atomic uint64_t *next;
    uint64_t end;
    _Atomic bool *failed;    // whether another thread has met a fault, which ends all waiting
    _Atomic uint32_t *extra; // how many are under way, beyond one for each thread
};

// Runs units, in order, until none is left, and adds their number to done. It returns as runner_guard does.
bool coroutines_run(struct runner *runner, const struct job *job, struct units units, uint64_t *done);
