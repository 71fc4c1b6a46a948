"""Times `flockd measure` on tables of several shapes and sizes: python3 benches/tracks.py target/release/flockd"""

import os
import random
import subprocess
import sys
import tempfile


def write(path, times, animals):
    """Random walks, as crowded at any size: about 11 others are within the usual sight."""
    draw = random.Random(1)
    side = (1000 * animals) ** 0.5
    with open(path, "w") as file:
        file.write("frame,id,x,y\n")
        for animal in range(animals):
            x, y = draw.uniform(0, side), draw.uniform(0, side)
            for time in range(times):
                x, y = x + draw.uniform(-1, 1), y + draw.uniform(-1, 1)
                file.write(f"{time},{animal},{x:.4f},{y:.4f}\n")


with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "tracks.csv")
    print("    times   animals  CPU seconds  peak MB")
    for times, animals in [(2_500, 100), (10_000, 100), (200_000, 5), (2, 125_000), (2, 500_000)]:
        write(path, times, animals)
        child = subprocess.Popen([sys.argv[1], "measure", path], stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(child.pid, 0)
        assert status == 0
        megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        print(f"{times:9} {animals:9} {used.ru_utime + used.ru_stime:12.2f} {megabytes:8.0f}")
