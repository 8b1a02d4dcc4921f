// Sub-group votes, ballots, broadcasts and shuffles.
#include "lanes.h"

OVERLOAD int sub_group_non_uniform_any(int predicate) { return __sub_group_ballot(predicate != 0) != 0; }
OVERLOAD int sub_group_non_uniform_all(int predicate) { return __sub_group_ballot(predicate == 0) == 0; }
OVERLOAD int sub_group_any(int p) { return __sub_group_converge(), sub_group_non_uniform_any(p); }
OVERLOAD int sub_group_all(int p) { return __sub_group_converge(), sub_group_non_uniform_all(p); }
OVERLOAD int sub_group_elect(void) { return this_lane() == lowest_lane(active_lanes()); }

HELPER uint4 as_ballot(uint lanes) { return (uint4)(lanes, 0, 0, 0); }
HELPER uint all_lanes(void) { return lanes_below(get_max_sub_group_size()); }

OVERLOAD uint4 sub_group_ballot(int predicate) { return as_ballot(__sub_group_ballot(predicate != 0)); }
OVERLOAD int sub_group_ballot_bit_extract(uint4 ballot, uint lane) { return ballot.x >> lane & 1; }
OVERLOAD int sub_group_inverse_ballot(uint4 ballot) { return ballot.x >> this_lane() & 1; }
OVERLOAD uint sub_group_ballot_bit_count(uint4 ballot) { return __builtin_popcount(ballot.x & all_lanes()); }
OVERLOAD uint sub_group_ballot_find_lsb(uint4 ballot) { return lowest_lane(ballot.x & all_lanes()); }
OVERLOAD uint sub_group_ballot_find_msb(uint4 ballot) { return highest_lane(ballot.x & all_lanes()); }

OVERLOAD uint sub_group_ballot_inclusive_scan(uint4 ballot) {
    return __builtin_popcount(ballot.x & lanes_below(this_lane() + 1));
}

OVERLOAD uint sub_group_ballot_exclusive_scan(uint4 ballot) {
    return __builtin_popcount(ballot.x & lanes_below(this_lane()));
}

OVERLOAD uint4 get_sub_group_eq_mask(void) { return as_ballot(1u << this_lane()); }
OVERLOAD uint4 get_sub_group_lt_mask(void) { return as_ballot(lanes_below(this_lane())); }
OVERLOAD uint4 get_sub_group_le_mask(void) { return as_ballot(lanes_below(this_lane() + 1)); }
OVERLOAD uint4 get_sub_group_ge_mask(void) { return as_ballot(all_lanes() & ~lanes_below(this_lane())); }
OVERLOAD uint4 get_sub_group_gt_mask(void) { return as_ballot(all_lanes() & ~lanes_below(this_lane() + 1)); }

// A program may name any lane. What an inactive one holds depends on how the kernel was compiled, so it
// counts as zero. The test is optimized away where all lanes are known to be active.
HELPER bool is_inactive(uint lane) {
    uint width = __sub_group_width();
    return (~active_lanes() & lanes_below(width)) >> (lane & (width - 1)) & 1;
}
#define FROM_ANY_LANE(T)                                                                                     \
    HELPER T from_any_lane(T x, uint lane) {                                                                 \
        T other = from_lane(x, lane);                                                                        \
        return is_inactive(lane) ? (T)0 : other;                                                             \
    }
FOR_TYPES(FROM_ANY_LANE)

#define ELEMENT_FROM_LANE(x, element) from_any_lane(x element, lane)
#define BROADCASTS(T, N)                                                                                     \
    OVERLOAD T##N sub_group_non_uniform_broadcast(T##N x, uint lane) {                                       \
        return (T##N)(EACH(N, ELEMENT_FROM_LANE, x));                                                        \
    }                                                                                                        \
    OVERLOAD T##N sub_group_broadcast(T##N x, uint lane) {                                                   \
        __sub_group_converge();                                                                              \
        return sub_group_non_uniform_broadcast(x, lane);                                                     \
    }
FOR_TYPES(FOR_LENGTHS, BROADCASTS)

// The size of a work-group's only sub-group need not be a power of two.
HELPER uint rotated_lane(int delta) {
    int size = get_max_sub_group_size(), lane = this_lane() + delta % size;
    return lane < 0 ? lane + size : lane >= size ? lane - size : lane;
}

#define SHUFFLES(T)                                                                                          \
    OVERLOAD T sub_group_broadcast_first(T x) { return from_lane(x, lowest_lane(active_lanes())); }          \
    OVERLOAD int sub_group_non_uniform_all_equal(T x) {                                                      \
        return sub_group_non_uniform_all(x == sub_group_broadcast_first(x));                                 \
    }                                                                                                        \
    OVERLOAD T sub_group_shuffle(T x, uint lane) { return from_any_lane(x, lane); }                          \
    OVERLOAD T sub_group_shuffle_xor(T x, uint bits) { return from_any_lane(x, this_lane() ^ bits); }        \
    OVERLOAD T sub_group_shuffle_up(T x, uint delta) { return from_any_lane(x, this_lane() - delta); }       \
    OVERLOAD T sub_group_shuffle_down(T x, uint delta) { return from_any_lane(x, this_lane() + delta); }     \
    OVERLOAD T sub_group_rotate(T x, int delta) { return from_any_lane(x, rotated_lane(delta)); }            \
    OVERLOAD T sub_group_clustered_rotate(T x, int delta, uint size) {                                       \
        return from_any_lane(x, (this_lane() & -size) | ((this_lane() + delta) & (size - 1)));               \
    }
FOR_TYPES(SHUFFLES)
