"""usage: conda.py INSTALLATION VERSION SUMMARY OUTPUT_FOLDER

Describes an installation as conda expects, and has conda's own library pack it.
"""

import hashlib
import json
import shutil
import sys
from pathlib import Path

from conda_package_handling import api

ICD = "etc/OpenCL/vendors/trefoil.icd"
PLACEHOLDER = "/opt/anaconda1anaconda2anaconda3"  # which the installer replaces with the environment


def describe(root: Path, file: Path) -> dict[str, object]:
    content, path = file.read_bytes(), str(file.relative_to(root))
    entry: dict[str, object] = {
        "_path": path,
        "path_type": "hardlink",
        "sha256": hashlib.sha256(content).hexdigest(),
        "size_in_bytes": len(content),
    }
    if path == ICD:
        entry.update(file_mode="text", prefix_placeholder=PLACEHOLDER)
    return entry


def main(root: Path, version: str, summary: str, output: str) -> None:
    (root / ICD).parent.mkdir(parents=True)
    (root / ICD).write_text(f"{PLACEHOLDER}/lib/libtrefoil.so\n")
    paths = [describe(root, file) for file in sorted(root.rglob("*")) if file.is_file()]
    documents = {
        "index": {
            "name": "trefoil",
            "version": version,
            "build": "0",
            "build_number": 0,
            "subdir": "linux-64",
            "depends": ["__glibc >=2.28", "ocl-icd"],
            "license": "MIT",
        },
        "about": {"summary": summary, "license": "MIT"},
        "paths": {"paths": paths, "paths_version": 1},
    }
    (root / "info/licenses").mkdir(parents=True)
    for name, document in documents.items():
        (root / f"info/{name}.json").write_text(json.dumps(document, indent=2))
    for name in "LICENSE", "NOTICES":
        shutil.copy(root / "share/doc/trefoil" / name, root / "info/licenses")
    package = Path(output, f"trefoil-{version}-0.conda")
    package.unlink(missing_ok=True)
    api.create(str(root), None, package.name, output, compression_level=12)
    print(package)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
