"""Trefoil, OpenCL for the CPU. This folder holds an installation, as the tarball does."""

import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))


def main() -> None:
    """Becomes the trefoil command."""
    import signal

    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    command = os.path.join(FOLDER, "bin", "trefoil")
    os.execv(command, [command, *sys.argv[1:]])
