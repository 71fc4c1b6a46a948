"""Times `flockd measure` on tables of several shapes and sizes: python3 benches/tracks.py target/release/flockd

More programs may follow, such as an earlier build, and each gets columns of its own. The baseline is Python's `csv`
module, which only splits the same file into cells.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator

SPLIT = "import csv, sys; all(csv.reader(open(sys.argv[1])))"
CASES = [
    ("long", 2_500, 100),
    ("long", 10_000, 100),
    ("long", 200_000, 5),
    ("long", 2, 125_000),
    ("long", 2, 500_000),
    ("wide", 2_500, 100),
    ("wide", 10_000, 100),
    ("wide", 10, 25_000),
    ("wide", 10, 100_000),
    ("no ids", 10_000, 100),
    ("collars", 10_000, 100),
]


def walks(times: int, animals: int) -> Iterator[list[list[float]]]:
    """Random walks, as crowded at any size: about 11 others are within a sight of 60."""
    draw = random.Random(1)
    side = (1000 * animals) ** 0.5
    spots = [[draw.uniform(0, side), draw.uniform(0, side)] for _ in range(animals)]
    for _ in range(times):
        spots = [[part + draw.uniform(-1, 1) for part in spot] for spot in spots]
        yield spots


def write(path: str, layout: str, times: int, animals: int) -> None:
    """A table of such walks."""
    headers = {"long": "frame,id,x,y", "no ids": "frame,x,y", "collars": "seconds,id,x,y"}
    with open(path, "w") as file:
        print(headers.get(layout) or "frame" + "".join(f",x{nth},y{nth}" for nth in range(animals)), file=file)
        for time, spots in enumerate(walks(times, animals)):
            cells = [f"{x:.4f},{y:.4f}" for x, y in spots]
            if layout == "wide":
                print(time, *cells, sep=",", file=file)
            elif layout == "no ids":
                file.writelines(f"{time},{cell}\n" for cell in cells)
            else:
                step, lag = (600, 1) if layout == "collars" else (1, 0)
                file.writelines(f"{time * step + nth * lag},{nth},{cell}\n" for nth, cell in enumerate(cells))


def cost(*command: str) -> str:
    """The CPU seconds and the peak memory of a command."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{used.ru_utime + used.ru_stime:8.2f} s {megabytes:5.0f} MB" if status == 0 else f"{'refused':>19}"


with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "tracks.csv")
    print(f"layout       times   animals {'baseline':>19}", *(f"{name[-19:]:>19}" for name in sys.argv[1:]))
    for layout, times, animals in CASES:
        # A child starts with its parent's peak memory, so the table is made in a process of its own.
        if (writer := os.fork()) == 0:
            write(path, layout, times, animals)
            os._exit(0)
        os.waitpid(writer, 0)
        costs = [cost(program, "measure", path, "--sight", "60") for program in sys.argv[1:]]
        print(f"{layout:8} {times:9} {animals:9}", cost(sys.executable, "-c", SPLIT, path), *costs)
