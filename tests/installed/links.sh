#!/bin/bash
# Each link of the manual leads to a file.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
for page in "$root/README.md" "$root"/docs/*.md; do
    grep --only-matching --perl-regexp '\]\(\K[^):#]+(?=[)#])' "$page" >links || true
    (cd "$(dirname "$page")" && xargs --no-run-if-empty ls --directory) <links >/dev/null
done
