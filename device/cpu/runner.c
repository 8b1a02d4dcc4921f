#include "runner.h"

#include "arch.h"
#include "system.h"

#include <pthread.h>
#include <sys/mman.h>

typedef void entry_point(const void *args, const void *launch, void *local, void *scratch, uint64_t first,
                         uint64_t end);

enum {
    GUARD_SIZE = 64 << 10,
    STACK_SIZE = 8 << 20, // Private variables are in scratch memory, so this only takes spilled registers.
    // Programs that other runtimes accept read a little way outside their local arrays, and compiled
    // code rewrites inactive lanes up to 2 KiB outside. The margins also keep local and scratch memory from
    // having the same low address bits.
    LOCAL_MARGIN = 4096 + 1024,
    SCRATCH_MARGIN = 4096 + 3072,
    KEPT_SIZE = 16 << 20,
    CHECK_INTERVAL = 50 * MICROSECOND,
};

static PER_THREAD struct runner *current;
static pthread_key_t owner_key;

// The host's threads take turns with this runner if there is no memory for one of their own.
static struct runner *_Atomic reserve;
static pthread_mutex_t lending = PTHREAD_MUTEX_INITIALIZER;

static void unmap(struct block *block) {
    if (block->start)
        munmap(block->start - GUARD_SIZE, block->size + 2 * GUARD_SIZE);
    *block = (struct block){0};
}

static bool grow(struct block *block, size_t size) {
    if (size <= block->size)
        return true;
    unmap(block);
    size = (size + GUARD_SIZE - 1) / GUARD_SIZE * GUARD_SIZE;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
    char *guard = mmap(NULL, size + 2 * GUARD_SIZE, PROT_NONE, flags, -1, 0);
    if (guard == MAP_FAILED)
        return false;
    *block = (struct block){guard + GUARD_SIZE, size};
    if (mprotect(block->start, size, PROT_READ | PROT_WRITE) != 0)
        unmap(block);
    return block->start != NULL;
}

bool blocks_fit(struct blocks *blocks, const struct job *job) {
    return grow(&blocks->stack, STACK_SIZE) && grow(&blocks->local, job->local_size + 2 * LOCAL_MARGIN) &&
           grow(&blocks->scratch, job->scratch_size + 2 * SCRATCH_MARGIN);
}

void blocks_trim(struct blocks *blocks, size_t limit) {
    struct block *all[] = {&blocks->stack, &blocks->local, &blocks->scratch};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (all[i]->size > limit)
            unmap(all[i]);
}

static void trim(struct runner *runner, size_t limit) {
    blocks_trim(&runner->own, limit);
    blocks_trim(&runner->spare, limit);
}

