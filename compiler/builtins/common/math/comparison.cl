// The functions of signs, of order and of NaNs.
#include "generic.h"

OVERLOAD real fabs(real x) { return magnitude(x); }
OVERLOAD real copysign(real x, real y) { return with_sign(x, y); }
OVERLOAD real fdim(real x, real y) { return choose(x <= y, 0, x - y); }
OVERLOAD real nan(word code) { return from_bits(code | bits_of(INFINITY) | bits_of(SMALLEST_NORMAL / 2)); }

// LLVM's own minimum and maximum may give either of two zeros, depending on what is constant.
OVERLOAD real __relaxed_fmax(real x, real y) { return larger(y, x); }
OVERLOAD real __relaxed_fmin(real x, real y) { return smaller(y, x); }
OVERLOAD real fmax(real x, real y) { return choose(y != y, x, larger(y, x)); }
OVERLOAD real fmin(real x, real y) { return choose(y != y, x, smaller(y, x)); }

#if N + 0
OVERLOAD real fmax(real x, T y) { return fmax(x, REAL(y)); }
OVERLOAD real fmin(real x, T y) { return fmin(x, REAL(y)); }
#endif

OVERLOAD real maxmag(real x, real y) {
    return choose(magnitude(x) > magnitude(y), x, choose(magnitude(y) > magnitude(x), y, fmax(x, y)));
}

OVERLOAD real minmag(real x, real y) {
    return choose(magnitude(x) < magnitude(y), x, choose(magnitude(y) < magnitude(x), y, fmin(x, y)));
}
