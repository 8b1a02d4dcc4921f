// Pipes, under the names by which Clang calls their functions. Each call gets the packet's size and
// alignment.
//
// A pipe is a ring with a reading and a writing side. A side counts the packets that it has reserved and the
// reservations that are open, in one word. Whoever closes the last one publishes the count as committed,
// so nobody waits, whatever the order of commits.
#include "abi.h"
#include "common/overloads.h"
#include "cpu/primitives.h"

// A count of packets is kept in the top bits of a word, where it can wrap around.
#define PACKET (1UL << 24)
#define OPEN_MASK (PACKET - 1)

enum side { READ, WRITE };

typedef global struct Pipe *ring;

// A reservation is the count of packets before it, with its own length below, or else NONE. The length
// is only of use to the plain reads and writes, and to tell a reservation from a null pointer.
typedef global void *reservation;
#define NONE ULONG_MAX

// Reserves the available packets, up to most. It fails if there are fewer than least.
NOINLINE ulong reserve(ring p, enum side side, uint least, uint most) {
    ulong before = __atomic_load_n(&p->sides[side].reserved, __ATOMIC_ACQUIRE), count;
    do {
        ulong limit =
            __atomic_load_n(&p->sides[!side].committed, __ATOMIC_ACQUIRE) + side * p->max_packets * PACKET;
        count = min((ulong)most, (limit - (before & ~OPEN_MASK)) / PACKET);
        if (count < least || count == 0)
            return NONE;
    } while (!__atomic_compare_exchange_n(&p->sides[side].reserved, &before, before + count * PACKET + 1,
                                          true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
    return (before & ~OPEN_MASK) | min(count, OPEN_MASK - 1);
}

NOINLINE void close_reservation(ring p, enum side side) {
    ulong now = __atomic_sub_fetch(&p->sides[side].reserved, 1, __ATOMIC_ACQ_REL);
    if (now & OPEN_MASK)
        return;
    ulong committed = __atomic_load_n(&p->sides[side].committed, __ATOMIC_RELAXED);
    while ((long)(now - committed) > 0 &&
           !__atomic_compare_exchange_n(&p->sides[side].committed, &committed, now, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        ;
}

HELPER bool is_valid(ulong id) { return id != NONE && id != 0; }

HELPER void commit(ring p, enum side side, ulong id) {
    if (is_valid(id))
        close_reservation(p, side);
}

HELPER int move(ring p, enum side side, ulong id, uint index, generic void *packet, uint size) {
    if (!is_valid(id) || size > p->packet_size)
        return -1;
    global char *place = &p->packets[((id / PACKET + index) & p->mask) * size];
    if (side == READ)
        __builtin_memcpy(packet, place, size);
    else
        __builtin_memcpy(place, packet, size);
    return 0;
}

HELPER ulong from_lane(ulong value, uint lane) {
    return upsample(__sub_group_shuffle(value >> 32, lane), __sub_group_shuffle(value, lane));
}

// The lanes that get here together make one reservation.
HELPER int move_one(ring p, enum side side, generic void *packet, uint size) {
    uint lanes = __sub_group_ballot(1), rank = popcount(lanes & ((1U << get_sub_group_local_id()) - 1));
    ulong id = NONE;
    if (rank == 0 && size <= p->packet_size)
        id = reserve(p, side, 1, popcount(lanes));
    id = from_lane(id, ctz(lanes));
    int error = rank < (id & OPEN_MASK) ? move(p, side, id, rank, packet, size) : -1;
    __sub_group_barrier();
    if (rank == 0)
        commit(p, side, id);
    return error;
}

HELPER ulong reserve_if(bool leader, ring p, enum side side, uint count) {
    return leader ? reserve(p, side, count, count) : NONE;
}

HELPER uint packets_in(ring p) {
    ulong read = __atomic_load_n(&p->sides[READ].reserved, __ATOMIC_ACQUIRE) & ~OPEN_MASK;
    ulong written = __atomic_load_n(&p->sides[WRITE].committed, __ATOMIC_ACQUIRE);
    return min((written - read) / PACKET, (ulong)p->max_packets);
}

#define PACKET_TYPE uint size, uint alignment

#define SIDE(verb, side, access)                                                                             \
    int __##verb##_pipe_2(ring p, generic void *packet, PACKET_TYPE) {                                       \
        return move_one(p, side, packet, size);                                                              \
    }                                                                                                        \
    int __##verb##_pipe_4(ring p, reservation id, uint index, generic void *packet, PACKET_TYPE) {           \
        return move(p, side, (ulong)id, index, packet, size);                                                \
    }                                                                                                        \
    reservation __reserve_##verb##_pipe(ring p, uint count, PACKET_TYPE) {                                   \
        return (reservation)reserve(p, side, count, count);                                                  \
    }                                                                                                        \
    reservation __sub_group_reserve_##verb##_pipe(ring p, uint count, PACKET_TYPE) {                         \
        __sub_group_converge();                                                                              \
        return (reservation)from_lane(reserve_if(get_sub_group_local_id() == 0, p, side, count), 0);         \
    }                                                                                                        \
    reservation __work_group_reserve_##verb##_pipe(ring p, uint count, PACKET_TYPE) {                        \
        return (reservation)work_group_broadcast(reserve_if(get_local_linear_id() == 0, p, side, count), 0,  \
                                                 0, 0);                                                      \
    }                                                                                                        \
    void __commit_##verb##_pipe(ring p, reservation id, PACKET_TYPE) { commit(p, side, (ulong)id); }         \
    void __sub_group_commit_##verb##_pipe(ring p, reservation id, PACKET_TYPE) {                             \
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE);                                                             \
        if (get_sub_group_local_id() == 0)                                                                   \
            commit(p, side, (ulong)id);                                                                      \
    }                                                                                                        \
    void __work_group_commit_##verb##_pipe(ring p, reservation id, PACKET_TYPE) {                            \
        __barrier();                                                                                         \
        if (get_local_linear_id() == 0)                                                                      \
            commit(p, side, (ulong)id);                                                                      \
    }                                                                                                        \
    uint __get_pipe_num_packets_##access(ring p, PACKET_TYPE) { return packets_in(p); }                      \
    uint __get_pipe_max_packets_##access(ring p, PACKET_TYPE) { return p->max_packets; }

SIDE(read, READ, ro)
SIDE(write, WRITE, wo)

OVERLOAD bool is_valid_reserve_id(reserve_id_t id) { return is_valid(__builtin_astype(id, ulong)); }

// This is CLK_NULL_RESERVE_ID.
reservation __null_reserve_id(void) { return (reservation)NONE; }