// With malloc, each worker would take an arena of the C library's.
struct runner *runner_create(void) {
    struct runner *runner =
        mmap(NULL, sizeof *runner, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (runner == MAP_FAILED)
        return NULL;
    runner->running = &runner->own;
    if (blocks_fit(&runner->own, &(struct job){0}))
        return runner;
    runner_destroy(runner);
    return NULL;
}

void runner_destroy(struct runner *runner) {
    deadline_destroy(&runner->deadline);
    trim(runner, 0);
    munmap(runner, sizeof *runner);
}

static void end_thread(void *runner) {
    current = NULL;
    runner_destroy(runner);
}

__attribute__((constructor)) static void create_key(void) { pthread_key_create(&owner_key, end_thread); }

void runner_adopt(struct runner *runner) { pthread_setspecific(owner_key, current = runner); }

bool runner_reserve(void) {
    if (reserve)
        return true;
    pthread_mutex_lock(&lending);
    bool exists = reserve || (reserve = runner_create());
    pthread_mutex_unlock(&lending);
    return exists;
}

static void borrow_reserve(void) {
    pthread_mutex_lock(&lending);
    if (!(current = reserve))
        pthread_mutex_unlock(&lending);
}

static void return_reserve(void) {
    deadline_destroy(&reserve->deadline);
    *reserve = (struct runner){.own = reserve->own, .spare = reserve->spare, .running = &reserve->own};
    current = NULL;
    pthread_mutex_unlock(&lending);
}

struct runner *runner_acquire(const struct job *job) {
    if (!current)
        runner_adopt(runner_create());
    if (!current)
        borrow_reserve();
    if (!current || blocks_fit(&current->own, job))
        return current;
    runner_release(current);
    return NULL;
}

void runner_release(struct runner *runner) {
    trim(runner, KEPT_SIZE);
    if (runner == reserve)
        return_reserve();
}

static char *local_memory(struct blocks *blocks) { return blocks->local.start + LOCAL_MARGIN; }

static char *scratch_memory(struct blocks *blocks) { return blocks->scratch.start + SCRATCH_MARGIN; }

// Compiled code keeps the number of its work-group just before scratch memory.
static volatile uint64_t *progress(struct blocks *blocks) { return (uint64_t *)scratch_memory(blocks) - 1; }

// Before that, audited code leaves the number of a false conclusion.
static volatile uint32_t *conclusion(struct blocks *blocks) { return (uint32_t *)(progress(blocks) - 1); }

void blocks_run(struct blocks *blocks, const struct job *job, uint64_t first, uint64_t end) {
    *progress(blocks) = first;
    blocks->end = end;
    ((entry_point *)job->entry)((void *)job->args, (void *)job->launch, local_memory(blocks),
                                scratch_memory(blocks), first, end);
}

// Each look costs a system call, so launches in quick succession only get the likeliest one.
void runner_check_signals(struct runner *runner, const struct job *job) {
    runner->checked &= job->hurried;
    if (runner->checked || job->harmless)
        return;
    runner->checked = true;
    uint64_t now = now_ns();
    bool thorough = now - runner->checked_at > CHECK_INTERVAL;
    faults_catch(thorough);
    if (!thorough)
        return;
    sigset_t mask, faults = fault_signals();
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    sigandset(&mask, &mask, &faults);
    runner->blocks_faults = !sigisemptyset(&mask);
    runner->checked_at = now;
}

bool runner_guard(struct runner *runner, const struct job *job, void (*work)(void *), void *argument) {
    sigset_t mask;
    if (runner->blocks_faults) {
        sigset_t faults = fault_signals();
        pthread_sigmask(SIG_UNBLOCK, &faults, &mask);
    }
    runner->outcome.failure = NO_FAILURE;
    if (job->deadline)
        deadline_set(&runner->deadline, job->deadline);
    call_on_stack(work, argument, runner->own.stack.start + runner->own.stack.size, (void **)&runner->escape);
    runner->escape = NULL;
    if (job->deadline)
        deadline_clear(&runner->deadline);
    if (runner->blocks_faults)
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return runner->outcome.failure == NO_FAILURE;
}

bool runner_abort(const siginfo_t *info, void *context) {
    struct runner *runner = current;
    if (!runner || !runner->escape)
        return false;
    struct blocks *blocks = runner->running;
    uintptr_t address = (uintptr_t)info->si_addr;
    bool overflow = (uintptr_t)blocks->stack.start - address - 1 < GUARD_SIZE;
    runner->outcome = (struct outcome){
        .failure = overflow ? STACK_OVERFLOW : SIGNALED,
        .signal = info->si_signo,
        .address = address,
        .has_address = info->si_code != SI_KERNEL,
        .local = (uintptr_t)local_memory(blocks),
        .unit = *progress(blocks),
        .end = blocks->end,
        .conclusion = info->si_signo == SIGILL ? *conclusion(blocks) : 0,
    };
    *conclusion(blocks) = 0;
    escape_to(context, runner->escape);
    return true;
}

struct outcome blocks_time_out(struct blocks *blocks) {
    return (struct outcome){.failure = TIMED_OUT, .unit = *progress(blocks), .end = blocks->end};
}

void runner_interrupt(void *context) {
    struct runner *runner = current;
    if (!runner || !runner->escape || !deadline_passed(&runner->deadline))
        return;
    struct blocks *blocks = runner->running;
    bool on_stack = stack_pointer_of(context) - (uintptr_t)blocks->stack.start < blocks->stack.size;
    if (on_stack && !(runner->has_coroutines && blocks == &runner->own)) {
        runner->outcome = blocks_time_out(blocks);
        escape_to(context, runner->escape);
    }
}
