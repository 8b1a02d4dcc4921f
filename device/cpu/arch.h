// What each processor architecture provides.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

// Calls function on another stack, with IEEE 754's default modes, and restores the caller's modes after.
// Meanwhile *escape holds what escape_to needs.
void call_on_stack(void (*function)(void *), void *argument, void *stack_top, void **escape);
// Makes the return from a signal handler a return from call_on_stack.
void escape_to(ucontext_t *context, void *escape);
// Returns the stack pointer of the code that a signal has interrupted.
uintptr_t stack_pointer_of(const ucontext_t *context);
// Returns a stack pointer at which switch_stack calls a function that never returns, with the default modes.
void *prepare_stack(void *stack_top, void (*function)(void));
// Saves the caller's registers, modes and stack pointer, and goes on where another stack pointer was saved.
void switch_stack(void **saved, void *stack_pointer);
// Tells the processor that this is a loop that waits.
void relax(void);
// Copies past the caches. The address to and the size are multiples of 64.
void copy_uncached(char *to, const char *from, size_t size);
// Orders earlier uncached copies before later stores.
void finish_uncached(void);
