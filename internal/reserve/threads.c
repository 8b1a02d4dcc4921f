#include <pthread.h>
#include <signal.h>

void trefoil_run_blocking(void); // written in Go

static void *run(void *unused) {
    pthread_setname_np(pthread_self(), "trefoil-notify");
    trefoil_run_blocking();
    return NULL;
}

// Returns 0 or an errno. Like all of Trefoil's threads, this one takes no signal but faults.
int start_blocking_thread(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t mask, own;
    sigfillset(&mask);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&mask, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_sigmask(SIG_SETMASK, &mask, &own);
    int error = pthread_create(&(pthread_t){0}, &attributes, run, NULL);
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}
