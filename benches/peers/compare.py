"""Builds krABMaga, Mesa and flockd, runs each on the same work on one core, and prints a table.

    python3 benches/peers/compare.py

krABMaga needs fontconfig's headers (Debian: libfontconfig-dev). All that is built goes under target/peers.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILT = ROOT / "target" / "peers"
STEPS = 100
# Boids, side and radius: the two sizes of ABMFrameworksComparison, and `benchmark` at 100,000.
SIZES = [(200, 100, 5), (400, 150, 15), (100_000, 6325, 40)]
# Mesa measures the distance to every other agent for each one, so a step of 100,000 takes minutes.
MESA_BOIDS = 10_000


def best(command: list, tries: int) -> str:
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    runs = [json.loads(subprocess.check_output([str(part) for part in command], env=environment)) for _ in range(tries)]
    run = max(runs, key=lambda it: it["updates_per_second"])
    return f"{run['updates_per_second'] / 1e6:.3g} ({run['mean_neighbors']:.1f})"


def main() -> None:
    flockd = os.environ.get("FLOCKD_BIN")
    if not flockd:
        subprocess.check_call(["cargo", "build", "--release", "--locked"], cwd=ROOT)
        flockd = ROOT / "target" / "release" / "flockd"
    subprocess.check_call(["cargo", "build", "--release", "--quiet", "--target-dir", BUILT], cwd=HERE / "krabmaga")
    python = BUILT / "mesa" / "bin" / "python"
    if not python.exists():
        subprocess.check_call([sys.executable, "-m", "venv", BUILT / "mesa"])
    subprocess.check_call([python, "-m", "pip", "install", "--quiet", "mesa==3.3.1", "networkx"])

    print("| boids, side, radius | flockd | krABMaga | Mesa |\n|---|---|---|---|")
    for boids, side, radius in SIZES:
        values = {"world.width": side, "world.height": side, "species.birds.count": boids, "species.birds.sight": radius}
        values["species.birds.behaviors.separation.radius"] = 0.4 * radius
        ours = [flockd, "bench", "--json", "--threads", 1, "--warm-up", 0, "--ticks", STEPS]
        work = [boids, side, radius, STEPS]
        cells = [
            best(ours + [f"--set={path}={value}" for path, value in values.items()], 3),
            best([BUILT / "release" / "krabmaga-flock", *work], 3 if boids <= MESA_BOIDS else 1),
            best([python, HERE / "mesa_flock.py", *work], 1) if boids <= MESA_BOIDS else "not run",
        ]
        print(f"| {boids:,}, {side:,}, {radius} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
