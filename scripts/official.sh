#!/bin/sh
# The two steps of agentswitch-harness.toml. Only `install` has a network, and the runner may have no Rust.
set -eu
cd "$(dirname "$0")/.."
binary=target/official/bin/files-agent

download() {
    curl --proto '=https' -fsSL "$1" || wget -qO- "$1" ||
        python3 -c 'import sys, urllib.request as u; sys.stdout.buffer.write(u.urlopen(sys.argv[1]).read())' "$1"
}

build() {
    needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    found=$(cargo --version 2>/dev/null | cut -d' ' -f2)
    if [ "$(printf '%s\n' "$needed" "${found:-0}" | sort -t. -k1,1n -k2,2n | head -n1)" != "$needed" ]; then
        # Kept inside the checkout, so that it needs no rights and changes nothing of the runner's.
        export RUSTUP_HOME="$PWD/target/rustup" CARGO_HOME="$PWD/target/cargo"
        mkdir -p target
        download https://sh.rustup.rs >target/rustup-init.sh
        sh target/rustup-init.sh -y --no-modify-path --profile minimal --default-toolchain "$needed"
        PATH="$CARGO_HOME/bin:$PATH"
    fi
    if ! command -v cc >/dev/null; then
        { apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev; } ||
            echo "There is no C compiler, and none could be installed. Rust needs one to link." >&2
    fi
    cargo install --locked --force --path . --root target/official
}

run() {
    if [ -x "$binary" ]; then exec "$binary" harness official; fi
    why="The install step built no binary. Its log says why."
    printf '{"tasks": [{"id": "install", "title": "Build the agent", "passed": false, "evidence": "%s"}], "summary": "%s"}\n' \
        "$why" "$why" >results.json
    exit 1
}

case "${1:-}" in
install) build ;;
run) run ;;
*) echo "usage: $0 install|run" >&2 && exit 64 ;;
esac
