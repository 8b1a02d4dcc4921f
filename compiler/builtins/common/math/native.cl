// The half_ and native_ forms. The former must be right on special values, so they are the precise
// functions. The latter are the __relaxed_ forms of fast math, which leave out a term of a polynomial, the
// extra precision of a reduction or a logarithm, the path for huge arguments, or the test for a NaN.
#include "common/overloads.h"

#define UNARY(name, meaning, N)                                                                              \
    OVERLOAD float##N meaning(float##N);                                                                     \
    OVERLOAD float##N name(float##N x) { return meaning(x); }

#define BINARY(name, meaning, N)                                                                             \
    OVERLOAD float##N meaning(float##N, float##N);                                                           \
    OVERLOAD float##N name(float##N x, float##N y) { return meaning(x, y); }

#define DIVISION(form, N)                                                                                    \
    OVERLOAD float##N form##_divide(float##N x, float##N y) { return x / y; }                                \
    OVERLOAD float##N form##_recip(float##N x) { return 1 / x; }

#define FORMS(M, name, fast) FOR_LENGTHS(M, half_##name, name) FOR_LENGTHS(M, native_##name, fast)

FORMS(UNARY, cos, __relaxed_cos)
FORMS(UNARY, exp, __relaxed_exp)
FORMS(UNARY, exp10, __relaxed_exp10)
FORMS(UNARY, exp2, exp2)
FORMS(UNARY, log, __relaxed_log)
FORMS(UNARY, log10, log10)
FORMS(UNARY, log2, log2)
FORMS(UNARY, rsqrt, rsqrt)
FORMS(UNARY, sin, __relaxed_sin)
FORMS(UNARY, sqrt, __relaxed_sqrt)
FORMS(UNARY, tan, __relaxed_tan)
FORMS(BINARY, powr, __relaxed_powr)
FOR_LENGTHS(DIVISION, half)
FOR_LENGTHS(DIVISION, native)
