// Kernels do not poll the clock. A thread that passes its deadline is sent a SIGSEGV, which Trefoil handles
// anyway, and leaves its kernel as it would after a fault.
#include "deadline.h"

#include "../../../internal/thread/thread.h"
#include "fault.h"
#include "system.h"

#include <pthread.h>
#include <sched.h>

enum { NO_DEADLINE, SIGNALING, SIGNALED_ONCE };

static pthread_mutex_t list_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct deadline *deadlines;

void deadline_set(struct deadline *deadline, uint64_t time) {
    if (!deadline->thread) {
        pthread_mutex_lock(&list_mutex);
        deadline->thread = thread_id();
        deadline->next = deadlines;
        deadlines = deadline;
        pthread_mutex_unlock(&list_mutex);
    }
    deadline->time = time;
}

void deadline_clear(struct deadline *deadline) {
    uint64_t time;
    while ((time = deadline->time) == SIGNALING ||
           !atomic_compare_exchange_strong(&deadline->time, &time, NO_DEADLINE))
        sched_yield();
    if (time == SIGNALED_ONCE) { // Unblock the signal for a moment, in case it is still pending.
        sigset_t mask, faults = fault_signals();
        pthread_sigmask(SIG_UNBLOCK, &faults, &mask);
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
    }
}

bool deadline_passed(const struct deadline *deadline) {
    uint64_t time = deadline->time;
    return time == SIGNALING || time == SIGNALED_ONCE;
}

void deadline_destroy(struct deadline *deadline) {
    if (!deadline->thread)
        return;
    pthread_mutex_lock(&list_mutex);
    struct deadline **link = &deadlines;
    while (*link != deadline)
        link = &(*link)->next;
    *link = deadline->next;
    pthread_mutex_unlock(&list_mutex);
}

bool is_deadline_signal(const siginfo_t *info) {
    return info->si_code == SI_QUEUE && info->si_value.sival_ptr == &deadlines;
}

static void send_signal(pid_t thread) {
    fault_handler_install(false);
    siginfo_t info = {.si_signo = SIGSEGV, .si_code = SI_QUEUE};
    info.si_pid = getpid();
    info.si_value.sival_ptr = &deadlines;
    syscall(SYS_rt_tgsigqueueinfo, info.si_pid, thread, SIGSEGV, &info);
}

// A signal is ignored outside compiled code, so each call sends another until the thread has stopped.
void deadlines_enforce(void) {
    uint64_t now = now_ns();
    pthread_mutex_lock(&list_mutex);
    for (struct deadline *deadline = deadlines; deadline; deadline = deadline->next) {
        uint64_t time = deadline->time;
        if (time != NO_DEADLINE && time < now &&
            atomic_compare_exchange_strong(&deadline->time, &time, SIGNALING)) {
            send_signal(deadline->thread);
            deadline->time = SIGNALED_ONCE;
        }
    }
    pthread_mutex_unlock(&list_mutex);
}
