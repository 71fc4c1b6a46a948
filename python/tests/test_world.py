import copy
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import flockd

STILL = {"world": {"width": 100, "height": 100}, "species": {"dots": {"count": 60, "max_speed": 9, "max_force": 1}}}


@pytest.mark.parametrize("name", [name for name in flockd.scenarios() if name != "million"])
def test_every_built_in_has_the_hash_of_the_command_line(name, cli):
    world = flockd.World(name, seed=7)
    world.step(40)
    assert world.tick == 40
    assert world.hash in cli("run", name, "--ticks", 40, "--seed", 7)


def test_a_name_a_file_and_a_dict_give_one_world(cli):
    Path("mine.toml").write_text(cli("scenarios", "meadow"), encoding="utf-8-sig", newline="\r\n")
    changes = {"species.prey.count": np.int64(90), "species.prey.max_force": np.float32(0.1)}
    worlds = [flockd.World(source, set=changes) for source in ("meadow", Path("mine.toml"), flockd.World().get())]
    expected = cli("run", "meadow", "--ticks", 30, *(f"--set={path}={value!s}" for path, value in changes.items()))
    for world in worlds:
        world.step(30)
        assert world.hash in expected


@pytest.mark.parametrize("name", ["meadow", "evolution", "hawks", "startle"])
def test_arrays_are_the_exact_state_in_id_order(name):
    world = flockd.World(name)
    world.step(400)
    for species in world.species:
        table = world.boids(species)
        boids = pd.json_normalize([boid for boid in world.state()["boids"] if boid["species"] == species])
        assert table["id"].tolist() == sorted(boids.get("id", []))
        for column in set(table) & set(boids):
            assert np.array_equal(table[column], boids[column].to_numpy().astype(table[column].dtype)), column
        assert not len(boids) or set(boids.dropna(axis=1)) - set(table) <= {"species", "rule"}


@pytest.mark.parametrize("name", ["meadow", "evolution", "hawks", "startle"])
def test_trajectories_are_those_of_the_command_line(name, cli):
    cli("run", name, "--ticks", 20, "--every", 10, "--trajectories", "t.csv")
    written = pd.read_csv("t.csv").dropna(axis=1, how="all").set_index(["tick", "id"]).sort_index()
    table = pd.DataFrame(flockd.World(name).trajectories(20, every=10)).set_index(["tick", "id"]).sort_index()
    assert set(written) <= set(table)
    numbers = written.select_dtypes("number").columns
    pd.testing.assert_frame_equal(table[numbers], written[numbers], check_dtype=False, check_index_type=False)


def test_speed_sd_is_the_standard_deviation_of_the_speeds():
    world = flockd.World("meadow")
    table = pd.DataFrame(world.metrics_over(30))
    prey = world.boids("prey")
    expected = pytest.approx(np.hypot(prey["vx"], prey["vy"]).std(), rel=1e-5)
    assert world.metrics()["prey"]["speed_sd"] == expected
    assert table[table.species == "prey"].speed_sd.iloc[-1] == expected


def test_arrays_are_copies():
    world = flockd.World("classic")
    before, x = world.hash, world.boids()["x"]
    x[:] = 0
    assert world.hash == before
    world.step()
    assert not x.any()


def test_commands_change_it_and_tell_what_they_added():
    world = flockd.World("meadow")
    [id] = world.command({"type": "spawn", "species": "predator", "x": 5, "y": 6})
    assert [world.boids("predator")[column][-1] for column in ("id", "x", "y")] == [id, 5, 6]
    world.set("species.prey.max_speed", 5)
    assert world.get("species.prey.max_speed") == 5
    world.steer([id], x=[700], y=100)
    assert world.explain(id)["goal"] == [700, 100]
    world.steer([id])
    assert world.explain(id).get("goal") is None


