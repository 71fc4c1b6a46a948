"""Plays `flockd serve hawks` by the same routes as a phone: it goes for the nearest straggler.

python3 examples/hawk.py [--url http://127.0.0.1:8080/] [--room main] [--catches 10]
"""

import argparse
import json
import math
import time
import urllib.error
import urllib.request
from typing import Any

Boid = dict[str, Any]

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--url", default="http://127.0.0.1:8080/")
parser.add_argument("--room", default="main")
parser.add_argument("--catches", type=int, default=10, help="stop after this many")
args = parser.parse_args()


def call(method: str, path: str, body: object = None, token: str | None = None) -> Any:
    url = f"{args.url.rstrip('/')}/api/v1/rooms/{args.room}/{path}"
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(urllib.request.Request(url, data, headers, method=method)) as reply:
        return json.load(reply)


def apart(a: Boid, b: Boid) -> float:
    return math.hypot(a["x"] - b["x"], a["y"] - b["y"])


def straggler(hawk: Boid, birds: list[Boid]) -> Boid:
    """The bird that is both near and alone."""
    near = sorted(birds, key=lambda bird: apart(hawk, bird))[:40]
    return min(near, key=lambda bird: apart(hawk, bird) / 40 + sum(apart(bird, other) < 35 for other in birds))


me = call("POST", "join", {})
call("POST", "play", {}, me["token"])
print(f"Playing as {me['name']}.")
catches = 0
while catches < args.catches:
    boids = call("GET", "state")["boids"]
    for hawk in (boid for boid in boids if boid.get("owner") == me["id"]):
        prey = straggler(hawk, [boid for boid in boids if boid["species"] == "starlings"])
        try:
            call("PUT", f"boids/{hawk['id']}/goal", {"x": prey["x"], "y": prey["y"]}, me["token"])
        except urllib.error.HTTPError as refusal:
            # The host has frozen the controls, or a new round has replaced the hawk. The next try may do better.
            print(json.load(refusal)["detail"])
    # The top 0, and one's own entry.
    catches = sum(score["catches"] for score in call("GET", "scores?top=0", token=me["token"])["scores"])
    time.sleep(0.1)
call("DELETE", "play", token=me["token"])
print(f"{catches} catches.")
