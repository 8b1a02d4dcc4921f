// More kernels like those of kernels.cl, which only the Khronos translator compiles.
#include "item.h"

KERNEL(votes) {
    ITEM;
    uint4 ballot = sub_group_ballot(x < 0);
    out[0] = ballot.x + sub_group_ballot_bit_count(ballot) + sub_group_ballot_exclusive_scan(ballot);
    out[1] = sub_group_inverse_ballot(ballot) + 2 * sub_group_ballot_bit_extract(ballot, 1);
    out[2] = sub_group_ballot_find_msb(ballot | 1) + get_sub_group_lt_mask().x;
    if (y < 0)
        out[3] = sub_group_elect() + 2 * sub_group_non_uniform_all_equal(x & 1) +
                 sub_group_broadcast_first(x >> 2);
}

KERNEL(lanes) {
    ITEM;
    out[0] = sub_group_shuffle(x, y & 3) ^ sub_group_shuffle_xor((short)y, 1);
    out[1] = sub_group_clustered_reduce_max((uint)x, 2) ^ sub_group_broadcast((int2)(x, y), 2).y;
    if (y < 0)
        out[2] = sub_group_non_uniform_scan_inclusive_xor(x) + sub_group_non_uniform_reduce_logical_or(x < 0);
}

KERNEL(atomics) {
    ITEM;
    global atomic_int *cell = (global atomic_int *)out;
    int expected = x & 1;
    atomic_store(cell, 1);
    out[1] = atomic_compare_exchange_strong(cell, &expected, y) + 2 * expected;
    out[2] = atomic_fetch_min_explicit(cell, x, memory_order_relaxed) ^ atomic_load(cell);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    out[3] = atomic_flag_test_and_set((global atomic_flag *)(out + 4));
}
