#!/usr/bin/env bash
# Prints the licences of the crates that are built into the program, for this system or for the target that is named.
set -euo pipefail
cd "$(dirname "$0")/.."
target=${1:-$(rustc --print host-tuple)}
sources=$(mktemp -d)
trap 'rm -rf "$sources"' EXIT
cargo vendor --locked --quiet --respect-source-config --versioned-dirs "$sources" >/dev/null

echo "files-agent contains Rust's standard library (MIT OR Apache-2.0) and the software below."
cargo tree --locked --package files-agent --target "$target" --edges normal,no-proc-macro --prefix none --format '{p}|{l}|{r}' |
    sed 's/ (\*)$//' | sort -u | while IFS='|' read -r package licence repository; do
    crate="$sources/${package/ v/-}"
    # The workspace's own crates are not among the sources.
    [ -d "$crate" ] || continue
    printf '\n======== %s: %s\n%s\n' "$package" "$licence" "$repository"
    find "$crate" -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.rs' | sort | while read -r file; do
        printf '\n---- %s\n' "${file#"$crate"/}"
        cat "$file"
    done
done
