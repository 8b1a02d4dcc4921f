#!/bin/bash
# usage: package.sh BUILD tarball|wheel|conda amd64|arm64
# Makes a package that needs only glibc. For amd64, its compilers and libraries come from conda-forge, and suit glibc
# 2.28. For arm64 they are Debian's, suit glibc 2.34, and BUILD must be complete.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
out=$1 kind=$2 architecture=$3
if [[ $architecture == amd64 ]]; then
    machine=x86_64 toolchain=$out/toolchain portable=$out/portable filters=(--x86)
    tools=$toolchain/bin/x86_64-conda-linux-gnu- patchelf=$toolchain/bin/patchelf
    configuration=(-DCMAKE_C_COMPILER="${tools}gcc")
else
    machine=aarch64 sysroot=$out/arm64/sysroot portable=$out/arm64/portable filters=()
    toolchain=$sysroot/usr/lib/llvm-22 tools=aarch64-linux-gnu- patchelf=patchelf
    configuration=(--toolchain "$here/../cmake/arm64.cmake" -DTREFOIL_NATIVE="$out")
fi
stage=$portable/stage
summary='OpenCL for the CPU'

create_toolchain_amd64() {
    cmp --silent "$here/environment.yml" "$toolchain/environment.yml" && return
    command -v micromamba >/dev/null || { echo "build.sh: this package needs micromamba on PATH" >&2 && exit 1; }
    rm -rf "$toolchain" "$portable"
    micromamba create --yes --quiet --prefix "$toolchain" --file "$here/environment.yml"
    # An environment lacks its packages' licences, and its ICD loader has its own path written into it.
    "$toolchain/bin/python" "$here/originals.py" "$toolchain"
    cp "$here/environment.yml" "$toolchain"
}

# Adds to the folder of Debian's LLVM what an environment has beside it.
create_toolchain_arm64() {
    local libraries=$sysroot/usr/lib/aarch64-linux-gnu
    "$here/../cmake/sysroot.sh" "$sysroot" arm64 {llvm,libclang,libpolly}-22-dev libclang-cpp22 {libzstd,zlib1g}-dev \
        libsleef3 ocl-icd-libopencl1
    mkdir -p "$toolchain/originals"
    cp "$libraries"/{libz.a,libzstd.a,libsleef.so.3} "$toolchain/lib"
    cp "$libraries/libOpenCL.so.1" "$toolchain/originals"
    for notice in 'libllvm22:LLVM and Clang' libsleef3:SLEEF ocl-icd-libopencl1:ocl-icd zlib1g:zlib \
        libzstd1:Zstandard 'gcc-12-base:libgcc and libstdc++'; do
        cp "$sysroot/usr/share/doc/${notice%:*}/copyright" "$toolchain/originals/${notice#*:}.txt"
    done
}

# A bundled library gets a name of its own, so that a host which asks for the system's copy does not get this one.
bundle() {
    install -D --mode 644 "$1" "$2"
    "${tools}strip" "$2"
    "$patchelf" --remove-rpath "$2"
    [[ $2 == */loader/* ]] || "$patchelf" --set-soname "libtrefoil-${2##*/lib}" "$2"
}

# Installs under a folder, with no path of this machine in any file.
install_under() {
    cmake --install "$portable" --component Unspecified --strip --prefix "$1" >/dev/null
    rm -r "${1:?}/etc"
    "${tools}strip" "$1/bin/trefoil"
    "$patchelf" --remove-rpath "$1"/{bin/trefoil,lib/libtrefoil.so,lib/trefoil/libtrefoil-core.so}
    bundle "$toolchain/lib/libsleef.so.3" "$1/lib/trefoil/libsleef.so.3"
    # Debian's copy needs a later glibc. On arm64, kernels call it only for 128-bit numbers, which any copy has.
    [[ $architecture == arm64 ]] || bundle "$toolchain/lib/libgcc_s.so.1" "$1/lib/trefoil/libgcc_s.so.1"
    bundle "$toolchain/originals/libOpenCL.so.1" "$1/lib/trefoil/loader/libOpenCL.so.1"
}

make_tarball() {
    local name=trefoil-$version-linux-$machine
    install_under "$stage/$name"
    tar --create --directory "$stage" --owner 0 --group 0 --sort name "$name" |
        xz "${filters[@]}" --lzma2=preset=6,dict=64MiB >"$out/$name.tar.xz"
    echo "$out/$name.tar.xz"
}

make_wheel() {
    local info=$stage/trefoil-$version.dist-info
    install_under "$stage/trefoil"
    cp "$here"/wheel/*.py "$stage/trefoil"
    echo 'import trefoil.register' >"$stage/trefoil.pth"
    install -D --mode 644 --target-directory "$info/licenses" "$stage"/trefoil/share/doc/trefoil/{LICENSE,NOTICES}
    printf '%s\n' 'Metadata-Version: 2.4' 'Name: trefoil' "Version: $version" "Summary: $summary" \
        'License-File: LICENSE' 'License-File: NOTICES' 'Requires-Python: >=3.6' >"$info/METADATA"
    printf '%s\n' 'Wheel-Version: 1.0' 'Generator: wheel' 'Root-Is-Purelib: false' \
        'Tag: py3-none-manylinux_2_28_x86_64' >"$info/WHEEL"
    printf '%s\n' '[console_scripts]' 'trefoil = trefoil:main' >"$info/entry_points.txt"
    "$toolchain/bin/python" -m wheel pack --dest-dir "$out" "$stage"
}

make_conda() {
    install_under "$stage"
    "$toolchain/bin/python" "$here/conda.py" "$stage" "$version" "$summary" "$out"
}

umask 022
"create_toolchain_$architecture"
[[ -f $portable/build.ninja ]] || cmake -S "$here/.." -B "$portable" -G Ninja -DTREFOIL_TOOLCHAIN="$toolchain" \
    "${configuration[@]}"
cmake --build "$portable"
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$portable/CMakeCache.txt")
rm -rf "$stage"
"make_$kind"
rm -r "$stage"
