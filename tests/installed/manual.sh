#!/bin/bash
# usage: manual.sh BUILD
# Each line of the manual's examples that calls trefoil works as it is written, and each link leads to a file.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
pages=("$root/README.md" "$root"/docs/*.md)
PATH=$1/bin:$PATH

echo 'kernel void blur(global float *a) { a[get_global_id(0)] /= 2; }' | tee blur.cl kernel.cl >FILE
sed --quiet --regexp-extended '/^\x60{3}sh$/,/^\x60{3}$/p' "${pages[@]}" >examples # between backquotes
grep '^clang-22 ' examples >commands
grep '^trefoil ' examples >>commands
bash -eux commands

for page in "${pages[@]}"; do
    grep --only-matching --perl-regexp '\]\(\K[^):#]+(?=[)#])' "$page" >links || true
    (cd "$(dirname "$page")" && xargs --no-run-if-empty ls --directory) <links >/dev/null
done
