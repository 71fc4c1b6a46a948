#!/bin/sh
# Prints the figures of validation.md, and draws the gallery again, by running the commands in the manual itself.
# Then draws the pictures of the scenarios that the host's page offers.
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

# A scenario's picture. `million` is drawn at a twenty-fifth of its area, where its flocks can be seen.
picture() {
    "$root/target/release/flockd" render "$@" --size 400x250 --fit cover --out "$root/page/web/scenarios/$1.png" --force
}
trails="--look exposure --opacity 0.85"
# shellcheck disable=SC2086
{
    picture worksheet --ticks 330 --fade 25 --set species.prey.size=26 --set species.predator.size=44
    picture meadow --ticks 900 --fade 20 --set species.prey.size=18
    picture classic $trails --fade 60 --line-width 3 --palette aurora
    picture murmuration --seed 4 --ticks 1300
    picture natural $trails --fade 90 --line-width 2 --palette ember
    picture canvas $trails --fade 100 --line-width 3
    picture crystal --ticks 1500
    picture vicsek $trails --fade 25 --line-width 1.5
    picture mill $trails --seed 3 --ticks 1900 --fade 120 --line-width 2
    picture leaders $trails --ticks 700 --fade 700 --line-width 1.5
    picture wolves --ticks 400 --hide births --set species.sheep.size=22 --set species.wolves.size=32
    picture evolution --seed 4 --ticks 100 --hide births --fade 24 --set world.width=560 --set world.height=350 \
        --set species.hawks.count=4 --set species.finches.size=13 --set 'species.finches.traits.sociability.start=[0,1]'
    picture ecosystem --ticks 1500 --hide births --set species.grazers.size=24 --set species.hunters.size=44
    picture safety --ticks 500 --hide births --fade 30 --set species.flockers.size=22 --set species.loners.size=24 \
        --set species.hawks.size=42
    picture arms_race --ticks 120 --hide births --fade 20 --set species.hares.size=28 --set species.foxes.size=44 \
        --set 'species.hares.traits.max_speed.start=[0.5,5]'
    picture zones --seed 8 --fade 45 --set world.width=640 --set world.height=400 --set species.fish.size=15
    picture starlings --seed 6 --ticks 300 --fade 22 --set world.width=1200 --set world.height=750 \
        --set species.starlings.color=heading --set species.starlings.size=14 --set species.falcon.size=44
    picture doorway --ticks 230 --hide births --set species.people.size=19
    picture hawks --ticks 600 --hide births --set species.starlings.size=18 --set species.hawks.count=5 \
        --set species.hawks.size=60 --set species.hawks.color=rainbow
    picture survive --ticks 700 --hide births --set species.starlings.size=20 --set species.hawks.size=44
    picture designers --ticks 1500 --hide births --set species.grazers.size=24 --set species.grazers.color=rainbow \
        --set species.foxes.size=40
    picture worksheet_cup --ticks 600 --hide births --fade 25 --set species.prey.count=60 --set species.prey.size=26 \
        --set species.prey.color=rainbow --set species.predator.size=44
    picture pack --ticks 600 --hide births --fade 40 --set species.deer.size=28 --set species.wolves.size=52 \
        --set 'species.wolves.color=#4fc3f7'
    picture herding --ticks 120 --set species.sheep.size=28 --set species.dogs.count=3 --set species.dogs.size=50 \
        --set species.dogs.color=rainbow
    picture reynolds --ticks 300 --fade 14 --set species.birds.count=1200 --set world.width=800 --set world.height=500
    picture vicsek_1995 --ticks 300 --fade 30 --set parameters.eta=70 --set species.particles.size=13
    picture swarmalators --ticks 1200 --fade 25 --set world.width=880 --set world.height=550 \
        --set 'species.dancers.start_area=[240,75,640,475]' --set species.dancers.size=22
    picture epidemic --ticks 260 --set species.people.count=700 --set world.width=640 --set world.height=400
    picture fireflies --ticks 254
    picture startle --ticks 322 --set species.fish.size=24 --set species.fish.count=1300 --set species.fish.start_radius=420
    picture lanes --ticks 2500 --set species.walkers.size=20
    picture particle_life --ticks 700 --set species.particles.size=12
    picture ants --ticks 110 --hide legend --set species.ants.size=17
    picture slime --ticks 400
    picture shade --ticks 3300 --hide legend --set species.fish.size=24
    picture wind --ticks 700 --fade 60
    picture portrait --look exposure --ticks 420 --opacity 0.3
    picture benchmark --color-by heading
    picture million --set species.birds.count=40000 --set world.width=5280 --set world.height=2970
}
