// Includes the .cl file for each length of vector, and leaves N empty, for the scalar. See generic.h.
#define N 2
#include __BASE_FILE__
#undef N

#define N 3
#include __BASE_FILE__
#undef N

#define N 4
#include __BASE_FILE__
#undef N

#define N 8
#include __BASE_FILE__
#undef N

#define N 16
#include __BASE_FILE__
#undef N

#define N
