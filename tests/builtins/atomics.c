// The atomic functions, contended by the work-items of many groups.
#include "support/test.h"

enum { GROUP = 37, GROUPS = 40, ITEMS = GROUP * GROUPS, SUM = ITEMS * (ITEMS - 1) / 2 };

// Runs a kernel on one buffer, which starts as zeros.
static cl_mem contend(const char *source, const char *options, size_t bytes) {
    cl_kernel kernel = build_kernel(source, options);
    cl_mem buffer = make_buffer(bytes, NULL);
    SET_ARGS(kernel, buffer);
    run_1d(kernel, ITEMS, GROUP);
    return buffer;
}

TEST(legacy_updates) {
    const char *source = SOURCE(kernel void f(global T * a) {
        T i = get_global_id(0);
        atom_add(a, i);
        atom_sub(a + 1, i);
        atom_min(a + 2, -i);
        atom_max(a + 3, i);
        atom_or(a + 4, i);
        atom_xor(a + 5, i == 3 || i == 900 ? i : 0);
        atom_dec(a + 6);
        atom_add(a + 7, atom_inc(a + 8));
    });
#define WANTED {SUM, -SUM, 1 - ITEMS, ITEMS - 1, 2047, 3 ^ 900, -ITEMS, SUM, ITEMS}
    EXPECT_BUFFER(contend(source, "-DT=int", 9 * 4), ((int32_t[])WANTED));
    EXPECT_BUFFER(contend(source, "-DT=long", 9 * 8), ((int64_t[])WANTED));
}

TEST(local_counters_give_each_item_its_own_slot) {
    const char *source = SOURCE(kernel void f(global int *a) {
        local int counts[3], slots[3][37];
        int i = get_local_id(0);
        counts[i % 3] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        slots[i % 3][atomic_inc(&counts[i % 3])] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(a, slots[i % 3][i / 3]);
    });
    EXPECT_BUFFER(contend(source, "", 4), ((int[]){GROUPS * GROUP * (GROUP - 1) / 2}));
}

// LLVM would copy the barriers, to test the id only once.
TEST(one_item_fills_and_drains_local_atomics) {
    const char *source = SOURCE(kernel void f(global int *a) {
        local atomic_int counts[2];
        int i = get_local_id(0);
        if (get_local_id(0) == 0)
            for (int k = 0; k < get_work_dim() + 1; k++)
                atomic_store(counts + k, 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_fetch_add(counts + 1, i);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0)
            for (int k = 0; k < get_work_dim() + 1; k++)
                atomic_add(a + k, atomic_load(counts + k));
    });
    EXPECT_BUFFER(contend(source, "-cl-std=CL3.0", 8),
                  ((int[]){GROUPS, GROUPS * (1 + GROUP * (GROUP - 1) / 2)}));
}

TEST(compare_exchange_loops_finish) {
    const char *source = SOURCE(kernel void f(global float *a) {
        for (int old = 0, seen;
             (seen = atomic_cmpxchg((global int *)a, old, as_int(as_float(old) + 1))) != old;)
            old = seen;
        global atomic_float *b = (global atomic_float *)a + 1;
        float old = atomic_load_explicit(b, memory_order_relaxed);
        while (!atomic_compare_exchange_weak(b, &old, old + 2))
            ;
    });
    EXPECT_BUFFER(contend(source, "-cl-std=CL3.0", 8), ((float[]){ITEMS, 2 * ITEMS}));
}

TEST(spin_locks_finish_and_exclude) {
    const char *source = SOURCE(kernel void f(global int *a) {
        while (atomic_xchg(a, 1))
            ;
        a[1]++;
        atomic_xchg(a, 0);
        global atomic_flag *lock = (global atomic_flag *)a + 2;
        while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire, memory_scope_device))
            ;
        a[3]++;
        atomic_flag_clear_explicit(lock, memory_order_release);
    });
    EXPECT_BUFFER(contend(source, "-cl-std=CL3.0", 16), ((int[]){0, ITEMS, 0, ITEMS}));
}

TEST(c11_updates) {
    const char *source = SOURCE(kernel void f(global ATOMIC * a) {
        T i = get_global_id(0);
        atomic_fetch_add(a, i);
        atomic_fetch_sub_explicit(a + 1, i, memory_order_relaxed);
        atomic_fetch_min_explicit(a + 2, -i, memory_order_acq_rel, memory_scope_all_svm_devices);
        atomic_fetch_max(a + 3, i);
        atomic_store(a + 4, 7);
        atomic_fetch_add(a + 5, atomic_exchange(a + 6, 1));
    });
#undef WANTED
#define WANTED {SUM, -SUM, 1 - ITEMS, ITEMS - 1, 7, ITEMS - 1, 1}
    EXPECT_BUFFER(contend(source, "-cl-std=CL3.0 -DT=int -DATOMIC=atomic_int", 7 * 4), ((int32_t[])WANTED));
    EXPECT_BUFFER(contend(source, "-cl-std=CL2.0 -DT=long -DATOMIC=atomic_long", 7 * 8), ((int64_t[])WANTED));
    EXPECT_BUFFER(contend(source, "-cl-std=CL3.0 -DT=float -DATOMIC=atomic_float", 7 * 4), ((float[])WANTED));
}
