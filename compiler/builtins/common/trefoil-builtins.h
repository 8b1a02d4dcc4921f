// Declares the built-ins that Clang does not. Every program includes this, so it stays short. Its macros
// expand to no name that a program is likely to define.
#pragma clang system_header

// The sub-group extensions exist in every version of OpenCL C, and are of no use without the core functions.
#define __opencl_subgroup_builtins 1

#ifdef cl_khr_extended_async_copies
#define __BLOCK_COPIES(to, from)                                                                             \
    __attribute__((__overloadable__)) event_t async_work_group_copy_2D2D(                                    \
        to void *, size_t, const from void *, size_t, size_t, size_t, size_t, size_t, size_t, event_t);      \
    __attribute__((__overloadable__)) event_t async_work_group_copy_3D3D(                                    \
        to void *, size_t, const from void *, size_t, size_t, size_t, size_t, size_t, size_t, size_t,        \
        size_t, size_t, event_t);
__BLOCK_COPIES(__local, __global)
__BLOCK_COPIES(__global, __local)
#undef __BLOCK_COPIES
#endif

// Older versions of the specification have scalar forms of these, which mean the same as the unaligned.
#define vloada_half vload_half
#define vstorea_half vstore_half
#define vstorea_half_rte vstore_half_rte
#define vstorea_half_rtz vstore_half_rtz
#define vstorea_half_rtp vstore_half_rtp
#define vstorea_half_rtn vstore_half_rtn

// Clang's own definitions of these make constants that LLVM cannot represent, or that enqueue_kernel refuses.
#ifdef CLK_NULL_EVENT
#undef CLK_NULL_EVENT
#undef CLK_NULL_QUEUE
#undef CLK_NULL_RESERVE_ID
#define CLK_NULL_EVENT __null_event()
#define CLK_NULL_QUEUE __null_queue()
#define CLK_NULL_RESERVE_ID __null_reserve_id()
#ifdef __opencl_c_device_enqueue
clk_event_t __null_event(void);
queue_t __null_queue(void);
reserve_id_t __null_reserve_id(void);
#endif
#endif
