name: CI
on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
permissions:
  contents: read
env:
  RUSTUP_TOOLCHAIN: "1.95.0"
defaults:
  run:
    shell: bash
jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian, because .ci/run installs its Chromium and Tesseract.
    container:
      image: rust:1.95.0-bookworm
      # The tests on FUSE mounts need /dev/fuse and namespaces of their own.
      options: --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: apt-get update && apt-get install -y python3-venv
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && bash .ci/run
  packages:
    runs-on: ubuntu-latest
    # So that the Linux program runs on Debian 12, and on whatever has a later C library.
    container:
      image: rust:1.95.0-bookworm
      # Docker's default filter refuses the fixed addresses that .ci/install-windows asks for.
      options: --security-opt seccomp=unconfined
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
      - run: rustup target add x86_64-pc-windows-gnu
      - run: bash .ci/windows --release
      - run: bash scripts/deb.sh && bash scripts/archive.sh
      - uses: actions/upload-artifact@v7
        with:
          name: linux-and-windows
          path: target/files-agent[-_]*
          if-no-files-found: error
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.95.0 --profile minimal
      - run: cargo test --locked --workspace --exclude verify
      - run: bash scripts/archive.sh
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: target/files-agent-*.tar.gz
          if-no-files-found: error
  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [checks, packages, native]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes files-agent*
        env:
          GH_TOKEN: ${{ github.token }}
