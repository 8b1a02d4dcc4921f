// Conversions between integers, to which rounding makes no difference.
#include "modes.h"

#define SATURATE(D, S, N)                                                                                    \
    HELPER D##N saturate_##D(S##N x) {                                                                       \
        const S low = (long)LEAST(D) > (long)LEAST(S) ? LEAST(D) : LEAST(S);                                 \
        const S high = DIGITS(D) < DIGITS(S) ? GREATEST(D) : GREATEST(S);                                    \
        return CONVERT(D, N,                                                                                 \
                       __builtin_elementwise_min(__builtin_elementwise_max(x, (S##N)low), (S##N)high));      \
    }

#define IN_MODE(D, S, N, mode)                                                                               \
    OVERLOAD D##N convert_##D##N##mode(S##N x) { return CONVERT(D, N, x); }                                  \
    OVERLOAD D##N convert_##D##N##_sat##mode(S##N x) { return saturate_##D(x); }

#define TO(D) FOR_INTEGERS(FOR_LENGTHS, SATURATE, D) FOR_INTEGERS(FOR_LENGTHS, FOR_MODES, IN_MODE, D)
FOR_INTEGER_RESULTS(TO)
