// Starts a process that the host does not see as its child.
#pragma once

#include <sys/types.h>

struct spawned {
    pid_t pid;
    int channel; // a socket whose other end is the process's standard input and output
    int errors;  // likewise for its standard error
};

// Returns 0 or an error number. The descriptors do not block. One such process may exist at a time.
int spawn_unseen(char *const arguments[], char *const environment[], struct spawned *process);

// Must be called before the channel is closed.
void forget_channel(void);
