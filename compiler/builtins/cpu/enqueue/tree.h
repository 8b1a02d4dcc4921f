// The state that the kernels of a launch tree share with the library: their events, and the enqueue buffer.
#pragma once

#include "common/launch.h"

// Loops over these stay in NOINLINE functions, or they would keep the whole kernel from being vectorized.
#define LOAD(object) __atomic_load_n(&(object), __ATOMIC_SEQ_CST)
#define STORE(object, value) __atomic_store_n(&(object), value, __ATOMIC_SEQ_CST)
#define ADD(object, value) __atomic_add_fetch(&(object), value, __ATOMIC_SEQ_CST)
#define EXCHANGE(object, expected, value)                                                                    \
    __atomic_compare_exchange_n(&(object), &(expected), value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

HELPER global struct EnqueueBuffer *enqueue_buffer(void) {
    return (global struct EnqueueBuffer *)LAUNCH(enqueue_buffer);
}

HELPER global struct EventSlot *slot_of(global struct LaunchTree *tree, ulong event) {
    return &tree->events[event % MAX_DEVICE_EVENTS];
}

HELPER bool is_live(global struct LaunchTree *tree, ulong event) {
    global struct EventSlot *slot = slot_of(tree, event);
    return LOAD(slot->counts) >= KERNEL_REFERENCE && LOAD(slot->name) == event;
}

// Returns an event with one reference, or zero.
HELPER ulong new_event(global struct LaunchTree *tree, int status) {
    if (ADD(tree->events_alive, 1) > MAX_DEVICE_EVENTS) {
        ADD(tree->events_alive, -1);
        return 0;
    }
    for (;;) {
        ulong event = ADD(tree->event_cursor, 1), none = 0;
        global struct EventSlot *slot = slot_of(tree, event);
        if (EXCHANGE(slot->counts, none, KERNEL_REFERENCE)) {
            slot->status = status;
            slot->awaited = false;
            STORE(slot->name, event);
            return event;
        }
    }
}

HELPER void release(global struct LaunchTree *tree, ulong event) {
    if (ADD(slot_of(tree, event)->counts, -KERNEL_REFERENCE) == 0)
        ADD(tree->events_alive, -1);
}

// Keeps an event's slot until the library has read the record that names it.
HELPER ulong retain_for_record(global struct LaunchTree *tree, ulong event) {
    ADD(slot_of(tree, event)->counts, 1);
    return event;
}

HELPER global struct EnqueueRecord *new_record(global struct EnqueueBuffer *buffer, ulong size) {
    for (ulong used = LOAD(buffer->used); size <= buffer->capacity - used;)
        if (EXCHANGE(buffer->used, used, used + size))
            return (global struct EnqueueRecord *)&buffer->records[used];
    return NULL;
}
