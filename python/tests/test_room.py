import json
import os
import re
import signal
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


def test_a_field_of_more_cells_than_one_request_holds_is_set_exactly(serve):
    server = serve("slime", "--paused", "--set", "world.width=900", "--set", "species.specks.count=9")
    values = np.random.default_rng(1).normal(size=(400, 900)).astype(np.float32) * 1e-20
    with flockd.connect(server.url, key=server.key) as room:
        room.set_field("trail", values)
        assert np.array_equal(room.field("trail"), values)


def test_mistakes_read_as_those_of_a_world(serve):
    server = serve("meadow", "--paused", "--seed", "1")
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
    server = serve("meadow", "--paused", "--seed", "1")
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
    expected, seen, players = [env.reset([1]).observations[0]], [], []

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


def test_a_policy_plays_with_the_leaderboard_hidden(serve):
    server = serve("hawks", "--seed", "1")
    hiding = urllib.request.Request(
        f"{server.url}api/v1/rooms/main/policy",
        b'{"leaderboard": false}',
        {"Authorization": f"Bearer {server.key}"},
        method="PATCH",
    )
    urllib.request.urlopen(hiding).close()
    seen = []
    with flockd.connect(server.url) as room:
        assert room.play(lambda observations: seen.append(observations) or [[1, 0]], ticks=30) >= 0
    assert seen


def test_play_refuses_a_game_that_is_not_steered(serve):
    server = serve("designers", "--paused")
    with flockd.connect(server.url, key=server.key) as room:
        with pytest.raises(flockd.Error, match="would do nothing"):
            room.play(np.zeros, ticks=1)
        assert room.scores() == []


def test_thousands_of_goals_are_given_and_taken_away_at_once(serve):
    server = serve("classic", "--paused", "--set", "species.boids.count=3000")
    with flockd.connect(server.url, key=server.key) as room:
        for it in room, room.copy():
            ids = it.boids()["id"]
            it.steer(ids, 5, 5)
            it.steer(ids[1:])
            assert np.count_nonzero(it.boids()["goal_x"] == 5) == 1
            it.step()
            it.save("run.flock")
            assert flockd.World("run.flock").hash == it.hash


def test_a_quick_loop_adds_one_force_to_each_tick_of_a_running_room(serve):
    server = serve("worksheet")
    with flockd.connect(server.url, key=server.key) as room:
        room.command({"type": "set_speed", "speed": 0.5})
        first = room.tick
        for _ in range(20):
            room.add_forces(room.boids("predator")["id"], 0.01, 0)
        assert room.tick >= first + 20


def test_a_frozen_server_is_given_up_on(serve, monkeypatch):
    server = serve("worksheet")
    with flockd.connect(server.url) as room:
        monkeypatch.setattr(flockd._http, "PATIENCE", 0.4)
        monkeypatch.setattr(flockd._http, "PULSE", 0.2)
        asked = []
        request = room._connection._pool.request
        monkeypatch.setattr(
            room._connection._pool, "request", lambda *it, **more: asked.append(it) or request(*it, **more)
        )
        server.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, server.process.pid, os.WSTOPPED)
        with pytest.raises(ConnectionError, match="No answer"):
            room.metrics()
    assert [url.rsplit("/", 1)[1] for _, url in asked] == ["checkpoint", "healthz"]


def test_with_no_browser_show_prints_the_hosts_link(capsys, monkeypatch, serve):
    monkeypatch.setattr("webbrowser.open", lambda _: False)
    with flockd.World("worksheet").show(paused=True):
        link = re.search(r"http\S+#key=\S+", capsys.readouterr().out)[0]
        with flockd.connect(link) as host:
            host.step()
    server = serve("worksheet")
    with flockd.connect(server.url, key=server.key) as room:
        room.show()
    printed = capsys.readouterr().out
    assert "flockd host" in printed
    assert server.key not in printed
