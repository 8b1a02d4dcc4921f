#!/bin/bash
# A thin front for CMake. See usage below.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
out=$root/build

portable_packages=(ca-certificates cmake ninja-build xz-utils)
build_packages=(ca-certificates cmake ninja-build gcc g++ libc6-dev llvm-22-dev libclang-22-dev libclang-cpp22-dev
    ocl-icd-opencl-dev libsleef-dev)
test_packages=(clinfo libmpfr-dev clang-22 clang-15 llvm-spirv-15 spirv-tools opencl-clhpp-headers python3-pyopencl
    default-jdk-headless gdb valgrind linux-perf libopenmpi-dev openmpi-bin qemu-user clang-format-22 shellcheck
    flake8 mypy)
deb_packages=(dpkg-dev file)
cross_packages=(g++-aarch64-linux-gnu qemu-user clang-22 clang-15 llvm-spirv-15 spirv-tools opencl-clhpp-headers)
sysroot_packages=(libllvm22 libclang-cpp22 ocl-icd-libopencl1 libsleef3 libmpfr-dev clinfo)

usage() {
    cat <<'END'
usage: ./build.sh                          build Trefoil into build/
       ./build.sh run [PROGRAM ARGS...]    run PROGRAM, or an example, on Trefoil alone
       ./build.sh test [CTEST OPTIONS...]  run every test and linter
       ./build.sh test AREA/NAME [CASE...] build and run tests/AREA/NAME.c, or some of its cases
       ./build.sh mutants [REGEX]          break each condition of a pass's legality, and expect a test to fail
       ./build.sh bench [OPTIONS...]       time Trefoil beside other runtimes; -h lists the options
       ./build.sh install [PREFIX]         install under PREFIX, by default /usr/local
       ./build.sh package [KIND]           make a package in build/: deb (the default), tarball, wheel or conda

After test or package, --arch arm64 cross-builds into build/arm64/. The tests then run under QEMU, as a neoverse-n1
and as a neoverse-v1, or as the one that --cpu names. For arm64, the default is both a deb and a tarball.
END
}

fail() {
    echo "build.sh: $*" >&2
    exit 1
}

apt_install() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update || echo "build.sh: trying the package lists as they are" >&2
    "${apt[@]}" install --yes --no-install-recommends "$@"
}

