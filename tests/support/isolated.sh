#!/bin/bash
# Runs a command in an empty folder, with an empty code cache, and removes both afterwards.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/work"
cd "$scratch/work"
XDG_CACHE_HOME=$scratch/cache "$@"
