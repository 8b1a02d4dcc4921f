// The names and the layouts here are gdb's. It stops in the function, and then reads the descriptor.
#include "gdb.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum action { ADDED = 1, REMOVED = 2 };

struct jit_code_entry {
    struct jit_code_entry *next, *previous;
    const void *object;
    uint64_t size;
};

struct {
    uint32_t version, action;
    struct jit_code_entry *relevant, *first;
} __jit_debug_descriptor = {.version = 1};

__attribute__((noinline)) void __jit_debug_register_code(void) { __asm__ volatile("" ::: "memory"); }

static void tell(enum action action, struct jit_code_entry *entry) {
    __jit_debug_descriptor.action = action;
    __jit_debug_descriptor.relevant = entry;
    __jit_debug_register_code();
}

struct jit_code_entry *debugger_add(const void *object, size_t size) {
    struct jit_code_entry *entry = malloc(sizeof *entry + size);
    if (!entry)
        return NULL;
    *entry =
        (struct jit_code_entry){__jit_debug_descriptor.first, NULL, memcpy(entry + 1, object, size), size};
    if (entry->next)
        entry->next->previous = entry;
    __jit_debug_descriptor.first = entry;
    tell(ADDED, entry);
    return entry;
}

void debugger_remove(struct jit_code_entry *entry) {
    *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) = entry->next;
    if (entry->next)
        entry->next->previous = entry->previous;
    tell(REMOVED, entry);
    free(entry);
}
