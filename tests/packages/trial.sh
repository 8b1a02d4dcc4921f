#!/bin/bash
# usage: trial.sh tarball|wheel|conda
# Makes a package, and uses it in a root that holds only glibc 2.28 and this folder: no clone, compiler, Go or LLVM.
set -euxo pipefail
root=$(realpath "$(dirname "$0")/../..")
toolchain=$root/build/toolchain
version=$(sed -n 's/^const Release = "\(.*\)"/\1/p' "$root/cl/release.go")
environment=$PWD/environment
both='Portable Computing Language, Trefoil'

# Options of bwrap may come first.
inside() {
    bwrap --ro-bind "$toolchain/x86_64-conda-linux-gnu/sysroot/lib64" /lib64 --proc /proc --dev /dev --tmpfs /tmp \
        --bind "$PWD" "$PWD" --clearenv --setenv HOME /tmp --setenv PATH "$environment/bin" "$@"
}

conda() { micromamba "$1" --yes --quiet --prefix "$environment" "${@:2}"; }

add_packages() { conda "$1" --override-channels --channel conda-forge "${@:2}"; }

files() { find "$environment" ! -path '*/__pycache__*' ! -path '*/conda-meta/history' ! -type d | sort; }

# The libraries export OpenCL and Go's glue, need only the C library, and hold no path of the build.
check_libraries() {
    for file in "$1"/{bin/trefoil,lib/libtrefoil.so,lib/trefoil/libtrefoil-core.so}; do
        nm --dynamic --defined-only "$file" | grep -E ' (_Z|LLVM|Sleef|__cxa)' && exit 1
        readelf --dynamic "$file" | grep -E 'NEEDED|PATH' | grep -vE '\[(lib(c|m|dl|rt|pthread|resolv)\.so|ld-linux)' && exit 1
    done
    grep -q 'SLEEF' "$1/share/doc/trefoil/NOTICES"
}

try_tarball() {
    local tarball=$root/build/trefoil-$version-linux-x86_64.tar.xz folder="$PWD/moved to a path with spaces"
    (($(stat --format %s "$tarball") <= 35000000))
    tar --extract --file "$tarball"
    mv "trefoil-$version-linux-x86_64" "$folder"
    check_libraries "$folder"
    local trefoil=(inside --ro-bind "$folder" "$folder" "$folder/bin/trefoil")
    [[ $("${trefoil[@]}" --version) == "trefoil $version" ]]
    "${trefoil[@]}" info
    "${trefoil[@]}" run python histogram.py
    # This program finds no ICD loader but the tarball's.
    "$toolchain/bin/x86_64-conda-linux-gnu-gcc" -O1 -isystem "$toolchain/include" "$root/examples/reduce.c" \
        "$toolchain/lib/libOpenCL.so" -o reduce
    "$toolchain/bin/patchelf" --remove-rpath reduce
    inside ./reduce && exit 1
    "${trefoil[@]}" run ./reduce
}

# usage: try_installed INSTALL UNINSTALL
try_installed() {
    files >before
    "$1"
    [[ $(inside trefoil --version) == "trefoil $version" ]]
    inside trefoil info | grep -E '^ *Registration' | grep -v 'no .icd file'
    inside python histogram.py
    "$2"
    files | diff before -
    add_packages install pocl-cpu
    "$1"
    [[ $(inside python platforms.py) == "$both" ]]
    inside --setenv PYOPENCL_CTX Trefoil python histogram.py
}

install_wheel() { inside python -m pip install --no-index trefoil-*.whl; }
remove_wheel() { inside python -m pip uninstall --yes trefoil; }

try_wheel() {
    cp "$root/build/trefoil-$version-"*.whl .
    "$toolchain/bin/auditwheel" show trefoil-*-manylinux_2_28_x86_64.whl | tr '\n' ' ' |
        grep -E 'consistent with +the +following +platform +tag: +"manylinux_2_(17|2[0-8])_x86_64"'
    try_installed install_wheel remove_wheel
}

install_conda() { conda install "$root/build/trefoil-$version-0.conda"; }
remove_conda() { conda remove --force trefoil; }

# A package of the same name may have been unpacked before.
try_conda() {
    export CONDA_PKGS_DIRS=$PWD/downloads
    try_installed install_conda remove_conda
}

unset OCL_ICD_VENDORS
"$root/build.sh" package "$1"
cp "$root/examples/histogram.py" "$root/tests/packages/platforms.py" .
add_packages create python=3.12 pip pyopencl
"try_$1"
