// The host's signals are for the host's threads, so Trefoil's threads block all signals but those of faults.
#pragma once

#include <pthread.h>
#include <signal.h>

// The signals that an instruction can raise, the likeliest first. A fault whose signal is blocked kills the
// process.
#define FAULT_SIGNALS SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP

sigset_t fault_signals(void);
// Gives the calling thread the mask of Trefoil's threads, for new ones to inherit. Returns the old mask.
sigset_t block_host_signals(void);
// Starts a detached thread with that mask. Returns 0 or an errno.
int thread_start(pthread_attr_t *attributes, void *(*function)(void *), void *argument);
