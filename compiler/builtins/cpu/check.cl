// What the checks of a checked kernel call. binary/check.go is the library's side of it.
#include "common/launch.h"
#include "common/overloads.h"
#include "cpu/primitives.h"

typedef struct {
    ulong serial, history;
    const global ulong *spans;
    atomic_uint found;
    uint site, object, rival;
    ulong offset, size, bytes, global_id[3];
} Checking;

// A site and the work-item that was there, or zero.
typedef uint Visit;
#define MAX_GROUP_SIZE 8192

enum Action { READ, WRITE, ATOMIC };

// What has happened to a few bytes of local memory since the last barrier. Of the visits by two
// work-items, at least one is a rival of any later one.
typedef struct {
    uint epoch, written;
    Visit visits[3][2];
} Cell;

// One thread runs a whole work-group, so none of this needs a lock.
typedef struct __attribute__((aligned(64))) {
    ulong serial, group;
    uint epoch, arrived;
    Visit first_arrival;
    bool handed_over; // whether an atomic exchange may have ordered accesses in this epoch
} History;

// These stay functions, so that the lanes of a vector take turns.
#define APART __attribute__((noinline, overloadable))

HELPER global Checking *checking(void) { return (global Checking *)__launch_word(LAUNCH_CHECKING); }

HELPER local History *history(void) {
    return (local void *)((local char *)__local_memory() + checking()->history);
}

HELPER local Cell *cells(local History *h) { return (local Cell *)(h + 1); }

HELPER Visit visit(uint site) { return (site + 1) * MAX_GROUP_SIZE + get_local_linear_id(); }

static APART void stop(global Checking *c, uint site, uint object, Visit rival, ulong offset, ulong size,
                       ulong bytes, ulong x, ulong y, ulong z) {
    if (!__opencl_atomic_exchange(&c->found, 1, memory_order_relaxed, memory_scope_device)) {
        c->site = site, c->object = object, c->rival = rival;
        c->offset = offset, c->size = size, c->bytes = bytes;
        c->global_id[0] = x, c->global_id[1] = y, c->global_id[2] = z;
    }
    // Unlike a trap, this may return. So the access after it is not behind a divergent branch.
    __builtin_debugtrap();
}

HELPER void report(uint site, uint object, Visit rival, ulong offset, ulong size, ulong bytes) {
    stop(checking(), site, object, rival, offset, size, bytes, get_global_id(0), get_global_id(1),
         get_global_id(2));
}

// Returns the n-th word of the arguments' spans.
ulong __check_span(uint n) { return checking()->spans[n]; }

void __check_bounds(uint site, uint object, ulong offset, ulong size, ulong bytes) {
    if (offset >= __builtin_elementwise_sub_sat(size + 1, bytes) & bytes != 0)
        report(site, object, 0, offset, size, bytes);
}

static APART void forget(local History *h, ulong serial, ulong group, ulong cell_count) {
    if (h->serial == serial && h->group == group)
        return;
    *h = (History){serial, group, .epoch = 1};
    for (ulong i = 0; i < cell_count; i++)
        cells(h)[i].epoch = 0;
}

void __check_start(ulong cell_bytes) {
    ulong group =
        (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    forget(history(), checking()->serial, group, cell_bytes ? checking()->history / cell_bytes : 0);
}

static APART Visit arrive(local History *h, Visit mine, uint group_size) {
    if (h->arrived++ == 0)
        h->first_arrival = mine;
    if (h->arrived == group_size) {
        h->epoch++;
        h->arrived = h->handed_over = 0;
    }
    return h->first_arrival / MAX_GROUP_SIZE == mine / MAX_GROUP_SIZE ? 0 : h->first_arrival;
}

// Comes before each barrier, and before the kernel's end.
void __check_arrival(uint site) {
    Visit rival = arrive(history(), visit(site), get_local_size(0) * get_local_size(1) * get_local_size(2));
    if (rival)
        report(site, 0, rival, 0, 0, 0);
}

// Work-items whose linear ids agree in the bits of the mask are not rivals.
HELPER Visit rival_among(const local Visit visits[2], Visit mine, uint mask) {
    return visits[0] && (visits[0] ^ mine) & mask ? visits[0] : visits[1];
}

HELPER Visit rival_in(const local Cell *cell, enum Action action, Visit mine, uint mask, uint value) {
    Visit writer =
        action == WRITE && cell->written == value ? 0 : rival_among(cell->visits[WRITE], mine, mask);
    Visit reader = action == READ ? 0 : rival_among(cell->visits[READ], mine, mask);
    Visit updater = action == ATOMIC ? 0 : rival_among(cell->visits[ATOMIC], mine, mask);
    return writer ?: reader ?: updater;
}

HELPER void record(local Cell *cell, enum Action action, Visit mine, uint mask, uint value) {
    local Visit *visits = cell->visits[action];
    if (rival_among(visits, mine, mask) == visits[0])
        visits[1] = visits[0];
    visits[0] = mine;
    if (action == WRITE)
        cell->written = value;
}

static APART Visit touch(local History *h, uint first, uint last, enum Action action, Visit mine, uint mask,
                         uint value) {
    for (local Cell *cell = cells(h) + first; cell <= cells(h) + last && !h->handed_over; cell++) {
        if (cell->epoch != h->epoch)
            *cell = (Cell){h->epoch};
        Visit rival = rival_in(cell, action, mine, mask, value);
        if (rival)
            return rival;
        record(cell, action, mine, mask, value);
    }
    return 0;
}

// Comes before an access that may be to local memory. A write has a hash of its value, because
// work-items that all write one value do each other no harm. Nor do the members of a sub-group, in a
// kernel that knows of them.
void __check_race(uint site, uint object, ulong offset, ulong size, ulong bytes, ulong address, uint action,
                  uint value, uint by_sub_group, ulong cell_bytes) {
    ulong start = address - (ulong)__local_memory();
    if (start >= checking()->history || bytes - 1 >= checking()->history - start)
        return;
    uint mask = MAX_GROUP_SIZE - (by_sub_group ? __sub_group_width() : 1);
    Visit rival = touch(history(), start / cell_bytes, (start + bytes - 1) / cell_bytes, action, visit(site),
                        mask, value);
    if (rival)
        report(site, object, rival, offset, size, bytes);
}

// Comes before an atomic operation of the kind from which locks are made.
void __check_handover(void) { history()->handed_over = true; }
