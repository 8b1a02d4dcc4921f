#!/usr/bin/python3
"""Counts a million bytes with PyOpenCL, and checks the counts against NumPy's."""
import sys

import numpy as np
import pyopencl as cl
import pyopencl.array

SOURCE = """
kernel void histogram(global uint *counts, global const uchar *data, uint n) {
    local uint bins[256];
    bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&bins[data[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&counts[get_local_id(0)], bins[get_local_id(0)]);
}"""


def histogram(data: np.ndarray) -> np.ndarray:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    counts = pyopencl.array.zeros(queue, 256, np.uint32)
    on_device = pyopencl.array.to_device(queue, data)
    kernel = cl.Program(context, SOURCE).build().histogram
    kernel(queue, (64 * 256,), (256,), counts.data, on_device.data, np.uint32(data.size))
    return counts.get()


def main() -> int:
    data = np.random.default_rng(1).integers(256, size=1_000_000, dtype=np.uint8)
    same = np.array_equal(histogram(data), np.bincount(data, minlength=256))
    print(f"a histogram of {data.size} bytes: {'ok' if same else 'WRONG'}")
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
