#!/bin/bash
# usage: prefix.sh BUILD
# An installation under a prefix, and one staged for the system, name and use their own files only.
set -euxo pipefail
build=$1

# Naming the one component keeps the manifest of a real installation as it is.
prefix="$PWD/a prefix"
cmake --install "$build" --component Unspecified --strip --prefix "$prefix"
(($(du --summarize --block-size=1MB "$prefix" | cut -f1) <= 60))
[[ $(<"$prefix/etc/OpenCL/vendors/trefoil.icd") == "$prefix/lib/libtrefoil.so" ]]

# No compiler or linker is on the path. With its own compiler gone, it does not fall back on the build's.
OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors PATH=/nowhere "$build/examples/reduce"
rm "$prefix/bin/trefoil"
OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors TREFOIL_CACHE_MB=0 "$build/examples/reduce" && exit 1

DESTDIR=$PWD/root cmake --install "$build" --component Unspecified --prefix /usr/local
[[ $(<root/etc/OpenCL/vendors/trefoil.icd) == /usr/local/lib/libtrefoil.so ]]
