#!/bin/bash
# Makes the packages for AArch64, and uses the tarball under QEMU, with no libraries but those of glibc 2.34.
set -euxo pipefail
root=$(realpath "$(dirname "$0")/../..")
version=$(sed -n 's/^const Release = "\(.*\)"/\1/p' "$root/cl/release.go")
folder="$PWD/moved to a path with spaces"

emulated() { "$root/tests/support/emulated.sh" "$PWD/glibc/aarch64-conda-linux-gnu/sysroot" neoverse-n1 "$@"; }

unset OCL_ICD_VENDORS
"$root/build.sh" package --arch arm64
[[ $(dpkg-deb --field "$root/build/arm64/trefoil_${version}_arm64.deb" Architecture) == arm64 ]]
micromamba create --yes --quiet --prefix "$PWD/glibc" --override-channels --channel conda-forge \
    sysroot_linux-aarch64=2.34
tar --extract --file "$root/build/trefoil-$version-linux-aarch64.tar.xz"
mv "trefoil-$version-linux-aarch64" "$folder"
emulated "$folder/bin/trefoil" info
aarch64-linux-gnu-gcc -O1 -idirafter /usr/include "$root/examples/reduce.c" \
    "$folder/lib/trefoil/loader/libOpenCL.so.1" -o reduce
emulated "$folder/bin/trefoil" run ./reduce
