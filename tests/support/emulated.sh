#!/bin/bash
# usage: emulated.sh SYSROOT CPU COMMAND...
# Runs a command in a namespace where each AArch64 program starts under QEMU, as the CPU neoverse-n1 or neoverse-v1.
# EMULATED_ROOT then names the sysroot. Exits with 77 if Linux gives no such namespace: that takes version 6.7.
set -euo pipefail
sysroot=$1 cpu=$2
shift 2

case $cpu in
neoverse-n1) model=neoverse-n1 ;;
neoverse-v1) # QEMU 7.2 has no model of it.
    model=max,midr=0x411fd401,sve256=on,pauth=off,sme=off
    export TREFOIL_CPU=${TREFOIL_CPU:-$cpu}
    ;;
*) echo "emulated.sh: the CPU is neoverse-n1 or neoverse-v1, not $cpu" >&2 && exit 2 ;;
esac

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
chmod 755 "$folder"
mkdir "$folder/formats"
# The options are not in the environment, which a program may clear. With GLib's own allocator, the child of a fork
# may hang on a lock that another thread of QEMU held.
cat >"$folder/qemu" <<END
#!/bin/sh
program=\$1 name=\$2
shift 2
export G_SLICE=always-malloc
exec $(command -v qemu-aarch64) -U G_SLICE -L ${sysroot@Q} -cpu $model -0 "\$name" "\$program" "\$@"
END
chmod 755 "$folder/qemu"

# The magic number and the mask of an ELF program for AArch64.
format=':aarch64:M::\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
format+=':\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
namespace=(unshare --user --map-root-user --mount)
if ! "${namespace[@]}" mount -t binfmt_misc none "$folder/formats"; then
    echo "emulated.sh: this needs a user namespace with a binfmt_misc of its own" >&2
    exit 77
fi
# shellcheck disable=SC2016
EMULATED_ROOT=$sysroot QEMU_LD_PREFIX=$sysroot "${namespace[@]}" bash -c \
    'mount -t binfmt_misc none "$1" && printf %s "$2" >"$1/register" && exec "${@:3}"' \
    emulated.sh "$folder/formats" "$format:$folder/qemu:P" "$@"
