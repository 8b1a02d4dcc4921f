"""Shows Trefoil to the ICD loader when PyOpenCL is imported. trefoil.pth imports this as Python starts."""

import os
import sys


class Watcher:
    """An importer that finds nothing. A user who has set OCL_ICD_VENDORS has chosen the platforms."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name != "pyopencl" or os.environ.get("OCL_ICD_VENDORS"):
            return
        from .vendors import register

        try:
            register()
        except OSError as error:
            print(f"trefoil: cannot show itself to the ICD loader: {error}", file=sys.stderr)


sys.meta_path.insert(0, Watcher())
