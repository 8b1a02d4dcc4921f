#!/bin/bash
# usage: piglit.sh [PIGLIT OPTIONS...]
# Runs the cl profile of Debian's piglit, and fails if a test does. docs/conformance.md says why some are left out.
set -euo pipefail

left_out=(
    api@clcreateprogramwithbinary
    api@clgetcommandqueueinfo
    api@clgetdeviceinfo
    api@clgetextensionfunctionaddressforplatform
    'api@clsetkernelarg$'
    program@build@include-directories
)

piglit run --log-level dummy "${left_out[@]/#/--exclude-tests=}" "$@" cl results
piglit summary csv results >all.csv
cut --delimiter=, --fields=4 all.csv | sort | uniq --count
grep --quiet ',pass$' all.csv
! grep --invert-match --extended-regexp ',(pass|skip)$' all.csv
