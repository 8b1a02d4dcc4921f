// shuffle and shuffle2. With a constant mask LLVM turns them into a shufflevector.
#include "common/elements.h"

#define FROM_ONE(M, element) x[mask element & (M - 1)]

#define SHUFFLES(T, M, N)                                                                                    \
    OVERLOAD T##N shuffle(T##M x, VECTOR(UNSIGNED(T), N) mask) { return (T##N)(EACH(N, FROM_ONE, M)); }      \
    OVERLOAD T##N shuffle2(T##M x, T##M y, VECTOR(UNSIGNED(T), N) mask) {                                    \
        T##N from_y = shuffle(y, mask), from_x = shuffle(x, mask);                                           \
        return (mask & (UNSIGNED(T))M) != (UNSIGNED(T))0 ? from_y : from_x;                                  \
    }
#define FROM_LENGTH(T, M) SHUFFLES(T, M, 2) SHUFFLES(T, M, 4) SHUFFLES(T, M, 8) SHUFFLES(T, M, 16)
#define OF_TYPE(T) FROM_LENGTH(T, 2) FROM_LENGTH(T, 4) FROM_LENGTH(T, 8) FROM_LENGTH(T, 16)
FOR_TYPES(OF_TYPE)
