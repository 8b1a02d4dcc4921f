// enqueue_kernel and enqueue_marker. Clang calls the first under four names, and the front end has put the
// index of the block in place of the address of its kernel. A child begins when its parent has ended, which
// satisfies every kernel_enqueue_flags_t.
#include "tree.h"

struct literal {
    uint size, alignment;
};

struct request {
    ulong queue;
    uint waits, locals, block;
    const generic ulong *wait_list;
    generic ulong *event;
    const private size_t *local_sizes;
    const private ndrange_t *range;        // null for a marker
    const generic struct literal *literal; // likewise
};

HELPER bool is_valid_range(global struct LaunchTree *tree, const private ndrange_t *range) {
    ulong items = 1, group = 1;
    if (range->workDimension < 1 || range->workDimension > 3)
        return false;
    for (uint d = 0; d < range->workDimension; d++) {
        ulong size = range->globalWorkSize[d], step = range->localWorkSize[d];
        if (__builtin_mul_overflow(items, size, &items) || range->globalWorkOffset[d] > ULONG_MAX - size ||
            (step == 0) != (range->localWorkSize[0] == 0) || step > tree->max_group_size ||
            (step && !tree->non_uniform && size % step))
            return false;
        group *= step;
    }
    return group <= tree->max_group_size;
}

HELPER bool is_valid_wait_list(global struct LaunchTree *tree, const private struct request *r) {
    if (r->wait_list ? r->waits == 0 : r->waits > 0 || !r->range)
        return false;
    for (uint i = 0; i < r->waits; i++)
        if (!is_live(tree, r->wait_list[i]))
            return false;
    return true;
}

HELPER int check(global struct LaunchTree *tree, const private struct request *r) {
    if (r->queue - 1 >= MAX_DEVICE_QUEUES || !tree->queue_exists[r->queue - 1])
        return CLK_INVALID_QUEUE;
    if (r->range && !is_valid_range(tree, r->range))
        return CLK_INVALID_NDRANGE;
    if (!is_valid_wait_list(tree, r))
        return CLK_INVALID_EVENT_WAIT_LIST;
    ulong room = tree->max_local_memory;
    for (uint i = 0; i < r->locals; room -= r->local_sizes[i++]) {
        if (r->local_sizes[i] == 0)
            return CLK_INVALID_ARG_SIZE;
        if (r->local_sizes[i] > room)
            return CLK_OUT_OF_RESOURCES;
    }
    return CLK_SUCCESS;
}

HELPER ulong record_size(const private struct request *r) {
    ulong literal_words = r->literal ? (r->literal->size + 7UL) / 8 : 0;
    return sizeof(struct EnqueueRecord) + sizeof(ulong) * (literal_words + r->waits + r->locals);
}

HELPER void fill(global struct LaunchTree *tree, global struct EnqueueRecord *record,
                 const private struct request *r) {
    global ulong *word = record->words;
    for (uint i = 0; i < r->waits; i++) {
        STORE(slot_of(tree, r->wait_list[i])->awaited, true);
        *word++ = retain_for_record(tree, r->wait_list[i]);
    }
    for (uint i = 0; i < r->locals; i++)
        *word++ = r->local_sizes[i];
    if (r->range) {
        record->range = *r->range;
        __builtin_memcpy(word, r->literal, r->literal->size);
    }
}

NOINLINE int enqueue(global struct EnqueueBuffer *buffer, const private struct request *r) {
    global struct LaunchTree *tree = buffer->tree;
    int error = check(tree, r);
    ulong event = 0, size = record_size(r);
    if (error)
        return error;
    if (r->event && !(event = new_event(tree, CL_QUEUED)))
        return CLK_EVENT_ALLOCATION_FAILURE;
    global struct EnqueueRecord *record =
        ADD(tree->queue_room[r->queue - 1], -size) >= 0 ? new_record(buffer, size) : NULL;
    if (!record) {
        ADD(tree->queue_room[r->queue - 1], size);
        if (event)
            release(tree, event);
        return CLK_DEVICE_QUEUE_FULL;
    }
    *record = (struct EnqueueRecord){
        size, r->range ? RECORD_KERNEL : RECORD_MARKER, r->queue, r->block, r->waits, r->locals, event};
    fill(tree, record, r);
    if (event)
        *r->event = retain_for_record(tree, event);
    return CLK_SUCCESS;
}

int __enqueue_kernel_events_varargs(queue_t queue, int flags, private ndrange_t *range, uint waits,
                                    const generic clk_event_t *wait_list, generic clk_event_t *event,
                                    generic void *block, generic void *literal, uint locals,
                                    private size_t *sizes) {
    struct request r = {
        __builtin_astype(queue, ulong), waits, locals, (ulong)block, (const generic ulong *)wait_list,
        (generic ulong *)event,         sizes, range,  literal};
    return enqueue(enqueue_buffer(), &r);
}

int __enqueue_kernel_basic_events(queue_t queue, int flags, private ndrange_t *range, uint waits,
                                  const generic clk_event_t *wait_list, generic clk_event_t *event,
                                  generic void *block, generic void *literal) {
    return __enqueue_kernel_events_varargs(queue, flags, range, waits, wait_list, event, block, literal, 0,
                                           NULL);
}

int __enqueue_kernel_varargs(queue_t queue, int flags, private ndrange_t *range, generic void *block,
                             generic void *literal, uint locals, private size_t *sizes) {
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, NULL, NULL, block, literal, locals, sizes);
}

int __enqueue_kernel_basic(queue_t queue, int flags, private ndrange_t *range, generic void *block,
                           generic void *literal) {
    return __enqueue_kernel_varargs(queue, flags, range, block, literal, 0, NULL);
}

OVERLOAD int enqueue_marker(queue_t queue, uint waits, const generic clk_event_t *wait_list,
                            generic clk_event_t *event) {
    struct request r = {__builtin_astype(queue, ulong), waits, .wait_list = (const generic ulong *)wait_list,
                        .event = (generic ulong *)event};
    return enqueue(enqueue_buffer(), &r);
}

OVERLOAD queue_t get_default_queue(void) {
    return __builtin_astype(enqueue_buffer()->tree->default_queue, queue_t);
}

// This is CLK_NULL_QUEUE.
global void *__null_queue(void) { return NULL; }
