"""usage: originals.py TOOLCHAIN

Copies to TOOLCHAIN/originals what the packages need from the downloads that the toolchain was made of.
"""

import json
import shutil
import sys
from pathlib import Path

FILES = {
    "llvmdev": {"info/licenses/llvm/LICENSE.TXT": "LLVM.txt"},
    "clangdev": {"info/licenses/clang/LICENSE.TXT": "Clang.txt"},
    "sleef": {"info/licenses/LICENSE.txt": "SLEEF.txt"},
    "ocl-icd": {"info/licenses/COPYING": "ocl-icd.txt", "lib/libOpenCL.so.1": "libOpenCL.so.1"},
    "libgcc": {"share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION": "libgcc and libstdc++.txt"},
    "zlib": {"info/licenses/LICENSE": "zlib.txt"},
    "zstd-static": {"info/licenses/LICENSE": "Zstandard.txt"},
}


def main(toolchain: Path) -> None:
    originals = toolchain / "originals"
    originals.mkdir(exist_ok=True)
    for package, files in FILES.items():
        [record] = toolchain.glob(f"conda-meta/{package}-[0-9]*.json")
        download = Path(json.loads(record.read_text())["extracted_package_dir"])
        for path, name in files.items():
            shutil.copyfile(download / path, originals / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
