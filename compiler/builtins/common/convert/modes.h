// The rounding modes, as suffixes of names.
#pragma once

#include "common/elements.h"

#define FOR_DIRECTED_MODES(M, ...) M(__VA_ARGS__, _rtz) M(__VA_ARGS__, _rtp) M(__VA_ARGS__, _rtn)
#define FOR_MODES(M, ...) M(__VA_ARGS__, ) M(__VA_ARGS__, _rte) FOR_DIRECTED_MODES(M, __VA_ARGS__)

// The greatest number of type F that does not exceed the greatest of the integer type I.
#define GREATEST_WITHIN(F, I) ((F)(GREATEST(I) - (DIGITS(I) > DIGITS(F) ? GREATEST(I) >> DIGITS(F) : 0)))

// FOR_INTEGERS again, for use inside itself.
#define FOR_INTEGER_RESULTS(M) M(char) M(uchar) M(short) M(ushort) M(int) M(uint) M(long) M(ulong)
