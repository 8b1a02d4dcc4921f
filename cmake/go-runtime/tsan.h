// ThreadSanitizer cannot see how Go's threads synchronize. With -fsanitize=thread, cgo tells it at each
// passage between Go and C. This header comes before all of the core's C, and makes those calls do nothing in
// a host that lacks the sanitizer.
#ifndef __ASSEMBLER__

void __tsan_acquire(void *) __attribute__((weak));
void __tsan_release(void *) __attribute__((weak));

static inline void acquire_if_sanitized(void *token) {
    if (__tsan_acquire)
        __tsan_acquire(token);
}

static inline void release_if_sanitized(void *token) {
    if (__tsan_release)
        __tsan_release(token);
}

#define __tsan_acquire acquire_if_sanitized
#define __tsan_release release_if_sanitized

#endif
