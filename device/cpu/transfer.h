// Copies and fills as jobs for the scheduler. An iteration is a piece of a row, or a whole row if that is
// short.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A multiple of every pattern's length.
#define PIECE_SIZE 16384

struct region {
    uintptr_t start;
    uint64_t row_pitch, slice_pitch;
};

struct transfer {
    struct region to, from;
    uint64_t row_size, rows, pieces_per_row;
    bool repeats;     // whether from is a single piece, which is copied to every piece of to
    bool nontemporal; // whether to bypass the caches, because the data would not fit
};

void transfer_pieces(const struct transfer *transfer, const void *launch, void *local, void *scratch,
                     uint64_t first, uint64_t end);
