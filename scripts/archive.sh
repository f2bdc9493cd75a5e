#!/usr/bin/env bash
# Builds target/files-agent-<version>-<system>.tar.gz: the program for this system, and its licences.
# An argument names a binary to pack in place of a fresh release build.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ $# = 0 ] || cp "$1" "$work/files-agent"
cd "$(dirname "$0")/.."
if [ $# = 0 ]; then
    cargo build --locked --release
    cp target/release/files-agent "$work"
fi

"$work/files-agent" selftest
cp LICENSE "$work/LICENSE.txt"
bash scripts/notices.sh >"$work/NOTICES.txt"
version=$("$work/files-agent" --version | cut -d' ' -f2)
tar -czf "target/files-agent-$version-$(rustc --print host-tuple).tar.gz" -C "$work" .
