// vload and vstore, and their forms for halves.
#include "common/convert/modes.h"

// A packed vector needs only its element's alignment. One of 3 would be accessed as 4.
#define PACKED(T, N) typedef T##N packed_##T##N __attribute__((aligned(sizeof(T))));
FOR_TYPES(FOR_LENGTHS, PACKED)

#define LOAD(space, T, N, p) JOIN(LOAD_, IS_THREE(N))(space, T, N, (p))
#define LOAD_no(space, T, N, p) (*(const space packed_##T##N *)p)
#define LOAD_yes(space, T, N, p) ((T##N)(p[0], p[1], p[2]))
#define STORE(space, T, N, p, x) ASSIGN(space, T, N, (space packed_##T##N *)(p), x)

#define VLOAD(space, T, N)                                                                                   \
    OVERLOAD T##N vload##N(size_t offset, const space T *p) { return LOAD(space, T, N, p + offset * N); }
FOR_SPACES(FOR_TYPES, FOR_VECTOR_LENGTHS, VLOAD)

#define VSTORE(space, T, N)                                                                                  \
    OVERLOAD void vstore##N(T##N x, size_t offset, space T *p) { STORE(space, T, N, p + offset * N, x); }
FOR_WRITABLE_SPACES(FOR_TYPES, FOR_VECTOR_LENGTHS, VSTORE)

// The halves between one vector and the next: vloada_half3 and vstorea_half3 skip a fourth.
#define STRIDE(N) BY_LENGTH(N, 1, N)
#define STRIDE_a(N) vec_step(half##N)

#define VLOAD_HALF(name, STRIDE_OF, space, N)                                                                \
    OVERLOAD float##N name##N(size_t offset, const space half *p) {                                          \
        return CONVERT(float, N, LOAD(space, half, N, p + offset * STRIDE_OF(N)));                           \
    }
FOR_SPACES(FOR_LENGTHS, VLOAD_HALF, vload_half, STRIDE)
FOR_SPACES(FOR_VECTOR_LENGTHS, VLOAD_HALF, vloada_half, STRIDE_a)

#define VSTORE_HALF(name, STRIDE_OF, T, space, N, mode)                                                      \
    OVERLOAD void name##N##mode(T##N x, size_t offset, space half *p) {                                      \
        half##N rounded = convert_half##N##mode(x);                                                          \
        STORE(space, half, N, p + offset * STRIDE_OF(N), rounded);                                           \
    }
FOR_WRITABLE_SPACES(FOR_LENGTHS, FOR_MODES, VSTORE_HALF, vstore_half, STRIDE, float)
FOR_WRITABLE_SPACES(FOR_LENGTHS, FOR_MODES, VSTORE_HALF, vstore_half, STRIDE, double)
FOR_WRITABLE_SPACES(FOR_VECTOR_LENGTHS, FOR_MODES, VSTORE_HALF, vstorea_half, STRIDE_a, float)
FOR_WRITABLE_SPACES(FOR_VECTOR_LENGTHS, FOR_MODES, VSTORE_HALF, vstorea_half, STRIDE_a, double)
