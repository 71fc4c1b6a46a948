import json
import urllib.request

import numpy as np
import pytest

import flockd

SPAWN = {"type": "spawn", "species": "predator"}


def test_the_same_calls_give_the_same_world(serve):
    server = serve("meadow", "--paused", "--seed", "7")

    def use(it):
        it.step(20)
        it.set("species.prey.max_speed", 5)
        added = it.command([SPAWN, SPAWN])
        it.steer(it.boids("prey")["id"][:3], x=[1, 2, 3], y=[4, 5, 6])
        it.add_forces(added, 0.1, [0.2, 0.3])
        over_time = it.metrics_over(20)["polarization"].tolist()
        return added, over_time, it.tick, it.hash, it.metrics(), it.neighbors("prey")["dx"].tolist(), it.explain(5)

    with flockd.connect(server.url, key=server.key) as room:
        assert use(room) == use(flockd.World("meadow", seed=7))
        room.save("run.flock")
        assert flockd.World("run.flock").hash == room.copy().hash == room.hash


def test_mistakes_read_as_those_of_a_world(serve):
    server = serve("meadow", "--paused")
    with flockd.connect(f"{server.url}#key={server.key}") as room:
        for mistake in lambda it: it.set("species.prey.max_speed", -1), lambda it: it.steer(9999, 1, 1):
            refusals = []
            for it in room, flockd.World():
                with pytest.raises(flockd.Error) as refusal:
                    mistake(it)
                refusals.append(str(refusal.value))
            assert refusals[0] == refusals[1]


def test_a_wrong_key_room_or_server_is_told_at_once(serve):
    server = serve("meadow")
    with pytest.raises(flockd.Error, match="key"):
        flockd.connect(server.url, key="wrong")
    with pytest.raises(flockd.Error, match="nowhere"):
        flockd.connect(f"{server.url}?room=nowhere")
    with flockd.connect(server.url) as guest, pytest.raises(flockd.Error, match="Only the host"):
        guest.step()
    server.kill()
    with pytest.raises(ConnectionError, match="Is flockd running"):
        flockd.connect(server.url)


def test_with_no_address_it_finds_ones_own_server(serve):
    with pytest.raises(ConnectionError):
        flockd.connect()
    serve("worksheet", "--paused")
    with flockd.connect() as room:
        room.step(3)
        assert room.tick == 3


def test_a_lost_reply_an_idle_hang_up_and_a_restart_apply_each_command_once(serve, cable):
    server = serve("meadow", "--paused")
    link = cable(server.url)
    with flockd.connect(link.url, key=server.key) as room:
        link.replies_to_lose = 2
        room.command(SPAWN)
        link.replies_to_lose = 1
        room.step(10)
        assert link.replies_to_lose == 0
        link.hang_up()
        room.command(SPAWN)
        server.kill()
        link.plug_into(serve().url)
        room.command(SPAWN)
        assert (room.tick, len(room.boids("predator")["id"])) == (10, 4)


def test_a_policy_plays_in_a_room_with_the_observations_of_its_training(serve):
    server = serve("hawks", "--paused", "--seed", "1")
    env = flockd.BatchedEnv("hawks", 1, players=1)
    expected, seen, players = [env.reset().observations[0]], [], []

    def chase(observations):
        return 99 * observations[..., [env.features.index(f"starlings.0.d{axis}") for axis in "xy"]]

    def policy(observations):
        seen.append(observations)
        with urllib.request.urlopen(f"{server.url}api/v1/rooms/main/scores") as reply:
            players.append(len(json.load(reply)["scores"]))
        # The room stands still, so the policy is asked twice at each tick: it acts, and then the host moves time on.
        if len(seen) % 2 == 0:
            host.step(6)
        return chase(observations)

    with flockd.connect(server.url, key=server.key) as host, flockd.connect(server.url) as room:
        score = room.play(policy, ticks=120)
        assert host.scores() == []
    for _ in range(20):
        step = env.step(chase(expected[-1])[None])
        expected.append(step.observations[0])
    assert np.array_equal(seen[::2], expected[:-1])
    assert (score, set(players)) == (step.scores.item(), {1})
