# Tests the code, builds what a release publishes, and tries each build on its own system. It publishes nothing.
name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    # The browsers that the tests install are Debian's.
    container: rust:1.95-trixie
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$PWD"
      - run: rustup component add clippy rustfmt rust-src
      - run: scripts/test

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, runner: ubuntu-24.04, targets: x86_64-unknown-linux-musl }
          - { system: windows, runner: ubuntu-24.04, targets: x86_64-pc-windows-gnu }
          - { system: macos, runner: macos-15, targets: "aarch64-apple-darwin,x86_64-apple-darwin" }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --component rust-src --target ${{ matrix.targets }} && rustup default 1.95
      - run: scripts/release ${{ matrix.system }}
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.system }}
          path: target/dist
          if-no-files-found: error

  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, runner: ubuntu-24.04 }
          - { system: windows, runner: windows-2022 }
          - { system: macos, runner: macos-15 }
          - { system: macos, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: target/dist
      - name: Add the loopback address that stands in for the network
        if: matrix.system == 'macos'
        run: sudo ifconfig lo0 alias 127.0.0.2
      - if: matrix.system != 'windows'
        run: scripts/check-dist
      - if: matrix.system == 'windows'
        run: |
          python scripts/check-program "$PWD"/target/dist/*.exe
          python -m pip install target/dist/*.whl
          flockd --version
          python -c 'import flockd; flockd.World().step(60)'

  gather:
    needs: [test, try]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v7
      - run: mkdir release && cp {linux,windows,macos}/flockd-* release && cd release && shasum -a 256 flockd-* >SHA256SUMS
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: release
