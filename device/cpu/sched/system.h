// The clock, futexes, and annotations for ThreadSanitizer.
#pragma once

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MICROSECOND 1000

// Signal handlers read these variables, and the default TLS model may allocate on first use.
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

static inline uint64_t now_ns(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (uint64_t)t.tv_sec * 1000000000 + t.tv_nsec;
}

static inline pid_t thread_id(void) { return syscall(SYS_gettid); }

static inline void futex_wait(_Atomic uint32_t *word, uint32_t value) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL);
}

static inline void futex_wake(_Atomic uint32_t *word) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1); }

// If the host uses ThreadSanitizer, that sees the workers' calls of memcpy but not their atomics. These tell
// it of the synchronization.
#ifdef __tsan_acquire
#define tsan_acquire __tsan_acquire
#define tsan_release __tsan_release
#else
#define tsan_acquire(token)
#define tsan_release(token)
#endif
