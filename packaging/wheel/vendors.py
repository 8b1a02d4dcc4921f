"""Gives the ICD loader a folder that lists Trefoil beside the platforms that it would have found.

A wheel can put no file where a loader looks. The folder is kept, since the processes that this one starts may
outlive it.
"""

import atexit
import hashlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from . import FOLDER

LIBRARY = os.path.join(FOLDER, "lib", "libtrefoil.so")
OWN_FILE = "trefoil.icd"


def listed_platforms() -> "dict[str, bytes]":
    """Returns the content of each .icd file. Another installation of Trefoil gives way to this one."""
    chosen = os.environ.get("OPENCL_VENDOR_PATH")
    # The loader of a conda environment looks in that alone.
    folders = [chosen] if chosen else ["/etc/OpenCL/vendors", f"{sys.base_prefix}/etc/OpenCL/vendors"]
    files = [file for folder in folders for file in sorted(Path(folder).glob("*.icd"))]
    contents = {file.name: file.read_bytes() for file in files if os.access(file, os.R_OK)}
    return {**contents, OWN_FILE: os.fsencode(LIBRARY) + b"\n"}


def write_folder(files: "dict[str, bytes]", parent: "Path | None" = None) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="trefoil-", dir=parent))
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def cached_folder(files: "dict[str, bytes]") -> Path:
    """Returns a folder that is named for its content, and that no other user can have written."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "trefoil-vendors")
    if not cache.is_absolute():
        raise FileNotFoundError(cache)
    cache.mkdir(0o700, parents=True, exist_ok=True)
    if cache.stat().st_uid != os.geteuid() or cache.stat().st_mode & 0o022:
        raise PermissionError(cache)
    folder = cache / hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()
    if not (folder / OWN_FILE).exists():
        draft = write_folder(files, cache)
        try:
            draft.rename(folder)
        except OSError:  # Another process was first.
            shutil.rmtree(draft)
            (folder / OWN_FILE).stat()
    return folder


def temporary_folder(files: "dict[str, bytes]") -> Path:
    folder, owner = write_folder(files), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:  # and not a forked child
            shutil.rmtree(folder, ignore_errors=True)

    return folder


def register() -> None:
    files = listed_platforms()
    try:
        folder = cached_folder(files)
    except OSError:  # This user has no home to write to.
        folder = temporary_folder(files)
    os.environ["OCL_ICD_VENDORS"] = str(folder)  # which ocl-icd and Khronos's loader both read
