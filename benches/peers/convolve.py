"""Times a tick of benches/fading.toml with SciPy and NumPy, and prints its milliseconds in 64 and in 32 bits as JSON.

    python3 convolve.py BEFORE.json AFTER.json

The files are flockd's state before and after one tick. SciPy takes that tick, and must reach the same values.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from scipy import ndimage

SHARE, KEPT = 0.5, 0.99


def main() -> None:
    fields = (json.loads(Path(file).read_text())["fields"]["scent"] for file in sys.argv[1:])
    before, after = (np.reshape(field["values"], (field["rows"], field["columns"])) for field in fields)
    kernel = np.full((3, 3), SHARE / 8)
    kernel[1, 1] = 1 - SHARE
    best = []
    for kind in np.float64, np.float32:
        old, new, times = before.astype(kind), np.empty(before.shape, kind), []
        for _ in range(15):
            start = time.perf_counter()
            ndimage.convolve(old, kernel, output=new, mode="wrap")
            new *= KEPT
            times.append(time.perf_counter() - start)
        if not np.allclose(new, after, atol=1e-6):
            raise SystemExit("SciPy and flockd disagree")
        best.append(1e3 * min(times))
    print(json.dumps(best))


if __name__ == "__main__":
    main()
