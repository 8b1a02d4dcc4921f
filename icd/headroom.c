// The Go runtime aborts the process when it cannot get what it needs, so that is tried out beforehand.
#include "front.h"

#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#define ADDRESS_SPACE (1800ul << 20)
#define WRITABLE_MEMORY (192ul << 20)
enum { THREADS = 10, DESCRIPTORS = 4 };

static bool can_map(size_t size, int protection) {
    void *memory = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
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

static bool can_start_threads(void) {
    pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
    pthread_t threads[THREADS];
    int started = 0;
    pthread_rwlock_wrlock(&gate);
    while (started < THREADS && pthread_create(&threads[started], NULL, wait_at, &gate) == 0)
        started++;
    pthread_rwlock_unlock(&gate);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    return started == THREADS;
}

const char *missing_resource(void) {
    if (!can_map(ADDRESS_SPACE, PROT_NONE))
        return "less than 1800 MB of address space is left (see ulimit -v)";
    if (!can_map(WRITABLE_MEMORY, PROT_READ | PROT_WRITE))
        return "less than 192 MB of memory can be mapped (see ulimit -d)";
    if (!can_open_descriptors(DESCRIPTORS))
        return "fewer than 4 file descriptors are left (see ulimit -n)";
    if (!can_start_threads())
        return "fewer than 10 threads can be started (see ulimit -u)";
    return NULL;
}

// Each thread that calls malloc may take an arena of 64 MB, and a few of those would use up what is left.
void spare_address_space(void) {
    if (!can_map(2 * ADDRESS_SPACE, PROT_NONE))
        mallopt(M_ARENA_MAX, 1);
}
