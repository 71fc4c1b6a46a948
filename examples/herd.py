"""Herds the hungry boids of a running `flockd serve meadow` to one spot, by moving the food ahead of them.

    python3 examples/herd.py [--url http://127.0.0.1:8080] [--to X Y] [--ticks N]

It needs only the standard library.
"""

import argparse
import json
import math
import time
import urllib.error
import urllib.request
from typing import Any

LEAD = 120  # How far ahead of the herd the food is kept: near enough to be sensed, too far to be eaten.
PERIOD = 15  # Ticks between moves.

Point = tuple[float, float]


def call(room: str, method: str, path: str, body: object = None, key: str = "") -> Any:
    """Sends one request, and waits and tries again if the server says that it is too soon."""
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    data = None if body is None else json.dumps(body).encode()
    while True:
        try:
            with urllib.request.urlopen(urllib.request.Request(room + path, data, headers, method=method)) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            problem = json.load(error)
            if "retry_after" not in problem:
                raise SystemExit(problem["detail"]) from None
            time.sleep(problem["retry_after"])


def lure(strays: list[Point], pen: Point) -> Point:
    """A spot a little nearer to the pen than the stray that has the most others around it."""
    leader = max(strays[::5], key=lambda one: sum(math.dist(one, other) < LEAD for other in strays))
    share = LEAD / math.dist(leader, pen)
    return (leader[0] + (pen[0] - leader[0]) * share, leader[1] + (pen[1] - leader[1]) * share)


def tease(hungry: list[Point], pen: Point) -> Point:
    """The spot in the pen that is farthest from any hungry boid. One that has eaten would wander off."""
    ring = [
        (pen[0] + LEAD * math.cos(step * math.tau / 12), pen[1] + LEAD * math.sin(step * math.tau / 12))
        for step in range(12)
    ]
    return max(ring, key=lambda spot: min((math.dist(spot, boid) for boid in hungry), default=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    parser.add_argument("--to", nargs=2, type=float, default=(800, 450), metavar=("X", "Y"))
    parser.add_argument("--ticks", type=int, default=3600, help="how long to herd; 60 are a second")
    parser.add_argument("--key", default="", help="the host's key: steps a paused room instead of waiting for it")
    args = parser.parse_args()
    room, pen = args.url.rstrip("/") + "/api/v1/rooms/main", tuple(args.to)

    for _ in range(args.ticks // PERIOD):
        state = call(room, "GET", "/state")
        hungry = [(b["x"], b["y"]) for b in state["boids"] if b["hunger"] is not None and b["hunger"] <= 0]
        strays = [boid for boid in hungry if math.dist(boid, pen) > 400]
        spots = [tease(hungry, pen), lure(strays, pen) if strays else tease(hungry, pen)]
        for food, (x, y) in zip(state["food"], spots, strict=False):
            call(room, "PUT", f"/food/{food['id']}", {"x": x, "y": y}, args.key)
        if args.key:
            call(room, "POST", "/step", {"ticks": PERIOD}, args.key)
        else:
            time.sleep(PERIOD / 60)

    boids = call(room, "GET", "/state")["boids"]
    penned = sum(math.dist((boid["x"], boid["y"]), pen) < 200 for boid in boids)
    print(f"{penned} of {len(boids)} boids are within 200 of the pen")


if __name__ == "__main__":
    main()
