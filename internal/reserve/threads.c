#include "../thread/thread.h"

void trefoil_run_blocking(void); // written in Go

static void *run(void *unused) {
    pthread_setname_np(pthread_self(), "trefoil-notify");
    trefoil_run_blocking();
    return NULL;
}

// Returns 0 or an errno.
int start_blocking_thread(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int error = thread_start(&attributes, run, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}
