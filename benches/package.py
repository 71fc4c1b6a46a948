"""Measures the installed Python package on one core, and prints those figures of docs/performance.md.

pip install . mpe2==1.2.0 && cargo build --release && python3 benches/package.py
"""

import time
from collections.abc import Callable

import numpy as np
from measure import FLOCKD, run
from mpe2 import simple_tag_v4

import flockd

TURNS = 7
FIFTY = {"species.sheep.count": 49, "species.dogs.count": 1}


def rate(work: Callable[[], int], seconds: float = 1) -> float:
    """How much `work` does in a second, by its own count."""
    began, done = time.perf_counter(), 0
    while (took := time.perf_counter() - began) < seconds:
        done += work()
    return done / took


def best(**rates: Callable[[], float]) -> None:
    """Prints the best turn of each, and its share of the first's."""
    turns = np.array([[measure() for measure in rates.values()] for _ in range(TURNS)]).max(axis=0)
    for name, found in zip(rates, turns, strict=True):
        print(f"{name}: {found:,.0f} a second, {found / turns[0]:.3g} x")


def arrays() -> None:
    side = 6325
    changes = {"species.birds.count": 100_000, "world.width": side, "world.height": side}
    warm = flockd.World("benchmark", set=changes, threads=1)
    warm.step(400)
    bench = [FLOCKD, "bench", "--json", "--threads=1", "--warm-up=400", "--ticks=100"]
    bench += [f"--set={path}={value}" for path, value in changes.items()]

    def updates(read: Callable[[flockd.World], object]) -> float:
        world, began = warm.copy(), time.perf_counter()
        for _ in range(100):
            world.step()
            read(world)
        return 100 * 100_000 / (time.perf_counter() - began)

    best(
        updates_of_flockd_bench=lambda: run(*bench)["updates_per_second"],
        stepping=lambda: updates(lambda _: None),
        stepping_and_reading=lambda: updates(flockd.World.boids),
    )


def controller() -> None:
    world = flockd.World("herding", set=FIFTY, threads=1)
    dog = world.boids("dogs")["id"]

    def loop() -> int:
        sheep = world.boids("sheep")
        world.steer(dog, sheep["x"][0], sheep["y"][0])
        world.step()
        return 1

    best(
        ticks_of_50_boids=lambda: rate(lambda: world.step(1000) or 1000),
        act_step_observe=lambda: rate(loop),
        as_parallel_env=lambda: rate(parallel(flockd.parallel_env("herding", players=1, every=1, set=FIFTY))),
    )


def parallel(env: "flockd.ParallelEnv") -> Callable[[], int]:
    """A step of a PettingZoo environment, with actions that were drawn beforehand."""
    env.reset(seed=1)
    actions = {agent: env.action_space(agent).sample() for agent in env.agents}

    def step() -> int:
        if not env.agents:
            env.reset()
        return len(env.step({agent: actions[agent] for agent in env.agents})[0])

    return step


def batched(scenario: str, players: int, every: int, **changes: object) -> Callable[[], float]:
    env = flockd.BatchedEnv(scenario, 64, players=players, every=every, threads=1, set=changes)
    env.reset()
    directions = np.random.default_rng(1).uniform(-1, 1, env.action_shape).astype(np.float32)
    return lambda: rate(lambda: int(env.step(directions).alive.sum()))


def agents() -> None:
    tag = parallel(simple_tag_v4.parallel_env(continuous_actions=True))
    best(
        agent_steps_of_simple_tag=lambda: rate(tag),
        four_hawks_and_one_starling=batched("hawks", 4, 1, **{"species.starlings.count": 1}),
        herding_16_dogs=batched("herding", 16, 1),
        herding_4_dogs=batched("herding", 4, 1),
        herding_4_dogs_every_6=batched("herding", 4, 6),
        hawks_16=batched("hawks", 16, 1),
        hawks_16_every_6=batched("hawks", 16, 6),
    )


def tasks() -> None:
    for scenario, players, other in (
        ("hawks", 16, "starlings"),
        ("herding", 4, "sheep"),
        ("worksheet_cup", 4, "predator"),
    ):
        observe = {
            "velocity": "velocity",
            "nearest": f"distance({other})",
            "crowd": f"neighbors({other}, 100)",
            "middle": f"mean({other}, 100, other.offset)",
            "flow": f"mean({other}, 100, other.velocity)",
        }
        task = {"play.observe": observe, "play.reward": f"speed - distance({other}) / 100", "play.score": "points"}
        for every in 1, 6:
            usual, own = batched(scenario, players, every), batched(scenario, players, every, **task)
            best(**{f"{scenario}_every_{every}": usual, "with_its_own_task": own})


if __name__ == "__main__":
    arrays()
    controller()
    agents()
    tasks()
