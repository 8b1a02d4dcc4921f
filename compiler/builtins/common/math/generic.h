// Instantiates a .cl file like a template. That file includes this first, and is then included again for
// each length of float and double, with T and N naming the element type and the length.
//
// The code for a vector is thus vector code, and computes in each element what the scalar code does.
#ifndef T
#include "coefficients.h"
#include "common/overloads.h"
#include "notation.h"

#define T float
#include "lengths.h"
#include __BASE_FILE__
#undef N
#undef T

// The scalar double is left to the outermost inclusion, which goes on after this header.
#define T double
#include "lengths.h"
#endif

#include "arithmetic.h"