# Installs those of the named Debian packages that are missing.
need() {
    if ! command -v dpkg-query >/dev/null; then
        [[ -f $out/build.ninja ]] || echo "build.sh: this needs your system's equivalents of Debian's $*" >&2
        return
    fi
    local installed package missing=()
    installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package};' "$@" 2>/dev/null || true)
    for package; do
        [[ ";$installed" == *";installed $package;"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "build.sh: installing ${missing[*]}" >&2
    apt_install "${missing[@]}" >&2 || fail "could not install these Debian packages: ${missing[*]}"
}

need_go() { command -v go >/dev/null || fail "go is not on PATH"; }

# Builds the named targets. Standard output is left to the program that runs next.
build() {
    need_go
    if [[ ! -f $out/build.ninja ]]; then
        need "${build_packages[@]}"
        cmake -S "$root" -B "$out" -G Ninja >&2
    fi
    cmake --build "$out" --target "$@" >&2
}

# Builds for this machine, and then the named targets for AArch64.
cross_build() {
    need "${build_packages[@]}" "${cross_packages[@]}"
    build all
    "$root/cmake/sysroot.sh" "$out/arm64/sysroot" arm64 "${sysroot_packages[@]}"
    [[ -f $out/arm64/build.ninja ]] ||
        cmake -S "$root" -B "$out/arm64" -G Ninja --toolchain "$root/cmake/arm64.cmake" -DTREFOIL_NATIVE="$out" >&2
    cmake --build "$out/arm64" --target "$@" >&2
}

run_program() {
    need "${build_packages[@]}"
    if (($#)); then
        build all
    else
        build all example-reduce
        set -- "$out/examples/reduce"
    fi
    OCL_ICD_VENDORS=$out/vendors exec "$@"
}

run_tests() {
    need "${build_packages[@]}" "${test_packages[@]}" "${deb_packages[@]}"
    if [[ -f $root/tests/${1:-}.c ]]; then
        build all "test-${1//\//-}"
        exec "$out/tests/$1" "${@:2}"
    fi
    [[ " $* " != *" -L piglit "* ]] || need piglit
    [[ " $* " != *" -L packages "* ]] || need bubblewrap
    # The outside suites and the trials of packages are slow, so they run only when they are named. They are
    # excluded in two ways, since the caller's own -E or -LE undoes one.
    [[ " $* " =~ \ -L.*(cts|piglit|packages) && " $* " != *" -LE "* ]] ||
        set -- --label-exclude '^(cts|piglit|packages)$' --exclude-regex '^(cts|piglit|packages)/' "$@"
    build all tests
    exec ctest --test-dir "$out" --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
}

run_emulated_tests() {
    local targets=(tests) tester=(ctest --test-dir "$out/arm64" --output-on-failure --no-tests=error
        --parallel "$(nproc)" "$@")
    if [[ -f $root/tests/${1:-}.c ]]; then
        targets=("test-${1//\//-}") tester=("$out/arm64/tests/$1" "${@:2}")
    elif [[ $* == "-L short" ]]; then
        targets=(short-tests)
    else
        need "${deb_packages[@]}"
        sysroot_packages+=(python3-pyopencl)
    fi
    cross_build all "${targets[@]}"
    for cpu in "${cpus[@]}"; do
        echo "build.sh: as a $cpu" >&2
        "$root/tests/support/emulated.sh" "$out/arm64/sysroot" "$cpu" "${tester[@]}"
    done
}

# Only the copying is done as root, and only where the user cannot write.
install_under() {
    need "${build_packages[@]}"
    build all
    umask 022
    local copy=(cmake --install "$out" --strip --prefix "$1") target=${DESTDIR:-}$1
    { mkdir -p "$target" 2>/dev/null && [[ -w $target ]]; } || copy=(sudo --preserve-env=DESTDIR "${copy[@]}")
    rm -f "$out/install_manifest.txt"
    "${copy[@]}"
    [[ $1 == /usr || $1 == /usr/local ]] || printf 'To use it: export OCL_ICD_VENDORS=%q\n' "$1/etc/OpenCL/vendors"
}

make_package() {
    case $1/$architecture in
    deb/"$own_architecture")
        need "${build_packages[@]}" "${deb_packages[@]}"
        build all
        umask 022
        build package
        ;;
    deb/arm64)
        need "${deb_packages[@]}"
        cross_build all
        umask 022
        cross_build package
        ;;
    tarball/amd64 | wheel/amd64 | conda/amd64)
        need_go
        need "${portable_packages[@]}"
        exec "$root/packaging/package.sh" "$out" "$1" amd64
        ;;
    tarball/arm64)
        need "${portable_packages[@]}" "${build_packages[@]}" g++-aarch64-linux-gnu patchelf
        build all
        exec "$root/packaging/package.sh" "$out" "$1" arm64
        ;;
    *) fail "a package is a deb or a tarball, or for amd64 a wheel or conda, not $1" ;;
    esac
}

own_architecture=amd64
[[ $(uname -m) != aarch64 ]] || own_architecture=arm64
command=${1:-build} architecture=$own_architecture cpus=(neoverse-n1 neoverse-v1) words=()
shift || true
while [[ $# -gt 0 && $command =~ ^(test|package)$ ]]; do
    case $1 in
    --arch) architecture=${2:?--arch needs a value} && shift ;;
    --cpu) cpus=("${2:?--cpu needs a value}") && shift ;;
    *) words+=("$1") ;;
    esac
    shift
done
set -- "${words[@]}" "$@"
[[ $architecture =~ ^($own_architecture|arm64)$ ]] || fail "--arch is arm64 or this machine's own, not $architecture"

case $command in
build) build all ;;
run) run_program "$@" ;;
test) if [[ $architecture == "$own_architecture" ]]; then run_tests "$@"; else run_emulated_tests "$@"; fi ;;
mutants)
    need "${build_packages[@]}" "${test_packages[@]}"
    build all tests
    exec "$root/tests/mutants/run.sh" "$out" "$@"
    ;;
bench)
    need "${build_packages[@]}"
    build all benchmark
    exec "$out/bench/bench" "$@"
    ;;
install) install_under "$(realpath --canonicalize-missing "${1:-/usr/local}")" ;;
package)
    make_package "${1:-deb}"
    [[ $# -gt 0 || $architecture != arm64 ]] || make_package tarball
    ;;
help | -h | --help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
