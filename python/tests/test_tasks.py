"""A researcher's own task: `reward`, `observe`, opponents, values for each episode, and Gymnasium's vector API."""

import json
import urllib.request

import gymnasium
import numpy as np
import pytest

import flockd

TASK = {
    "play.reward": "min(distance(predator), 200) / 200",
    "play.score": "points",
    "play.observe": {"danger": "distance(predator)", "pull": "sum(predator, 300, other.offset)", "pace": "speed"},
}
CAREFUL = {"rules": [{"when": "distance(predator) < 90", "do": ["evade"]}, {"do": ["arrive"]}]}


def test_observations_and_rewards_are_the_scenarios_own():
    env = flockd.BatchedEnv("worksheet_cup", 2, players=1, every=1, set=TASK)
    assert env.features == ["danger", "pace", "pull.x", "pull.y"]
    env.reset(3)
    for _ in range(20):
        step = env.step(np.ones(env.action_shape))
    prey, hunters = (env.world(1).boids(name) for name in ("prey", "predator"))
    mine = prey["owner"] == 1
    dx = (hunters["x"][None] - prey["x"][mine, None] + 600) % 1200 - 600
    dy = (hunters["y"][None] - prey["y"][mine, None] + 400) % 800 - 400
    apart = np.hypot(dx, dy)
    pull = [(part * (apart < 300)).sum(1) for part in (dx, dy)]
    expected = np.stack([apart.min(1), np.hypot(prey["vx"], prey["vy"])[mine], *pull], 1)
    assert step.observations[1] == pytest.approx(expected, abs=0.01)
    assert step.rewards[1] == pytest.approx(np.full(5, (apart.min(1).clip(max=200) / 200).sum()), abs=1e-4)


def test_opponents_play_by_their_rules_from_dicts_and_files(folder):
    (folder / "careful.json").write_text(json.dumps(CAREFUL))

    def scores(opponent):
        env = flockd.BatchedEnv("worksheet_cup", 1, players=1, opponents=[opponent, {"rules": []}], every=60)
        env.reset(1)
        steps = [env.step(np.zeros(env.action_shape)) for _ in range(20)]
        assert steps[-1].scores.shape == (1, 1)
        return {it["id"]: it["score"] for it in env.world().scores()}

    assert scores(CAREFUL) == scores(folder / "careful.json")
    assert scores(CAREFUL)[2] > scores(CAREFUL)[3]
    with pytest.raises(flockd.Error, match="Did you mean `evade`"):
        scores({"rules": [{"do": ["evaed"]}]})


def test_values_change_between_episodes_and_follow_from_the_seed():
    def episodes(seed):
        env = flockd.BatchedEnv("hawks", 3, ticks=6, vary=lambda rng: {"species.starlings.count": rng.integers(1, 900)})
        env.reset(seed)
        found = {}
        for _ in range(6):
            for nth, values in enumerate(env.values):
                assert env.world(nth).get("species.starlings.count") == values["species.starlings.count"]
                found[env.seeds[nth]] = values["species.starlings.count"]
            env.step(np.zeros(env.action_shape))
        return found

    first = episodes(1)
    assert first == episodes(1)
    assert len(first) == 9
    assert len(set(first.values())) > 6
    assert episodes(list(first)[-3:]).items() >= dict(list(first.items())[-3:]).items()


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ({"species.prey.count": 3}, "Give a function"),
        (lambda _: {"species.prey.cuont": 3}, "Did you mean `count`"),
        (lambda _: {"play.observe": {"other": "speed"}}, "changes the features"),
        (lambda _: 3, "vary"),
    ],
)
def test_bad_values_for_an_episode_are_refused(vary, words):
    with pytest.raises(flockd.Error, match=words):
        flockd.BatchedEnv("worksheet_cup", 2, vary=vary).reset(1)


def test_gymnasiums_wrappers_count_the_same_returns_and_lengths():
    inner = flockd.vector_env("worksheet_cup", 4, ticks=60, set=TASK)
    wrappers = gymnasium.wrappers.vector
    env = wrappers.NormalizeObservation(wrappers.RecordEpisodeStatistics(inner))
    assert inner.observation_space.contains(inner.reset(seed=1)[0])
    observations, _ = env.reset(seed=1)
    assert observations.shape == (env.num_envs, 4) == (20, 4)
    env.action_space.seed(1)
    ends, has_lived = [], np.ones(env.num_envs, np.bool_)
    for nth in range(1, 23):
        _, _, terminated, truncated, infos = env.step(env.action_space.sample())
        assert not terminated.any()
        has_lived &= infos["alive"]
        if truncated.any():
            ends.append(nth)
            assert truncated.all()
            assert has_lived.any()
            assert infos["episode"]["r"][has_lived] == pytest.approx(infos["score"][has_lived])
            assert set(infos["episode"]["l"]) == {10}
    assert ends == [10, 21]


def test_an_episode_whose_agents_die_out_is_terminated():
    env = flockd.vector_env("designers", 1, set={"species.grazers.death.chance": 0.5})
    env.reset(seed=1)
    ended = [env.step(np.zeros((env.num_envs, 2)))[2:4] for _ in range(4)]
    assert any(terminated.all() for terminated, _ in ended)
    assert not any(truncated.any() for _, truncated in ended)


def test_a_policy_meets_students_rules_in_a_live_round_with_the_observations_of_its_training(serve):
    server = serve("worksheet_cup", "--paused", "--seed", "1", "--set", 'play.observe={danger="distance(predator)"}')
    env = flockd.BatchedEnv("worksheet_cup", 1, players=1, set={"play.observe": {"danger": "distance(predator)"}})
    seen, entries = [], []

    def policy(observations):
        seen.append(observations)
        if len(seen) == 1:
            host.command({"type": "play", "player": 9, **CAREFUL})
            host.command({"type": "start_round", "countdown": 0, "ticks": 30})
        host.step(6)
        request = urllib.request.Request(f"{server.url}api/v1/rooms/main/entries")
        request.add_header("Authorization", f"Bearer {server.key}")
        with urllib.request.urlopen(request) as reply:
            entries[:] = json.load(reply)["entries"]
        return np.ones((len(observations), 2))

    with flockd.connect(server.url) as guest, pytest.raises(flockd.Error, match="ask the host to admit"):
        guest.play(policy, ticks=6)
    with flockd.connect(server.url, key=server.key) as host, flockd.connect(server.url, key=server.key) as room:
        room.play(policy, ticks=36)
    assert np.array_equal(seen[0], env.reset([1]).observations[0])
    assert [("rules" in entry, "score" in entry) for entry in entries] == [(False, True), (True, True)]
