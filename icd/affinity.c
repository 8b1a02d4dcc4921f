// Which CPUs the process may use. That is the affinity of its first thread, as taskset and mpirun set it,
// unless an OpenMP runtime has bound that thread to one of them.
#include "stub.h"

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool openmp_may_bind(void) {
    static const char *const variables[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
                                            "KMP_AFFINITY"};
    for (size_t i = 0; i < COUNT(variables); i++)
        if (getenv(variables[i]))
            return true;
    return false;
}

static void add_other_threads(cpu_set_t *cpus) {
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return;
    cpu_set_t more;
    for (struct dirent *thread; (thread = readdir(threads));)
        if (atoi(thread->d_name) > 0 && sched_getaffinity(atoi(thread->d_name), sizeof more, &more) == 0)
            CPU_OR(cpus, cpus, &more);
    closedir(threads);
}

// An OpenMP runtime lists the CPUs that the process had as its "places". GCC's binds the thread that loads
// it. LLVM's and Intel's bind the first thread that calls them, so they are called only if that is already
// bound.
static void add_places(cpu_set_t *cpus, void *runtime) {
    int (*count_places)(void) = dlsym(runtime, "omp_get_num_places");
    int (*count_cpus)(int) = dlsym(runtime, "omp_get_place_num_procs");
    void (*list_cpus)(int, int *) = dlsym(runtime, "omp_get_place_proc_ids");
    cpu_set_t own;
    bool is_bound = syscall(SYS_gettid) == getpid() && sched_getaffinity(0, sizeof own, &own) == 0 &&
                    CPU_COUNT(&own) == 1;
    if (!count_places || !count_cpus || !list_cpus || (dlsym(runtime, "__kmpc_fork_call") && !is_bound))
        return;
    for (int place = 0; place < count_places(); place++) {
        int count = count_cpus(place), ids[count + 1];
        list_cpus(place, ids);
        for (int i = 0; i < count; i++)
            CPU_SET(ids[i], cpus);
    }
}

// A process can hold several OpenMP runtimes: each Python package bundles a copy under a name of its own.
struct copies {
    const char *paths[16];
    size_t count;
};

static int note_runtime(struct dl_phdr_info *library, size_t size, void *argument) {
    struct copies *copies = argument;
    const char *path = library->dlpi_name;
    if (strstr(path, "libgomp") || strstr(path, "libomp") || strstr(path, "libiomp"))
        copies->paths[copies->count++] = path;
    return copies->count == COUNT(copies->paths);
}

static void add_places_of_runtimes(cpu_set_t *cpus) {
    struct copies copies = {0};
    dl_iterate_phdr(note_runtime, &copies);
    for (size_t i = 0; i < copies.count; i++) {
        void *runtime = dlopen(copies.paths[i], RTLD_LAZY | RTLD_NOLOAD);
        if (runtime) {
            add_places(cpus, runtime);
            dlclose(runtime);
        }
    }
    dlerror(); // The host must not find the failure of a dlsym here.
}

bool process_cpus(cpu_set_t *cpus) {
    if (sched_getaffinity(getpid(), sizeof *cpus, cpus) != 0)
        return false;
    if (openmp_may_bind()) {
        add_other_threads(cpus);
        add_places_of_runtimes(cpus);
    }
    return true;
}
