// The Go runtime aborts the process if it cannot get the memory, threads and descriptors that it needs to
// start. So the stub first acquires and frees as much, and gives an error if that fails.
#include "stub.h"

#include <pthread.h>
#include <stdbool.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

// The runtime maps half of this. The rest allows for one or two malloc arenas, which new threads may create.
#define MEMORY (224ul << 20)
enum { THREADS = 10, DESCRIPTORS = 4 };

static bool can_map(size_t size) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    return memory != MAP_FAILED && munmap(memory, size) == 0;
}

static bool can_open_descriptors(int count) {
    if (count == 0)
        return true;
    int descriptor = eventfd(0, EFD_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool more = can_open_descriptors(count - 1);
    close(descriptor);
    return more;
}

static void *wait_at(void *gate) {
    pthread_rwlock_rdlock(gate);
    pthread_rwlock_unlock(gate);
    return NULL;
}

// The memory is mapped while the threads exist, since their stacks count against the same limits.
static const char *missing_threads_or_memory(void) {
    pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
    pthread_t threads[THREADS];
    int started = 0;
    pthread_rwlock_wrlock(&gate);
    while (started < THREADS && pthread_create(&threads[started], NULL, wait_at, &gate) == 0)
        started++;
    bool mapped = can_map(MEMORY);
    pthread_rwlock_unlock(&gate);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    if (!mapped)
        return "less than 224 MB can be mapped beside the stacks of 10 threads (see ulimit -v and -d)";
    return started < THREADS ? "fewer than 10 threads can be started (see ulimit -u)" : NULL;
}

const char *missing_resource(void) {
    if (!can_open_descriptors(DESCRIPTORS))
        return "fewer than 4 file descriptors are left (see ulimit -n)";
    return missing_threads_or_memory();
}
