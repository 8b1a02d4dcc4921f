// The ranges of child kernels, and the queries about their work-groups.
#include "tree.h"

HELPER ndrange_t range_of(uint dimensions, const size_t *offset, const size_t *size, const size_t *step) {
    ndrange_t range = {dimensions};
    for (uint d = 0; d < dimensions; d++) {
        range.globalWorkOffset[d] = offset ? offset[d] : 0;
        range.globalWorkSize[d] = size[d];
        range.localWorkSize[d] = step ? step[d] : 0;
    }
    return range;
}

OVERLOAD ndrange_t ndrange_1D(size_t size) { return range_of(1, NULL, &size, NULL); }
OVERLOAD ndrange_t ndrange_1D(size_t size, size_t step) { return range_of(1, NULL, &size, &step); }
OVERLOAD ndrange_t ndrange_1D(size_t offset, size_t size, size_t step) {
    return range_of(1, &offset, &size, &step);
}

#define RANGES(n)                                                                                            \
    OVERLOAD ndrange_t ndrange_##n##D(const size_t size[n]) { return range_of(n, NULL, size, NULL); }        \
    OVERLOAD ndrange_t ndrange_##n##D(const size_t size[n], const size_t step[n]) {                          \
        return range_of(n, NULL, size, step);                                                                \
    }                                                                                                        \
    OVERLOAD ndrange_t ndrange_##n##D(const size_t offset[n], const size_t size[n], const size_t step[n]) {  \
        return range_of(n, offset, size, step);                                                              \
    }

RANGES(2)
RANGES(3)

HELPER uint sub_group_size(void) { return enqueue_buffer()->tree->sub_group_size; }

uint __get_kernel_work_group_size_impl(generic void *block, generic void *literal) {
    return enqueue_buffer()->tree->max_group_size;
}

uint __get_kernel_preferred_work_group_size_multiple_impl(generic void *block, generic void *literal) {
    return sub_group_size();
}

// Gives a range a local size if it has none. In a program that asks about the sub-groups of its children,
// the front end calls this for each range that is enqueued, so that the answers hold.
__attribute__((noinline)) void __choose_local_size(private ndrange_t *range) {
    for (uint d = 0; d < range->workDimension && d < 3; d++)
        if (range->localWorkSize[d] != 0)
            return;
    ulong room = 256;
    for (uint d = 0; d < range->workDimension && d < 3; d++) {
        ulong size = clamp(range->globalWorkSize[d], 1UL, room);
        while (range->globalWorkSize[d] % size != 0)
            size--;
        range->localWorkSize[d] = size;
        room /= size;
    }
}

HELPER uint group_size(const private ndrange_t *asked) {
    ndrange_t range = *asked;
    __choose_local_size(&range);
    ulong items = 1;
    for (uint d = 0; d < range.workDimension && d < 3; d++)
        items *= range.localWorkSize[d];
    return items;
}

uint __get_kernel_sub_group_count_for_ndrange_impl(private ndrange_t *range, generic void *block,
                                                   generic void *literal) {
    return (group_size(range) + sub_group_size() - 1) / sub_group_size();
}

uint __get_kernel_max_sub_group_size_for_ndrange_impl(private ndrange_t *range, generic void *block,
                                                      generic void *literal) {
    return min(group_size(range), sub_group_size());
}
