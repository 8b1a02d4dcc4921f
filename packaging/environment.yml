# What the tarball, the wheel and the conda package are built with.
channels: [conda-forge, nodefaults]
dependencies:
  - sysroot_linux-64=2.28
  - gxx_linux-64=14
  - clangdev=22.1
  - llvmdev=22.1
  - zlib
  - zstd-static
  - sleef=3.5.1 # as in Debian 12, so that results have the bits of the source build's
  - ocl-icd
  - opencl-headers
  - patchelf
  - wheel
  - conda-package-handling
  - auditwheel
