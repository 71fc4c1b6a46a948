"""Times the Morse force of benches/morse.toml on one core, in NumPy and in Numba, and prints one line of JSON.

    python3 morse.py BEFORE.json AFTER.json SIDE

The files are flockd's state before and after one tick. Each peer takes that tick, and must reach the same velocities.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

Array = NDArray[np.floating]
CA, LA, CR, LR, REACH, SPEED = 0.5, 20.0, 1.0, 10.0, 40.0, 3.0


def plain_forces(p: Array, side: float) -> Array:
    """As it is usually written. Each pair is worked out once, and added to both boids."""
    i, j = KDTree(p, boxsize=side).query_pairs(REACH, output_type="ndarray").T
    d = (p[j] - p[i] + side / 2) % side - side / 2
    r = np.linalg.norm(d, axis=1, keepdims=True)
    pull = d / r * (CA / LA * np.exp(-r / LA) - CR / LR * np.exp(-r / LR))
    forces = np.zeros_like(p)
    np.add.at(forces, i, pull)
    np.add.at(forces, j, -pull)
    return forces


def tuned_forces(p: Array, side: float) -> Array:
    """The same with an array for each axis, and with the quickest calls."""
    i, j = KDTree(p, boxsize=side, balanced_tree=False).query_pairs(REACH, output_type="ndarray").T
    dx, dy = (axis[j] - axis[i] for axis in np.ascontiguousarray(p.T))
    dx -= side * np.rint(dx / side)
    dy -= side * np.rint(dy / side)
    r = np.sqrt(dx * dx + dy * dy)
    pull = (CA / LA * np.exp(-r / LA) - CR / LR * np.exp(-r / LR)) / r
    return np.stack([np.bincount(i, part, len(p)) - np.bincount(j, part, len(p)) for part in (pull * dx, pull * dy)], 1)


@numba.njit(fastmath=True)
def cell_forces(p: Array, side: float) -> Array:
    """A cell list in 32 bits, which also works each pair out once."""
    n, cells = len(p), int(side / REACH)
    column, row = [np.minimum((p[:, axis] * (cells / side)).astype(np.int64), cells - 1) for axis in (0, 1)]
    cell = row * cells + column
    starts = np.zeros(cells * cells + 1, np.int64)
    starts[1:] = np.cumsum(np.bincount(cell, minlength=cells * cells))
    order, filled = np.empty(n, np.int64), starts.copy()
    for boid in range(n):
        order[filled[cell[boid]]] = boid
        filled[cell[boid]] += 1
    x, y = p[order, 0], p[order, 1]
    sums = np.zeros((n, 2), np.float32)
    f32 = np.float32
    for here in range(cells * cells):
        for right, down in (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1):
            across, below = here % cells + right, here // cells + down
            there = below % cells * cells + across % cells
            shift_x, shift_y = f32(side * (across // cells)), f32(side * (below // cells))
            for i in range(starts[here], starts[here + 1]):
                for j in range(i + 1 if there == here else starts[there], starts[there + 1]):
                    dx, dy = x[j] + shift_x - x[i], y[j] + shift_y - y[i]
                    square = dx * dx + dy * dy
                    if 0 < square < f32(REACH * REACH):
                        r = np.sqrt(square)
                        pull = (f32(CA / LA) * np.exp(r * f32(-1 / LA)) - f32(CR / LR) * np.exp(r * f32(-1 / LR))) / r
                        sums[i, 0] += pull * dx
                        sums[i, 1] += pull * dy
                        sums[j, 0] -= pull * dx
                        sums[j, 1] -= pull * dy
    forces = np.empty_like(sums)
    forces[order] = sums
    return forces


def tick(forces: Callable[[Array, float], Array], p: Array, v: Array, side: float) -> tuple[Array, Array]:
    v = v + forces(p, side)
    v *= (SPEED / np.hypot(v[:, 0], v[:, 1]))[:, None]
    return (p + v) % side, v


def main() -> None:
    before, after = (
        np.array(
            [[boid[key] for key in ("x", "y", "vx", "vy")] for boid in json.loads(Path(file).read_text())["boids"]]
        )
        for file in sys.argv[1:3]
    )
    side = float(sys.argv[3])
    # In the tree's own order neighbors are near in memory, as flockd's boids are.
    order = KDTree(before[:, :2]).indices
    rates = {}
    for name, forces, kind in (
        ("plain", plain_forces, np.float64),
        ("tuned", tuned_forces, np.float64),
        ("numba", cell_forces, np.float32),
    ):
        p, v = (np.ascontiguousarray(part, kind) for part in np.hsplit(before[order], 2))
        times = []
        for _ in range(6):
            start = time.process_time()
            _, velocities = tick(forces, p, v, side)
            times.append(time.process_time() - start)
        if np.quantile(np.abs(velocities - after[order, 2:]), 0.999) > 1e-3:
            raise SystemExit(f"{name} and flockd disagree")
        rates[name] = len(p) / min(times)
    print(json.dumps(rates))


if __name__ == "__main__":
    main()
