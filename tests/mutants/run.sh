#!/bin/bash
# usage: run.sh BUILD [--audit] [REGEX]
# Breaks each condition of legality whose name matches, and runs the tests that a comment "Breaks: NAME..." marks,
# of which one must fail. With --audit, it must fail by a report of the audit's.
set -uo pipefail
build=$1
shift
audit=
if [[ ${1:-} == --audit ]]; then
    audit=audit
    shift
fi
cd "$(dirname "$0")/../.." || exit
export OCL_ICD_VENDORS=$build/mutants/vendors
output=$(mktemp)
trap 'rm -f "$output"' EXIT

conditions() {
    grep -rhoP --include='*.go' 'legal\.Condition += "\K[^:]+' compiler | sort | grep -E "${1:-}"
}

# Prints the file and the name of each test that is marked for a condition.
tests_of() {
    local file
    grep -rlF --include='*.c' --include='*_test.go' -e "$1" tests compiler | sort | while read -r file; do
        awk -v name="$1" '
            /^\/\/ Breaks:/ { for (i = 3; i <= NF; i++) marked = marked || $i == name }
            /^(TEST\(|func Test)/ { split($0, words, /[ ()]/); if (marked) print FILENAME, words[2]; marked = 0 }' "$file"
    done
}

# A test that hangs fails too.
run_test() {
    if [[ $1 == *.go ]]; then
        go test -trimpath -tags=mutants -count=1 -vet=off -timeout=20s -run "^$2\$" "./$(dirname "$1")"
    else
        timeout --kill-after=1 "${LIMIT:-20}" "$build/${1%.c}" "$2"
    fi >"$output" 2>&1 </dev/null
}

try() {
    local file name
    while read -r file name; do
        if ! TREFOIL_PASSES=$audit run_test "$file" "$name"; then
            echo "FAILING  $1: $name fails although nothing is broken"
            return 1
        elif TREFOIL_BREAK=$1 TREFOIL_PASSES=$audit run_test "$file" "$name"; then
            continue
        elif [[ -z $audit ]]; then
            echo "noticed  $1: by $name"
            return
        elif grep -q '^trefoil: audit:' "$output"; then
            echo "reported $1: $(grep -m1 '^trefoil: audit:' "$output")"
            return
        fi
    done < <(tests_of "$1")
    echo "MISSED   $1"
    return 1
}

total=0 failed=0
for condition in $(conditions "${1:-}"); do
    total=$((total + 1))
    try "$condition" 2>/dev/null || failed=$((failed + 1))
done
echo "$((total - failed)) of $total broken conditions were noticed"
((total > 0 && failed == 0))
