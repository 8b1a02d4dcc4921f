// The atomic functions of OpenCL C 2.0, and those of cl_ext_float_atomics.
//
// An order may always be strengthened. These assume a CPU on which the strongest costs extra only for a store
// or a fence, so only those look at their order and scope.
#include "common/overloads.h"

// One thread runs a work-group, and sees its own accesses in order.
HELPER bool needs_total_order(memory_order order, memory_scope scope) {
    return order == memory_order_seq_cst &&
           (scope == memory_scope_device || scope == memory_scope_all_svm_devices);
}

OVERLOAD void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (needs_total_order(order, scope))
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    else if (order != memory_order_relaxed)
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

// FORMS defines a function without an order, with one, and with a scope too.
#define FORMS(R, name, parameters, arguments, ...)                                                           \
    OVERLOAD R name##_explicit(UNWRAP parameters, memory_order order, memory_scope scope) { __VA_ARGS__; }   \
    OVERLOAD R name##_explicit(UNWRAP parameters, memory_order order) {                                      \
        return name##_explicit(UNWRAP arguments, order, memory_scope_device);                                \
    }                                                                                                        \
    OVERLOAD R name(UNWRAP parameters) { return name##_explicit(UNWRAP arguments, memory_order_seq_cst); }

#define OBJECT(space, T) volatile space atomic_##T *p

// Loads, stores and exchanges move bits.
#define BITS_AT(space, T, p) ((space UNSIGNED(T) *)(p))
#define BITS_OF(T, x) AS(UNSIGNED(T), , x)

#define ACCESSES(space, T)                                                                                   \
    OVERLOAD void atomic_init(OBJECT(space, T), T x) { *(space T *)p = x; }                                  \
    FORMS(T, atomic_load, (OBJECT(space, T)), (p),                                                           \
          return AS(T, , __atomic_load_n(BITS_AT(space, T, p), __ATOMIC_SEQ_CST)))                           \
    FORMS(void, atomic_store, (OBJECT(space, T), T x), (p, x),                                               \
          needs_total_order(order, scope)                                                                    \
              ? __atomic_store_n(BITS_AT(space, T, p), BITS_OF(T, x), __ATOMIC_SEQ_CST)                      \
              : __atomic_store_n(BITS_AT(space, T, p), BITS_OF(T, x), __ATOMIC_RELEASE))                     \
    FORMS(T, atomic_exchange, (OBJECT(space, T), T x), (p, x),                                               \
          return AS(T, , __atomic_exchange_n(BITS_AT(space, T, p), BITS_OF(T, x), __ATOMIC_SEQ_CST)))

#define COMPARE_EXCHANGE(name, space, T, expected_space)                                                     \
    OVERLOAD bool name(OBJECT(space, T), expected_space T *expected, T x) {                                  \
        UNSIGNED(T) wanted = BITS_OF(T, *expected);                                                          \
        UNSIGNED(T) found = __sync_val_compare_and_swap(BITS_AT(space, T, p), wanted, BITS_OF(T, x));        \
        if (found != wanted)                                                                                 \
            *expected = AS(T, , found);                                                                      \
        return found == wanted;                                                                              \
    }                                                                                                        \
    OVERLOAD bool name##_explicit(OBJECT(space, T), expected_space T *expected, T x, memory_order success,   \
                                  memory_order failure) {                                                    \
        return name(p, expected, x);                                                                         \
    }                                                                                                        \
    OVERLOAD bool name##_explicit(OBJECT(space, T), expected_space T *expected, T x, memory_order success,   \
                                  memory_order failure, memory_scope scope) {                                \
        return name(p, expected, x);                                                                         \
    }

#define FETCH(op, space, T, X)                                                                               \
    FORMS(T, atomic_fetch_##op, (OBJECT(space, T), X x), (p, x),                                             \
          return __atomic_fetch_##op((space T *)p, (T)x, __ATOMIC_SEQ_CST))

#define OF_NUMBERS(space, T)                                                                                 \
    ACCESSES(space, T)                                                                                       \
    FOR_WRITABLE_SPACES(COMPARE_EXCHANGE, atomic_compare_exchange_strong, space, T)                          \
    FOR_WRITABLE_SPACES(COMPARE_EXCHANGE, atomic_compare_exchange_weak, space, T)                            \
    FETCH(add, space, T, T) FETCH(sub, space, T, T) FETCH(min, space, T, T) FETCH(max, space, T, T)

#define OF_INTEGERS(space, T)                                                                                \
    OF_NUMBERS(space, T) FETCH(and, space, T, T) FETCH(or, space, T, T) FETCH(xor, space, T, T)

// Clang declares these with an atomic type for the value. A call cannot tell them from those above.
#define STORE_OF_ATOMIC_HALF(name, space, ...)                                                               \
    OVERLOAD void name(OBJECT(space, half), atomic_half x __VA_OPT__(, ) __VA_ARGS__) {                      \
        __atomic_store_n(BITS_AT(space, half, p), *(private ushort *)&x, __ATOMIC_SEQ_CST);                  \
    }

// An atomic_uintptr_t is moved by a ptrdiff_t. An atomic_flag is an atomic_int.
#define IN_SPACE(space)                                                                                      \
    OF_INTEGERS(space, int)                                                                                  \
    OF_INTEGERS(space, uint)                                                                                 \
    OF_INTEGERS(space, long)                                                                                 \
    OF_INTEGERS(space, ulong)                                                                                \
    OF_NUMBERS(space, half)                                                                                  \
    STORE_OF_ATOMIC_HALF(atomic_store, space)                                                                \
    STORE_OF_ATOMIC_HALF(atomic_store_explicit, space, memory_order order)                                   \
    STORE_OF_ATOMIC_HALF(atomic_store_explicit, space, memory_order order, memory_scope scope)               \
    OF_NUMBERS(space, float)                                                                                 \
    OF_NUMBERS(space, double)                                                                                \
    FETCH(add, space, ulong, long)                                                                           \
    FETCH(sub, space, ulong, long)                                                                           \
    FORMS(bool, atomic_flag_test_and_set, (OBJECT(space, flag)), (p), return atomic_exchange(p, 1))          \
    FORMS(void, atomic_flag_clear, (OBJECT(space, flag)), (p), atomic_store_explicit(p, 0, order, scope))
IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(generic)
