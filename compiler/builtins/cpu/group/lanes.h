// A sub-group is the lanes of one vector, and a set of lanes is the bits of a uint.
//
// Only active lanes compute, so nothing here reads another lane unless it is active. A shuffle is never
// made conditional, for the same reason.
#pragma once

#include "common/elements.h"
#include "cpu/primitives.h"

#define MAX_LANES 16

HELPER uint this_lane(void) { return get_sub_group_local_id(); }
HELPER uint active_lanes(void) { return __sub_group_ballot(1); }
HELPER uint lanes_below(uint lane) { return (1u << lane) - 1; }

// These give -1 for the empty set.
HELPER int lowest_lane(uint lanes) { return __builtin_ctzg(lanes, -1); }
HELPER int highest_lane(uint lanes) { return 31 - __builtin_clzg(lanes, 32); }

// from_lane returns another lane's x. The lane's number is taken modulo the width of the vector.
#define FROM_LANE(T)                                                                                         \
    HELPER T from_lane(T x, uint lane) {                                                                     \
        ulong bits = AS(UNSIGNED(T), , x);                                                                   \
        ulong high = BITS(T) > 32 ? __sub_group_shuffle(bits >> 32, lane) : 0;                               \
        return AS(T, , (UNSIGNED(T))(high << 32 | __sub_group_shuffle(bits, lane)));                         \
    }
FOR_TYPES(FROM_LANE)
