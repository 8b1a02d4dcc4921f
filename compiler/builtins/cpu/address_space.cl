// The address space qualifier functions. Addresses are flat, so a pointer's space follows from its
// value. Clang calls __to_NAME for to_NAME.
#include "common/launch.h"
#include "cpu/primitives.h"

HELPER bool is_local(const generic void *p) {
    return (uintptr_t)p - (uintptr_t)__local_memory() < LAUNCH(local_bytes);
}

HELPER bool is_private(const generic void *p) {
    return (uintptr_t)p - (uintptr_t)__private_memory() < LAUNCH(scratch_bytes);
}

__global void *__to_global(generic void *p) { return is_local(p) || is_private(p) ? 0 : (global void *)p; }
__local void *__to_local(generic void *p) { return is_local(p) ? (local void *)p : 0; }
__private void *__to_private(generic void *p) { return is_private(p) ? (private void *)p : 0; }

OVERLOAD cl_mem_fence_flags get_fence(const generic void *p) {
    return is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

OVERLOAD cl_mem_fence_flags get_fence(generic void *p) { return get_fence((const generic void *)p); }
