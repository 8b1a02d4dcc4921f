// gdb's interface for just-in-time compilers.
#pragma once

#include <stddef.h>

struct jit_code_entry;

// Gives a debugger a copy of an object. Returns null if there is no memory. Calls must not overlap.
struct jit_code_entry *debugger_add(const void *object, size_t size);
void debugger_remove(struct jit_code_entry *entry);
