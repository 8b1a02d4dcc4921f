// The run-time side of the checker: check.go inserts calls of these. One thread runs a whole
// work-group, so its History needs no lock, and NOINLINE makes the lanes of a vector update it in turn.
#include "common/launch.h"
#include "cpu/primitives.h"

// A site as one work-item executes it, or zero. See abi.Finding.
typedef uint Instance;

HELPER global struct Checking *checking(void) { return (global struct Checking *)LAUNCH(checking); }

HELPER local struct History *history(void) {
    return (local void *)((local char *)__local_memory() + checking()->history);
}

HELPER Instance instance(uint site) { return (site + 1) * MAX_GROUP_SIZE + get_local_linear_id(); }

NOINLINE OVERLOAD void stop(global struct Checking *c, uint site, uint object, Instance conflict,
                            ulong offset, ulong size, ulong bytes, ulong x, ulong y, ulong z) {
    global struct Finding *f = &c->finding;
    if (!__opencl_atomic_exchange(&f->found, 1, memory_order_relaxed, memory_scope_device)) {
        f->site = site, f->object = object, f->conflict = conflict;
        f->span.offset = offset, f->span.size = size, f->bytes = bytes;
        f->global_id[0] = x, f->global_id[1] = y, f->global_id[2] = z;
    }
    // Unlike a trap, this may return. So the access after it is not behind a divergent branch.
    __builtin_debugtrap();
}

HELPER void report(uint site, uint object, Instance conflict, ulong offset, ulong size, ulong bytes) {
    stop(checking(), site, object, conflict, offset, size, bytes, get_global_id(0), get_global_id(1),
         get_global_id(2));
}

// Returns the n-th word of the arguments' spans.
ulong __check_span(uint n) { return checking()->spans[n]; }

void __check_bounds(uint site, uint object, ulong offset, ulong size, ulong bytes) {
    if (offset >= __builtin_elementwise_sub_sat(size + 1, bytes) & bytes != 0)
        report(site, object, 0, offset, size, bytes);
}

NOINLINE OVERLOAD void reset_if_stale(local struct History *h, ulong serial, ulong group, ulong cell_count) {
    if (h->serial == serial && h->group == group)
        return;
    *h = (struct History){serial, group, .epoch = 1};
    for (ulong i = 0; i < cell_count; i++)
        h->cells[i].epoch = 0;
}

void __check_start(ulong cell_bytes) {
    ulong group = linear_group_id();
    reset_if_stale(history(), checking()->serial, group, cell_bytes ? checking()->history / cell_bytes : 0);
}

NOINLINE OVERLOAD Instance arrive(local struct History *h, Instance current, uint group_size) {
    if (h->arrived++ == 0)
        h->first_arrival = current;
    if (h->arrived == group_size) {
        h->epoch++;
        h->arrived = h->synchronized = 0;
    }
    return h->first_arrival / MAX_GROUP_SIZE == current / MAX_GROUP_SIZE ? 0 : h->first_arrival;
}

// Comes before each barrier, and before the kernel's end.
void __check_arrival(uint site) {
    Instance conflict =
        arrive(history(), instance(site), get_local_size(0) * get_local_size(1) * get_local_size(2));
    if (conflict)
        report(site, 0, conflict, 0, 0, 0);
}

// Work-items whose linear ids agree in the bits of the mask do not conflict.
HELPER Instance conflict_among(const local Instance instances[2], Instance current, uint mask) {
    return instances[0] && (instances[0] ^ current) & mask ? instances[0] : instances[1];
}

HELPER Instance conflict_in(const local struct HistoryCell *cell, enum Action action, Instance current,
                            uint mask, uint value) {
    Instance writer = action == ACTION_WRITE && cell->written == value
                          ? 0
                          : conflict_among(cell->instances[ACTION_WRITE], current, mask);
    Instance reader = action == ACTION_READ ? 0 : conflict_among(cell->instances[ACTION_READ], current, mask);
    Instance updater =
        action == ACTION_ATOMIC ? 0 : conflict_among(cell->instances[ACTION_ATOMIC], current, mask);
    return writer ?: reader ?: updater;
}

HELPER void record(local struct HistoryCell *cell, enum Action action, Instance current, uint mask,
                   uint value) {
    local Instance *instances = cell->instances[action];
    if (conflict_among(instances, current, mask) == instances[0])
        instances[1] = instances[0];
    instances[0] = current;
    if (action == ACTION_WRITE)
        cell->written = value;
}

NOINLINE OVERLOAD Instance access_cells(local struct History *h, uint first, uint last, enum Action action,
                                        Instance current, uint mask, uint value) {
    for (local struct HistoryCell *cell = h->cells + first; cell <= h->cells + last && !h->synchronized;
         cell++) {
        if (cell->epoch != h->epoch)
            *cell = (struct HistoryCell){h->epoch};
        Instance conflict = conflict_in(cell, action, current, mask, value);
        if (conflict)
            return conflict;
        record(cell, action, current, mask, value);
    }
    return 0;
}

// Comes before an access that may be to local memory. Two races are not reported: writes of the same value,
// which the hash in `value` shows, and races within a sub-group if the kernel uses sub-groups.
void __check_race(uint site, uint object, ulong offset, ulong size, ulong bytes, ulong address, uint action,
                  uint value, uint by_sub_group, ulong cell_bytes) {
    ulong start = address - (ulong)__local_memory();
    if (start >= checking()->history || bytes - 1 >= checking()->history - start)
        return;
    uint mask = MAX_GROUP_SIZE - (by_sub_group ? __sub_group_width() : 1);
    Instance conflict = access_cells(history(), start / cell_bytes, (start + bytes - 1) / cell_bytes, action,
                                     instance(site), mask, value);
    if (conflict)
        report(site, object, conflict, offset, size, bytes);
}

// Comes before an atomic operation that may implement a lock or a flag. Races are then not
// reported until the next barrier.
void __check_synchronization(void) { history()->synchronized = true; }
