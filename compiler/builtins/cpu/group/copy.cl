// Async copies. One thread runs a whole work-group, so the first work-item makes each copy at once, and
// waiting for it is a barrier.
#include "common/overloads.h"
#include "cpu/primitives.h"

#define COPIES(to, from, T, N)                                                                               \
    OVERLOAD event_t async_work_group_copy(to T##N *target, const from T##N *source, size_t count,           \
                                           event_t event) {                                                  \
        if (get_local_linear_id() == 0)                                                                      \
            __builtin_memcpy(target, source, count * sizeof(T##N));                                          \
        return event;                                                                                        \
    }                                                                                                        \
    OVERLOAD event_t async_work_group_strided_copy(to T##N *target, const from T##N *source, size_t count,   \
                                                   size_t stride, event_t event) {                           \
        return async_work_group_copy_2D2D(target, 0, source, 0, sizeof(T##N), 1, count, STRIDE_IN_##from,    \
                                          STRIDE_IN_##to, event);                                            \
    }
#define STRIDE_IN_global stride
#define STRIDE_IN_local 1

// Offsets, lines and planes are measured in elements.
#define BLOCK_COPIES(to, from)                                                                               \
    OVERLOAD event_t async_work_group_copy_2D2D(                                                             \
        to void *target, size_t target_offset, const from void *source, size_t source_offset, size_t size,   \
        size_t width, size_t lines, size_t source_line, size_t target_line, event_t event) {                 \
        if (get_local_linear_id() == 0)                                                                      \
            for (size_t i = 0; i < lines; i++)                                                               \
                __builtin_memcpy((to char *)target + (target_offset + i * target_line) * size,               \
                                 (const from char *)source + (source_offset + i * source_line) * size,       \
                                 width * size);                                                              \
        return event;                                                                                        \
    }                                                                                                        \
    OVERLOAD event_t async_work_group_copy_3D3D(                                                             \
        to void *target, size_t target_offset, const from void *source, size_t source_offset, size_t size,   \
        size_t width, size_t lines, size_t planes, size_t source_line, size_t source_plane,                  \
        size_t target_line, size_t target_plane, event_t event) {                                            \
        for (size_t i = 0; i < planes; i++)                                                                  \
            async_work_group_copy_2D2D(target, target_offset + i * target_plane, source,                     \
                                       source_offset + i * source_plane, size, width, lines, source_line,    \
                                       target_line, event);                                                  \
        return event;                                                                                        \
    }

BLOCK_COPIES(local, global)
BLOCK_COPIES(global, local)
FOR_TYPES(FOR_LENGTHS, COPIES, local, global)
FOR_TYPES(FOR_LENGTHS, COPIES, global, local)

OVERLOAD void wait_group_events(int count, private event_t *events) { __barrier(); }
OVERLOAD void wait_group_events(int count, generic event_t *events) { __barrier(); }

// A hint, which the CPU's own prefetchers make needless: a work-group reads memory in long runs.
#define PREFETCH(T, N)                                                                                       \
    OVERLOAD void prefetch(const global T##N *p, size_t count) {}
FOR_TYPES(FOR_LENGTHS, PREFETCH)
