// The events of kernels that enqueue.
#include "family.h"

#define NAME(event) __builtin_astype(event, ulong)

// This is CLK_NULL_EVENT.
global void *__null_event(void) { return (global void *)ULONG_MAX; }

APART ulong new_user_event(global struct family *family) {
    return new_event(family, CL_SUBMITTED) ?: ULONG_MAX;
}

OVERLOAD clk_event_t create_user_event(void) {
    return __builtin_astype(new_user_event(outbox()->family), clk_event_t);
}

APART bool is_valid(global struct family *family, ulong event) { return is_live(family, event); }

OVERLOAD bool is_valid_event(clk_event_t event) { return is_valid(outbox()->family, NAME(event)); }

OVERLOAD void retain_event(clk_event_t event) {
    if (is_valid_event(event))
        ADD(slot_of(outbox()->family, NAME(event))->counts, KERNEL_REFERENCE);
}

OVERLOAD void release_event(clk_event_t event) {
    if (is_valid_event(event))
        release(outbox()->family, NAME(event));
}

APART void tell(global struct outbox *box, enum kind kind, ulong event, global void *address) {
    global struct record *record = new_record(box, sizeof *record);
    if (record)
        *record = (struct record){sizeof *record, kind, .event = mention(box->family, event),
                                  .address = (ulong)address};
    else
        box->overflowed = true;
}

// The library only hears of an event that a command waits for.
OVERLOAD void set_user_event_status(clk_event_t event, int status) {
    global struct slot *slot = slot_of(outbox()->family, NAME(event));
    int unset = CL_SUBMITTED;
    if (is_valid_event(event) && status <= CL_COMPLETE && EXCHANGE(slot->status, unset, status) &&
        LOAD(slot->awaited))
        tell(outbox(), STATUS, NAME(event), NULL);
}

// The durations are stored in any case, so that a bad address faults here, where that fails the kernel.
OVERLOAD void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *value) {
    if (!is_valid_event(event) || name != CLK_PROFILING_COMMAND_EXEC_TIME || !value)
        return;
    global struct slot *slot = slot_of(outbox()->family, NAME(event));
    bool complete = LOAD(slot->timed) == NAME(event);
    for (int i = 0; i < 2; i++)
        ((volatile global ulong *)value)[i] = complete ? slot->durations[i] : 0;
    if (!complete)
        tell(outbox(), CAPTURE, NAME(event), value);
}
