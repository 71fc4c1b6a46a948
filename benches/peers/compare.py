"""Builds krABMaga, Mesa, SciPy, Numba and flockd, runs each on the same work on one core, and prints tables.

    python3 benches/peers/compare.py [flocking] [nearest] [morse] [wolves] [fading] [ants]

krABMaga needs fontconfig's headers (Debian: libfontconfig-dev). All that is built goes under target/peers.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import tomllib

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILT = ROOT / "target" / "peers"
STEPS = 100
RATE = "updates_per_second"
# Boids, side and radius: the two sizes of ABMFrameworksComparison, and `benchmark` at 100,000.
SIZES = [(200, 100, 5), (400, 150, 15), (100_000, 6325, 40)]
# Mesa measures the distance to every other agent for each one, so a step of 100,000 takes minutes.
MESA_BOIDS = 10_000
NEAREST_BOIDS = [50_000, 500_000]


def best(command: list, tries: int) -> str:
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    runs = [json.loads(subprocess.check_output([str(part) for part in command], env=environment)) for _ in range(tries)]
    run = max(runs, key=lambda it: it["updates_per_second"])
    return f"{run['updates_per_second'] / 1e6:.3g} ({run['mean_neighbors']:.1f})"


def build_flockd() -> str | Path:
    flockd = os.environ.get("FLOCKD_BIN")
    if not flockd:
        subprocess.check_call(["cargo", "build", "--release", "--locked"], cwd=ROOT)
        flockd = ROOT / "target" / "release" / "flockd"
    return flockd


def python_with(*packages: str) -> Path:
    python = BUILT / "python" / "bin" / "python"
    if not python.exists():
        subprocess.check_call([sys.executable, "-m", "venv", BUILT / "python"])
    subprocess.check_call([python, "-m", "pip", "install", "--quiet", *packages])
    return python


def flocking(flockd: str | Path) -> None:
    subprocess.check_call(["cargo", "build", "--release", "--quiet", "--target-dir", BUILT], cwd=HERE / "krabmaga")
    python = python_with("mesa==3.3.1", "networkx")
    print("| boids, side, radius | flockd | krABMaga | Mesa |\n|---|---|---|---|")
    for boids, side, radius in SIZES:
        values = {
            "world.width": side,
            "world.height": side,
            "species.birds.count": boids,
            "species.birds.sight": radius,
        }
        values["species.birds.behaviors.separation.radius"] = 0.4 * radius
        ours = [flockd, "bench", "--json", "--threads", 1, "--warm-up", 0, "--ticks", STEPS]
        work = [boids, side, radius, STEPS]
        cells = [
            best(ours + [f"--set={path}={value}" for path, value in values.items()], 3),
            best([BUILT / "release" / "krabmaga-flock", *work], 3 if boids <= MESA_BOIDS else 1),
            best([python, HERE / "mesa_flock.py", *work], 1) if boids <= MESA_BOIDS else "not run",
        ]
        print(f"| {boids:,}, {side:,}, {radius} | {' | '.join(cells)} |", flush=True)


def nearest(flockd: str | Path) -> None:
    """A whole tick of flockd with the seven nearest, against a k-d tree's search for them among the same boids."""
    python = python_with("scipy")
    state = BUILT / "nearest.json"
    print("| boids | flockd, a whole tick | SciPy, asking | SciPy, building and asking |\n|---|---|---|---|")
    for boids in NEAREST_BOIDS:
        side = round(20 * boids**0.5)
        values = {"world.width": side, "world.height": side, "species.birds.count": boids}
        for name in ("separation", "alignment", "cohesion"):
            values |= {f"species.birds.behaviors.{name}.nearest": 7, f"species.birds.behaviors.{name}.radius": side}
        same = ["benchmark", "--seed=1", *(f"--set={path}={value}" for path, value in values.items())]
        state.unlink(missing_ok=True)
        subprocess.check_output([flockd, "run", *same, f"--ticks={STEPS}", f"--state={state}"])
        timing = [flockd, "bench", *same, "--json", "--threads=1", f"--warm-up={STEPS}", "--ticks=5"]
        ours = max(json.loads(subprocess.check_output(timing))["updates_per_second"] for _ in range(3))
        theirs = json.loads(subprocess.check_output([python, HERE / "kd_tree.py", state, str(side), "7"]))
        print(f"| {boids:,} | {' | '.join(f'{rate / 1e6:.2f}' for rate in (ours, *theirs.values()))} |", flush=True)


