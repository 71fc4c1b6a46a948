import pickle
import re
import subprocess
import sys
import warnings

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import flockd

GAMES = [name for name in flockd.scenarios() if name != "million" and "play" in flockd.World(name).get()]


def at_random(env, steps, seed=1):
    rng = np.random.default_rng(0)
    return [env.reset(seed), *(env.step(rng.uniform(-1, 1, env.action_shape)) for _ in range(steps))]


def test_the_games_are_found():
    assert {"hawks", "herding", "survive", "designers"} <= set(GAMES)


@pytest.mark.parametrize("game", GAMES)
def test_pettingzoos_own_tests_pass(game):
    with warnings.catch_warnings():
        # Not all who could be born are.
        warnings.filterwarnings("ignore", "No agents present but not all possible_agents")
        parallel_api_test(flockd.parallel_env(game, ticks=1800), num_cycles=400)
    parallel_seed_test(lambda: flockd.parallel_env(game), num_cycles=100)


@pytest.mark.parametrize("game", ["survive", "designers"])
def test_agents_die_and_are_born_under_new_names(game):
    env = flockd.parallel_env(game, players=4)
    env.reset(seed=2)
    first, dead, born = set(env.agents), set(), set()
    while env.agents:
        observations, _, terminations, truncations, _ = env.step({agent: [1, 0] for agent in env.agents})
        assert not dead & set(observations)
        assert all(env.observation_space(agent).contains(it) for agent, it in observations.items())
        dead |= {agent for agent, has_died in terminations.items() if has_died}
        born |= set(observations) - first
    assert dead
    assert born
    assert all(terminations[agent] or truncations[agent] for agent in observations)


def test_rewards_add_up_to_the_score():
    env = flockd.BatchedEnv("hawks", 3, players=5, ticks=900)
    steps = at_random(env, 150)
    assert [step.over.any() for step in steps] == [False] * 150 + [True]
    assert steps[-1].scores.sum() > 0
    assert np.array_equal(sum(step.rewards for step in steps), steps[-1].scores)
    assert {it["id"]: it["score"] for it in env.world(2).scores()} == dict(enumerate(steps[-1].scores[2], 1))


def test_an_observation_is_what_is_near():
    env = flockd.BatchedEnv("hawks", 1, players=1, radius=300)
    seen = dict(zip(env.features, at_random(env, 9)[-1].observations[0, 0], strict=True))
    world = env.world()
    near = world.neighbors("hawks", among="starlings", radius=300)
    for nth, row in enumerate(near["distance"].argsort()[:4]):
        speed = world.boids("starlings")["vx"][near["other"][row]]
        found = [seen[f"starlings.{nth}.{part}"] for part in ("seen", "dx", "dy", "vx")]
        assert found == pytest.approx([1, near["dx"][row] / 300, near["dy"][row] / 300, speed / 2.2], abs=1e-5)
    assert nth == 3
    assert (seen["x"], seen["hawks.0.seen"]) == (pytest.approx(world.boids("hawks")["x"][0] / 800 - 1, abs=1e-5), 0)


def test_an_agent_flies_in_its_direction():
    env = flockd.BatchedEnv("hawks", 2, players=1)
    env.reset()
    for _ in range(20):
        step = env.step([[[1, 0]], [[0, -50]]])
    assert step.observations[:, 0, 2:4] == pytest.approx(np.array([[1, 0], [0, -1]]), abs=0.01)


def test_each_world_is_the_same_alone_in_a_batch_and_on_any_threads():
    def last(worlds, seed, threads):
        env = flockd.BatchedEnv("survive", worlds, threads=threads)
        env.reset(seed)
        return [env.step(np.full(env.action_shape, 0.5)) for _ in range(40)][-1].observations

    assert np.array_equal(last(5, 1, 1), last(5, 1, 3))
    assert np.array_equal(last(5, 1, 2)[3], last(1, 4, 1)[0])


def test_a_world_that_is_over_starts_again_with_a_new_seed():
    env = flockd.BatchedEnv("herding", 2, ticks=10)
    steps = at_random(env, 3, seed=5)
    assert [step.over.all() for step in steps] == [False, False, True, False]
    assert np.array_equal(steps[3].observations, env.reset(7).observations)


def test_a_parallel_env_pickles_for_wrappers_that_copy_it():
    env = flockd.parallel_env("herding", players=3, neighbors=2)
    twin = pickle.loads(pickle.dumps(env))
    assert np.array_equal(twin.reset(4)[0]["agent_2"], env.reset(4)[0]["agent_2"])


def test_the_example_learns_to_beat_a_random_player(checkout):
    command = [sys.executable, checkout / "examples/learn.py", "--generations", "4"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    (learned, error), (random, its_error) = np.array(re.findall(r": ([\d.]+) \+/- ([\d.]+)", printed), float)
    assert learned - 3 * error > random + 3 * its_error