@pytest.mark.parametrize(
    "twin_of", [flockd.World.copy, copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_twin_has_the_same_future_and_goes_its_own_way(twin_of):
    world = flockd.World("ecosystem", seed=3)
    world.step(100)
    world.add_forces(world.state()["boids"][0]["id"], 1, 1)
    twin = twin_of(world)
    twin.step(200)
    assert world.tick == 100
    world.step(200)
    assert twin.state() == world.state()


def test_a_recording_replays_and_opens_here_and_in_a_server(cli, serve):
    world = flockd.World("worksheet")
    for tick in range(30):
        world.add_forces([3, 4], x=0.01 * tick, y=[0.1, -0.1])
        world.steer(5, tick, 9)
        world.step(2)
    world.set("species.prey.max_speed", 2)
    world.step(10)
    world.save("run.flock")
    assert world.hash in cli("replay", "run.flock")
    assert flockd.World("run.flock").state() == world.state()
    server = serve("run.flock", "--paused")
    with flockd.connect(server.url) as room:
        assert (room.tick, room.hash) == (70, world.hash)


@pytest.mark.parametrize("name", ["format-1/lesson", "format-1/commands", "format-2/lesson", "format-2/game"])
def test_a_recording_of_any_release_opens(name, checkout, cli):
    recording = checkout / f"tests/fixtures/{name}.flock"
    assert flockd.World(recording).hash in cli("replay", recording)


def test_metrics_over_time_are_the_table_of_the_command_line(cli):
    cli("run", "meadow", "--ticks", 60, "--every", 20, "--metrics", "metrics.csv")
    world = flockd.World("meadow")
    table = pd.DataFrame(world.metrics_over(65, every=20))
    assert world.tick == 65
    pd.testing.assert_frame_equal(table, pd.read_csv("metrics.csv"), check_dtype=False, atol=1e-3)


def test_trajectories_follow_each_boid():
    world = flockd.World("worksheet")
    table = pd.DataFrame(world.trajectories(10, every=5))
    assert table.groupby("tick").size().to_dict() == {0: 101, 5: 101, 10: 101}
    assert table.query("tick == 10 and species == 'prey'").x.tolist() == world.boids("prey")["x"].tolist()


def test_neighbors_are_the_close_pairs_across_the_edges():
    world = flockd.World(STILL)
    spots = np.stack([world.boids()["x"], world.boids()["y"]], axis=1).astype(float)
    offsets = (spots - spots[:, None] + 50) % 100 - 50
    distances = np.linalg.norm(offsets, axis=2) + np.diag([np.inf] * 60)
    near = world.neighbors(radius=20)
    assert [near["boid"].tolist(), near["other"].tolist()] == [rows.tolist() for rows in np.nonzero(distances < 20)]
    assert np.allclose(np.stack([near["dx"], near["dy"]], axis=1), offsets[distances < 20], atol=1e-4)
    nearest = world.neighbors(radius=1000, nearest=3)["other"].reshape(60, 3)
    assert np.array_equal(nearest, np.sort(distances.argsort()[:, :3]))


def test_forces_from_numpy_act_in_the_next_tick_alone():
    world = flockd.World(STILL, set={"species.dots.min_speed": 0})
    before = world.boids()
    push = np.sign(before["vx"]) * -np.linspace(0, 0.5, 60)
    world.add_forces(before["id"], push, 0)
    world.step(3)
    assert np.allclose(world.boids()["vx"], before["vx"] + push, atol=1e-5)


def test_it_shows_itself_without_changing():
    world = flockd.World("meadow")
    before = world.hash
    assert world._repr_png_().startswith(b"\x89PNG")
    assert world.picture(200).data != world.picture(200, palette="ink").data
    film = world.animation(12, 120)
    assert film.data.startswith(b"GIF89a")
    assert film._repr_html_().startswith('<img src="data:image/gif;base64,R0lG')
    film.save("film.gif")
    assert Path("film.gif").read_bytes() == film.data
    assert (world.hash, repr(world)) == (before, "<flockd.World meadow, seed 1, tick 0: 1 predator, 400 prey>")


def test_show_serves_a_copy_until_it_is_closed(monkeypatch, capsys):
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda link: opened.append(link) or True)
    world = flockd.World("worksheet")
    world.step(25)
    with world.show(paused=True) as room:
        assert room.hash == world.hash
        room.step(5)
        assert (room.tick, world.tick) == (30, 25)
    page, key = opened[0].split("#key=")
    assert page.startswith("http://127.0.0.1:")
    assert key not in capsys.readouterr().out + repr(room)


def test_a_mistake_and_a_warning_read_as_those_of_check(cli):
    Path("faulty.json").write_text(json.dumps({**STILL, "species": {"dots": {"count": 5, "max_sped": 2}}}))
    with pytest.raises(flockd.Error) as refusal:
        flockd.World("faulty.json")
    assert "max_speed" in str(refusal.value)
    assert str(refusal.value) in cli("check", "faulty.json", fails=True)
    with pytest.warns(UserWarning, match="inner_radius: this is not under `radius`") as notes:
        flockd.World(STILL, set={"species.dots.behaviors.cohesion": {"radius": 5, "inner_radius": 9}})
    assert notes[0].filename == __file__


def test_a_world_does_not_grow_by_being_pickled(cli):
    world = flockd.World("meadow")
    world.step(50)
    first = len(pickle.dumps(world))
    for _ in range(150):
        world = pickle.loads(pickle.dumps(world))
        world.step()
    assert len(pickle.dumps(world)) < 1.1 * first
    world.command({"type": "spawn", "species": "predator"})
    world = pickle.loads(pickle.dumps(world))
    world.step(5)
    world.save("run.flock")
    assert f"tick 205, hash {world.hash}" in cli("replay", "run.flock")


def test_a_progress_bar_leaves_the_start_method_open():
    code = (
        "import flockd, multiprocessing; flockd.World('worksheet').step(99); multiprocessing.set_start_method('spawn')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_neighbors_are_those_within_each_boids_own_sight():
    world = flockd.World("arms_race")
    world.step(50)
    for species, metrics in world.metrics().items():
        boids, near = world.boids(species), world.neighbors(species)
        assert len(near["boid"]) / len(boids["id"]) == pytest.approx(metrics["neighbors"])
    assert any("traits.sight" in world.boids(species) for species in world.species)


def test_variables_are_read_and_set_all_or_none():
    world = flockd.World("epidemic")
    world.set_variables([30, 31, 0], health=[1, 1, 0])
    world.set_variables(np.arange(40, 43), health="immune", size=np.array([1.5, 2, 3]))
    people = world.boids("people")
    assert people["variables.health"][[0, 1, 30, 31, 32, 42]].tolist() == [0, 1, 1, 1, 0, 2]
    assert people["variables.size"][40] == 1.5
    assert world.metrics()["people"]["ever_ill"] == pytest.approx(24 / 2000)
    before = world.hash
    for ids, values, words in [
        ([1, 2], {"health": [0, 3]}, "variables.health"),
        ([1, 2], {"helth": 0}, "Did you mean `health`"),
        ([1, 2], {"health": [0, 1, 2]}, "does not fit 2 ids"),
        ([1, 2], {"size": [1, np.nan]}, "size"),
        ([1, 5000], {"health": 0}, "5000"),
    ]:
        with pytest.raises(flockd.Error, match=words):
            world.set_variables(ids, **values)
    assert world.hash == before
    assert world.copy().boids("people")["variables.health"][42] == 2


def test_a_variable_is_set_for_more_boids_than_one_command_holds():
    world = flockd.World({**STILL, "species": {"dots": {"count": 60_000, "max_speed": 0, "variables": {"v": {}}}}})
    ids = world.boids("dots")["id"]
    world.set_variables(ids, v=ids / 2)
    assert np.array_equal(world.boids("dots")["variables.v"], ids / 2)


def test_a_field_is_read_and_set_by_row_and_column_all_or_none():
    world = flockd.World(
        {**STILL, "world": {"width": 100, "height": 50}, "fields": {"scent": {"cell": 10, "start": "x"}}}
    )
    assert world.field("scent").tolist() == [list(range(5, 100, 10))] * 5
    world.set_field("scent", np.eye(5, 10))
    assert world.metrics()["dots"]["fields"]["scent"] == pytest.approx(0.1)
    for name, values, words in [
        ("scent", np.eye(10, 5), r"Give \(5, 10\)"),
        ("scent", 1e9, "range"),
        ("sent", 0, "`scent`"),
    ]:
        with pytest.raises(flockd.Error, match=words):
            world.set_field(name, values)
    world.step(3)
    world.save("run.flock")
    for twin in flockd.World("run.flock"), pickle.loads(pickle.dumps(world)):
        assert np.array_equal(twin.field("scent"), np.eye(5, 10))


def test_a_picture_is_read_once():
    flockd.World("slime").picture(size=64).save("slime.png")
    world = flockd.World("portrait", set={"fields.image.picture": "slime.png"})
    Path("slime.png").unlink()
    assert world.field("image").max() > 0
    assert flockd.World(world.get()).hash == world.hash
