// Stops the threads that are still running a job at its deadline.
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// A thread's entry in the list that deadlines_enforce goes through. Zeros are a valid one.
struct deadline {
    _Atomic uint64_t time; // or one of the states in deadline.c
    pid_t thread;          // zero until it is listed
    struct deadline *next;
};

// From the given time on, the calling thread is sent signals, until it calls deadline_clear.
void deadline_set(struct deadline *deadline, uint64_t time);
// No such signal arrives after this.
void deadline_clear(struct deadline *deadline);
// Reports whether the thread has been told to stop.
bool deadline_passed(const struct deadline *deadline);
// Removes the entry of a thread that is exiting from the list.
void deadline_destroy(struct deadline *deadline);
// Reports whether a signal was sent by deadlines_enforce.
bool is_deadline_signal(const siginfo_t *info);
// Signals the threads, of any pool, that have passed their deadline. It must be called until they have
// stopped.
void deadlines_enforce(void);
