// What kernels that enqueue share with the library. binary/family.go explains the types.
#pragma once

#include "common/launch.h"
#include "common/overloads.h"

enum { MAX_QUEUES = 16, MAX_EVENTS = 1 << 15 };

#define KERNEL_REFERENCE (1UL << 32)

struct slot {
    ulong name, counts;
    int status;
    uint awaited;
    ulong timed, durations[2];
};

struct family {
    bool queue_exists[MAX_QUEUES];
    ulong default_queue, non_uniform, max_group_size, sub_group_size, max_local_memory;
    __attribute__((aligned(128))) long queue_room[MAX_QUEUES];
    long events_alive;
    ulong event_cursor;
    struct slot events[MAX_EVENTS];
};

struct outbox {
    global struct family *family;
    ulong capacity, overflowed;
    __attribute__((aligned(128))) ulong used;
    __attribute__((aligned(128))) char records[];
};

enum kind { KERNEL, MARKER, STATUS, CAPTURE };

struct record {
    uint size, kind, queue, block, waits, locals;
    ulong event, address;
    ndrange_t range;
    ulong words[];
};

// Loops over atomics would cost the whole kernel its vectors, so they stay in functions of their own.
#define APART static __attribute__((noinline))

#define LOAD(object) __atomic_load_n(&(object), __ATOMIC_SEQ_CST)
#define STORE(object, value) __atomic_store_n(&(object), value, __ATOMIC_SEQ_CST)
#define ADD(object, value) __atomic_add_fetch(&(object), value, __ATOMIC_SEQ_CST)
#define EXCHANGE(object, expected, value)                                                                    \
    __atomic_compare_exchange_n(&(object), &(expected), value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

HELPER global struct outbox *outbox(void) { return (global struct outbox *)__launch_word(LAUNCH_OUTBOX); }

HELPER global struct slot *slot_of(global struct family *family, ulong event) {
    return &family->events[event % MAX_EVENTS];
}

HELPER bool is_live(global struct family *family, ulong event) {
    global struct slot *slot = slot_of(family, event);
    return LOAD(slot->counts) >= KERNEL_REFERENCE && LOAD(slot->name) == event;
}

// Returns an event with one reference, or zero.
HELPER ulong new_event(global struct family *family, int status) {
    if (ADD(family->events_alive, 1) > MAX_EVENTS) {
        ADD(family->events_alive, -1);
        return 0;
    }
    for (;;) {
        ulong event = ADD(family->event_cursor, 1), none = 0;
        global struct slot *slot = slot_of(family, event);
        if (EXCHANGE(slot->counts, none, KERNEL_REFERENCE)) {
            slot->status = status;
            slot->awaited = false;
            STORE(slot->name, event);
            return event;
        }
    }
}

HELPER void release(global struct family *family, ulong event) {
    if (ADD(slot_of(family, event)->counts, -KERNEL_REFERENCE) == 0)
        ADD(family->events_alive, -1);
}

// Keeps an event's slot until the library has read the record that names it.
HELPER ulong mention(global struct family *family, ulong event) {
    ADD(slot_of(family, event)->counts, 1);
    return event;
}

HELPER global struct record *new_record(global struct outbox *box, ulong size) {
    for (ulong used = LOAD(box->used); size <= box->capacity - used;)
        if (EXCHANGE(box->used, used, used + size))
            return (global struct record *)&box->records[used];
    return NULL;
}