def morse(flockd: str | Path) -> None:
    """A whole tick of a force that is written as a formula, among boids that are spread evenly."""
    python, scenario = python_with("scipy", "numba"), HERE.parent / "morse.toml"
    states = [BUILT / f"morse-{ticks}.json" for ticks in (0, 1)]
    for ticks, state in enumerate(states):
        state.unlink(missing_ok=True)
        subprocess.check_output([flockd, "run", scenario, f"--ticks={ticks}", f"--state={state}"])
    timing = [flockd, "bench", scenario, "--json", "--threads=1", "--warm-up=1", "--ticks=3"]
    ours = max(json.loads(subprocess.check_output(timing))[RATE] for _ in range(6))
    side = str(tomllib.loads(scenario.read_text())["world"]["width"])
    theirs = json.loads(subprocess.check_output([python, HERE / "morse.py", *states, side]))
    print("| flockd | NumPy with a k-d tree | the same, tuned | Numba with a cell list |\n|---|---|---|---|")
    print(f"| {' | '.join(f'{rate / 1e6:.3f}' for rate in (ours, *theirs.values()))} |", flush=True)


def wolves(flockd: str | Path) -> None:
    """Wolves, sheep and grass, in the model's own 51 by 51 cells and in four times as many."""
    python = python_with("mesa==3.3.1", "networkx")
    print("| cells | flockd (animals) | Mesa (animals) |\n|---|---|---|")
    for times in 1, 2:
        side, sheep, pack, steps = 51 * times, 100 * times**2, 50 * times**2, 500
        values = {
            "world.width": 20 * side,
            "world.height": 20 * side,
            "species.sheep.count": sheep,
            "species.wolves.count": pack,
        }
        timing = [flockd, "bench", "wolves", "--json", "--threads=1", "--warm-up=0", f"--ticks={steps}"]
        runs = [
            json.loads(subprocess.check_output(timing + [f"--set={path}={value}" for path, value in values.items()]))
            for _ in range(5)
        ]
        ours = max(runs, key=lambda it: it["updates_per_second"])
        theirs = json.loads(
            subprocess.check_output([python, HERE / "mesa_wolves.py", *map(str, (side, sheep, pack, steps))])
        )
        cells = [
            (ours, ours["updates_per_second"] / ours["ticks_per_second"]),
            (theirs, theirs["sheep"] + theirs["wolves"]),
        ]
        print(
            f"| {side} by {side} | {' | '.join(f'{it[RATE] / 1e6:.3g} ({animals:.0f})' for it, animals in cells)} |",
            flush=True,
        )


def fading(flockd: str | Path) -> None:
    """Diffusing and fading a million cells."""
    python, scenario = python_with("scipy"), HERE.parent / "fading.toml"
    states = [BUILT / f"fading-{ticks}.json" for ticks in (0, 1)]
    for ticks, state in enumerate(states):
        state.unlink(missing_ok=True)
        subprocess.check_output([flockd, "run", scenario, f"--ticks={ticks}", f"--state={state}"])
    timing = [flockd, "bench", scenario, "--json", "--threads=1", "--warm-up=5", "--ticks=50"]
    ours = 1e3 / max(json.loads(subprocess.check_output(timing))["ticks_per_second"] for _ in range(6))
    theirs = json.loads(subprocess.check_output([python, HERE / "convolve.py", *states]))
    print("| flockd, ms | SciPy in 64 bits | in 32 bits |\n|---|---|---|")
    print(f"| {' | '.join(f'{time:.3f}' for time in (ours, *theirs))} |", flush=True)


def ants(flockd: str | Path) -> None:
    """The first 500 ticks of `ants`."""
    python = python_with("mesa==3.3.1", "networkx")
    timing = [flockd, "bench", "ants", "--json", "--threads=1", "--warm-up=0", "--ticks=500"]
    ours = max(json.loads(subprocess.check_output(timing))["ticks_per_second"] for _ in range(5))
    theirs = json.loads(subprocess.check_output([python, HERE / "mesa_ants.py", "500", "5"]))
    print("| flockd, ticks a second | Mesa | the ticks at which Mesa's nearest pile is gone |\n|---|---|---|")
    print(f"| {ours:.0f} | {theirs['ticks_per_second']:.0f} | {theirs['gone']} |", flush=True)


if __name__ == "__main__":
    program = build_flockd()
    parts = {part.__name__: part for part in (flocking, nearest, morse, wolves, fading, ants)}
    for part in sys.argv[1:] or parts:
        parts[part](program)
