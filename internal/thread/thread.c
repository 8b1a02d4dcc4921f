#include "thread.h"

static const int faults[] = {FAULT_SIGNALS};

sigset_t fault_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigaddset(&set, faults[i]);
    return set;
}

sigset_t block_host_signals(void) {
    sigset_t blocked, old;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &old);
    return old;
}

int thread_start(pthread_attr_t *attributes, void *(*function)(void *), void *argument) {
    pthread_attr_setdetachstate(attributes, PTHREAD_CREATE_DETACHED);
    sigset_t old = block_host_signals();
    int error = pthread_create(&(pthread_t){0}, attributes, function, argument);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return error;
}
