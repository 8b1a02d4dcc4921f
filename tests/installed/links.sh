#!/bin/bash
# Each link of the manual leads to a file and, if it has an anchor, to a heading there.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")

# Prints the anchor that GitHub gives each heading of a page. \x60 is a backquote.
anchors() {
    sed --quiet --regexp-extended '/^\x60{3}/,/^\x60{3}$/d
        /^#+ / { s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }' "$1"
}

resolves() {
    local page=$1 link=$2 file=${2%%#*}
    [[ -z $file ]] || page=$(dirname "$page")/$file
    [[ -e $page ]] || return
    [[ $link != *#* ]] || grep --quiet --line-regexp --fixed-strings -- "${link#*#}" <(anchors "$page")
}

status=0
for page in "$root"/{README,CHANGELOG}.md "$root"/docs/*.md; do
    while read -r link; do
        resolves "$page" "$link" && continue
        echo "${page#"$root"/}: broken link to $link"
        status=1
    done < <(grep --only-matching --perl-regexp '\]\(\K[^):]+(?=\))' "$page")
done
exit $status
