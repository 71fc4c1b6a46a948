"""Measures living worlds and games on a release build, and prints those figures of docs/performance.md.

python3 benches/living.py life | players | controller | lesson
"""

import http.client
import json
import random
import statistics
import sys
import tempfile
import time
import urllib.parse
from pathlib import Path

from measure import FLOCKD, KEY, Server, run, serve


def life() -> None:
    """A living world beside the same rules with no life."""
    timed = ["--json", "--threads", 1, "--warm-up", 200, "--ticks", 100]
    living = [FLOCKD, "bench", Path(__file__).with_name("living.toml"), *timed]
    turns = [(run(FLOCKD, "bench", "--boids", 100_000, *timed), run(*living)) for _ in range(15)]
    ratios = sorted(alive["updates_per_second"] / plain["updates_per_second"] for plain, alive in turns)
    print(f"living: {statistics.median(ratios):.2f} x as the median, from {ratios[0]:.2f} to {ratios[-1]:.2f}")
    print(f"neighbors: {turns[0][1]['mean_neighbors']:.1f} against {turns[0][0]['mean_neighbors']:.1f}")


def players() -> None:
    for label, flags in ("200 watch", []), ("200 play", ["--play"]):
        with serve("hawks", "--public-url", "http://class.test") as server:
            server.host_crowd(label, 200, *flags, seconds=20)


class Connection:
    """One connection that stays open, as a controller's would."""

    def __init__(self, server: Server) -> None:
        self.link = http.client.HTTPConnection(urllib.parse.urlsplit(server.url).netloc)

    def call(self, path: str, body: dict | None = None) -> dict:
        data = None if body is None else json.dumps(body).encode()
        self.link.request(
            "GET" if data is None else "POST", f"/api/v1/rooms/main/{path}", data, {"Authorization": f"Bearer {KEY}"}
        )
        reply = self.link.getresponse()
        answer = json.load(reply)
        assert reply.status == 200, answer
        return answer


def controller() -> None:
    """Acting, stepping and observing 50 boids, in one call and in three."""
    for flags in [], ["--no-save"]:
        with serve(
            "herding", "--paused", "--set", "species.sheep.count=49", "--set", "species.dogs.count=1", *flags
        ) as server:
            link, commands = Connection(server), [{"type": "steer", "id": 0, "x": 600, "y": 300}]
            one = [("step", {"commands": commands, "state": True})]
            three = [("commands", {"commands": commands}), ("step", {}), ("state", None)]
            for calls in one, three:
                began, steps = time.monotonic(), 0
                while time.monotonic() < began + 4:
                    for path, body in calls:
                        link.call(path, body)
                    steps += 1
                print(
                    f"{' '.join(flags) or 'saving'}, {len(calls)} calls: "
                    f"{steps / (time.monotonic() - began):.0f} steps/s",
                    flush=True,
                )


def lesson() -> None:
    """The history of 45 minutes in which 200 players steer ten times a second, fed in by the host at full speed."""
    with tempfile.TemporaryDirectory() as folder, serve("hawks", "--paused", data=Path(folder)) as server:
        link = Connection(server)
        hawks = link.call("commands", {"commands": [{"type": "play", "player": player} for player in range(1, 201)]})[
            "ids"
        ]
        for tick in range(45 * 60 * 60):
            goals = [[hawk, random.randrange(1600), random.randrange(1000)] for hawk in hawks[tick % 6 :: 6]]
            link.call("step", {"commands": [{"type": "steer_many", "goals": goals}]})
        present = link.call("timeline")["run"]
        size = sum(file.stat().st_size for file in Path(folder).glob("flockd.db*"))
        print(f"{size / 1e6:.0f} MB on disk, {server.megabytes()} MB of memory, {present}")
        for tick in 1, 80_999, 161_999:
            began = time.monotonic()
            link.call("rewind", {"tick": tick, "run": 1})
            print(f"a rewind to tick {tick}: {time.monotonic() - began:.2f} s")


if __name__ == "__main__":
    {"life": life, "players": players, "controller": controller, "lesson": lesson}[sys.argv[1]]()
