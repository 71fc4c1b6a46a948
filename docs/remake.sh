#!/bin/sh
# Prints the figures of validation.md, and draws the gallery again, by running the commands in the manual itself.
set -eu
cd "$(dirname "$0")/.."
cargo build --release
root=$PWD
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
ln -s "$root/docs" "$scratch/docs"
cd "$scratch"

# The commands on some pages, each on one line.
commands() {
    awk '{ if (sub(/\\$/, "")) printf "%s", $0; else print }' "$@" | grep '^flockd '
}

{
    commands docs/validation.md
    commands docs/experiments.md docs/pictures.md | grep docs/gallery
} | PATH="$root/target/release:$PATH" sh -ev
