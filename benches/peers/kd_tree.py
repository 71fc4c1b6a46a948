"""Times SciPy's k-d tree on one core as it finds each boid's nearest neighbors, and prints one line of JSON.

    python3 kd_tree.py STATE.json SIDE NEIGHBORS

It only builds the tree and asks it. It adds up no forces and moves no boid.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree


def main() -> None:
    boids = json.loads(Path(sys.argv[1]).read_text())["boids"]
    side, neighbors = float(sys.argv[2]), int(sys.argv[3])
    spots = np.array([[boid["x"], boid["y"]] for boid in boids])
    # Asking in the tree's own order keeps it in the cache, as flockd's boids are.
    spots = spots[KDTree(spots).indices]
    building, asking = [], []
    for _ in range(5):
        start = time.process_time()
        tree = KDTree(spots, boxsize=side, balanced_tree=False)
        built = time.process_time()
        # Each boid is its own nearest.
        tree.query(spots, k=neighbors + 1)
        building.append(built - start)
        asking.append(time.process_time() - built)
    print(
        json.dumps({"queries": len(spots) / min(asking), "with_building": len(spots) / (min(building) + min(asking))})
    )


if __name__ == "__main__":
    main()
