// Copies and fills as jobs. A unit is a piece of a row, or a whole row if that is short.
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
    bool repeats;  // whether from is one piece, which is the source of them all
    bool uncached; // whether the data would only flush the caches
};

void transfer_pieces(const struct transfer *transfer, const void *launch, void *local, void *scratch,
                     uint64_t first, uint64_t end);
