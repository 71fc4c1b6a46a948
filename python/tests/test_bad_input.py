"""Whatever is given, a call works, or it raises a plain error and changes nothing."""

import contextlib
import decimal
import fractions
import pickle
import warnings

import numpy as np
import pytest

import flockd

LOOP = []
LOOP.append(LOOP)
DEEP = {}
for _ in range(5_000):
    DEEP = {"a": DEEP}
WIDE = [0]
for _ in range(12):
    WIDE = [WIDE] * 10

ODD = [
    *(None, True, -1, 0, 0.5, 2**32, 2**64, 10**5000, 1e300, float("nan"), float("-inf"), 1j),
    *(decimal.Decimal("NaN"), fractions.Fraction(1, 3), np.float16(2), np.timedelta64(1), np.datetime64("2020")),
    *("", "nothing", "\0", "\ud800", "x" * 100_000, b"prey", object(), str, iter([1]), {1}, range(10**30)),
    *([], [[]], [None], [1, [2]], [0, 0], [1e39], ["1"], {}, {1: 2}, {"type": 3}, {"": None}, LOOP, DEEP, WIDE),
    *(np.zeros(0), np.zeros((2, 2, 2)), np.array(["a"]), np.array([None]), np.arange(4)[::-2], np.array([1], ">i8")),
    *(np.array([np.nan]), np.array([2**63], np.uint64), np.ma.masked_all(1), np.broadcast_to(0, (10**6, 10**6))),
]
SPAWN = {"type": "spawn", "species": "prey"}
OF_WORLD = {
    "boids": {"species": "prey"},
    "neighbors": {"species": "prey", "among": "predator", "radius": 9, "nearest": 2},
    "explain": {"id": 1},
    "get": {"path": "world"},
    "set": {"path": "species.prey.max_speed", "value": 2},
    "command": {"command": SPAWN},
    "steer": {"ids": [1], "x": [1], "y": [1]},
    "add_forces": {"ids": [1], "x": [1], "y": [1]},
    "field": {"name": "scent"},
    "set_field": {"name": "scent", "values": 1},
    "metrics_over": {"ticks": 0, "every": 1},
    "trajectories": {"ticks": 0, "every": 1, "species": "prey"},
    "picture": {"size": 16, "palette": "ink", "opacity": 1},
    "animation": {"ticks": 1, "size": 16, "fade": 1},
    "save": {"path": "run.flock"},
}
SMALL = {"scenario": "herding", "set": {}, "threads": 1}
OF_PACKAGE = [
    (flockd.World, {**SMALL, "seed": 1}),
    (flockd.sweep, {**SMALL, "vary": {}, "ticks": 1, "seeds": 1, "skip": 0, "every": 1, "measure": None}),
    (flockd.BatchedEnv, {**SMALL, "worlds": 1, "players": 1, "ticks": 1, "every": 1, "neighbors": 1, "slots": 1}),
    (lambda values: flockd.sweep("canvas", {"world.width": values}, ticks=1, seeds=1), {"values": [500]}),
    (lambda value: flockd.World("canvas", set={"world.width": value}), {"value": 500}),
    (lambda traits: flockd.BatchedEnv("designers", 1, players=[{"traits": traits}]), {"traits": {}}),
]


def variants(good):
    """The good arguments, with each in turn replaced by each odd value. So many ticks would be allowed, and long."""
    return [{**good, name: odd} for name in good for odd in ODD if not (name == "ticks" and odd is ODD[5])]


@pytest.fixture(autouse=True)
def notes_are_allowed():
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=UserWarning)
        yield


@pytest.mark.parametrize("name", OF_WORLD)
def test_any_argument_to_a_world(name):
    world = flockd.World("worksheet", set={"fields.scent": {"cell": 400}})
    getattr(world.copy(), name)(**OF_WORLD[name])
    before = pickle.dumps(world)
    for arguments in variants(OF_WORLD[name]):
        twin = world.copy()
        try:
            getattr(twin, name)(**arguments)
        except flockd.Error:
            assert pickle.dumps(twin) == before
        twin.step()
        assert np.isfinite(twin.boids("prey")["x"]).all()


@pytest.mark.parametrize(("call", "good"), OF_PACKAGE)
def test_any_argument_to_the_package(call, good):
    call(**good)
    refused = 0
    for arguments in variants(good):
        try:
            call(**arguments)
        except flockd.Error:
            refused += 1
    assert refused > len(variants(good)) / 2


def test_any_action():
    env, twin = flockd.BatchedEnv("hawks", 1, players=1), flockd.parallel_env("hawks", players=1)
    env.reset()
    for odd in ODD:
        with pytest.raises(flockd.Error):
            env.step(odd)
        twin.reset()
        with contextlib.suppress(flockd.Error):
            twin.step({"agent_0": odd})
    assert env.world().tick == 0


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda world: world.step(-1), "ticks: -1 is not allowed. Give a whole number from 0"),
        (lambda world: world.boids(), "Give one of: predator, prey"),
        (lambda world: world.boids("pray"), "Did you mean `prey`?"),
        (lambda world: world.set("species.prey.max_sped", 1), "Did you mean `max_speed`?"),
        (lambda world: world.set("species.prey.max_speed", float("nan")), "nan is not allowed"),
        (lambda world: world.steer([1, 2], [1, 2, 3], 0), r"x: the shape \(3,\) does not fit 2 ids"),
        (lambda world: world.steer([1, 999], 1, 1), "no boid 999"),
        (lambda world: world.add_forces([1, 2], [0, np.inf], 0), "x: inf is not allowed"),
        (lambda world: world.command([SPAWN, {**SPAWN, "species": "fox"}]), "fox"),
        (lambda world: world.command({"type": "pause"}), "acts on a room"),
        (lambda world: world.trajectories(10**9), "Give fewer `ticks`"),
        (lambda world: world.save("run.csv"), "End it in .flock"),
        (lambda _: flockd.World("medow"), "meadow"),
        (lambda _: flockd.BatchedEnv("meadow", 1), "no `play` table"),
        (lambda _: flockd.BatchedEnv("hawks", 10**6), "too much memory"),
    ],
)
def test_a_mistake_names_its_place_and_its_fix(mistake, words):
    world = flockd.World("worksheet")
    before = pickle.dumps(world)
    with pytest.raises(flockd.Error, match=words):
        mistake(world)
    assert pickle.dumps(world) == before


def test_a_damaged_recording_is_refused(folder):
    flockd.World("canvas").save("run.flock")
    whole = (folder / "run.flock").read_bytes()
    for cut in range(0, len(whole) - 1, 97):
        (folder / "run.flock").write_bytes(whole[:cut])
        with pytest.raises(flockd.Error, match=r"run\.flock"):
            flockd.World("run.flock")
