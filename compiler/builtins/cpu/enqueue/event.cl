// The events of kernels that enqueue.
#include "tree.h"

#define NAME(event) __builtin_astype(event, ulong)

// This is CLK_NULL_EVENT.
global void *__null_event(void) { return (global void *)ULONG_MAX; }

NOINLINE ulong new_user_event(global struct LaunchTree *tree) {
    return new_event(tree, CL_SUBMITTED) ?: ULONG_MAX;
}

OVERLOAD clk_event_t create_user_event(void) {
    return __builtin_astype(new_user_event(enqueue_buffer()->tree), clk_event_t);
}

NOINLINE bool is_valid(global struct LaunchTree *tree, ulong event) { return is_live(tree, event); }

OVERLOAD bool is_valid_event(clk_event_t event) { return is_valid(enqueue_buffer()->tree, NAME(event)); }

OVERLOAD void retain_event(clk_event_t event) {
    if (is_valid_event(event))
        ADD(slot_of(enqueue_buffer()->tree, NAME(event))->counts, KERNEL_REFERENCE);
}

OVERLOAD void release_event(clk_event_t event) {
    if (is_valid_event(event))
        release(enqueue_buffer()->tree, NAME(event));
}

NOINLINE void record_event(global struct EnqueueBuffer *buffer, enum RecordKind kind, ulong event,
                           global void *address) {
    global struct EnqueueRecord *record = new_record(buffer, sizeof *record);
    if (record)
        *record = (struct EnqueueRecord){
            sizeof *record, kind, .event = retain_for_record(buffer->tree, event), .address = (ulong)address};
    else
        buffer->overflowed = true;
}

// The library needs a record only if a command waits for the event.
OVERLOAD void set_user_event_status(clk_event_t event, int status) {
    global struct EventSlot *slot = slot_of(enqueue_buffer()->tree, NAME(event));
    int unset = CL_SUBMITTED;
    if (is_valid_event(event) && status <= CL_COMPLETE && EXCHANGE(slot->status, unset, status) &&
        LOAD(slot->awaited))
        record_event(enqueue_buffer(), RECORD_STATUS, NAME(event), NULL);
}

// The durations are stored in any case, so that a bad address faults here, where that fails the kernel.
OVERLOAD void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *value) {
    if (!is_valid_event(event) || name != CLK_PROFILING_COMMAND_EXEC_TIME || !value)
        return;
    global struct EventSlot *slot = slot_of(enqueue_buffer()->tree, NAME(event));
    bool complete = LOAD(slot->timed) == NAME(event);
    for (int i = 0; i < 2; i++)
        ((volatile global ulong *)value)[i] = complete ? slot->durations[i] : 0;
    if (!complete)
        record_event(enqueue_buffer(), RECORD_CAPTURE, NAME(event), value);
}
