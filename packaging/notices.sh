#!/bin/bash
# usage: notices.sh OUTPUT GO [NAME FILE]...
# Writes the licences of others' work that an installation holds: Go, its modules, and those that are named.
set -euo pipefail
output=$1 go=$2
shift 2

notice() { printf '\n======== %s\n\n' "$1" && cat "${@:2}"; }

{
    echo "Trefoil contains the following work of others."
    notice Go "$("$go" env GOROOT)/LICENSE"
    "$go" list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./capi ./cmd/trefoil |
        sort --unique | while read -r module folder; do
        [[ -z $module ]] || notice "$module" "$folder"/LICENSE*
    done
    while (($#)); do
        notice "$1" "$2"
        shift 2
    done
} >"$output.part"
mv "$output.part" "$output"
