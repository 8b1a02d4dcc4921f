"""Trefoil inside CPython, with a signal handler, subprocesses and a pool of forked workers."""

import faulthandler
import multiprocessing
import os
import signal
import subprocess

import numpy as np
import pyopencl as cl


def square(number: int) -> int:
    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    program = cl.Program(context, "kernel void square(global int *a) { *a *= *a; }").build(cache_dir=False)
    data = np.array([number], np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
    program.square(queue, (1,), None, buffer)
    cl.enqueue_copy(queue, data, buffer)
    return int(data[0])


def main() -> None:
    faulthandler.enable()
    received: list[int] = []
    emulated = "EMULATED_ROOT" in os.environ
    if emulated:
        print("skipped under emulation: SIGCHLD: QEMU gives each clone an exit signal")
        print("skipped under emulation: forked workers: QEMU 7.2 aborts when they start a thread")
    else:
        signal.signal(signal.SIGCHLD, lambda number, frame: received.append(number))
    signal.signal(signal.SIGUSR1, lambda number, frame: received.append(number))
    assert square(7) == 49
    os.kill(os.getpid(), signal.SIGUSR1)
    assert received == [signal.SIGUSR1], received
    assert subprocess.run(["sh", "-c", "exit 3"]).returncode == 3
    if not emulated:
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(square, range(4)) == [0, 1, 4, 9]
    assert square(8) == 64


if __name__ == "__main__":
    main()
