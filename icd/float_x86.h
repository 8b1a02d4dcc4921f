// The floating-point state of x86-64. Go expects the default one, and the host expects its own back,
// flags included. fegetenv and fesetenv would cost more than the rest of a short call.
#pragma once

#include <xmmintrin.h>

typedef unsigned float_state;

// Sets the default modes, and returns the state to restore.
static inline float_state enter_default_float_state(void) {
    float_state host = _mm_getcsr();
    if ((host & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK)
        _mm_setcsr(_MM_MASK_MASK);
    return host;
}

static inline void restore_float_state(float_state host) {
    if (_mm_getcsr() != host)
        _mm_setcsr(host);
}
