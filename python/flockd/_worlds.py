"""A world in this process, and one in a live room. Each can give the other."""

import json
import os
import time
import webbrowser
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _checks, _engine, _playing, _tracks
from ._calls import Calls, Guidance
from ._http import Connection
from ._reading import Reading

Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

# Seconds between two looks at whether a room has ticked.
LOOK_AGAIN = 0.004
# So many values of a field fit into the body of a request.
CELLS_IN_A_REQUEST = 160_000


def scenarios() -> list[str]:
    """The names of the built-in scenarios."""
    return _engine.built_in_names()


def checked(
    scenario: Source, changes: Mapping[str, Any] | None, start: tuple[Reading, float | None] | None = None
) -> _engine.Scenario:
    """A scenario with some values or its boids changed. What `flockd check` would warn of becomes a warning."""
    if not isinstance(scenario, str | os.PathLike | Mapping):
        raise _checks.refusal("scenario", scenario, "Give a built-in's name, a file's path or a dict.")
    source = scenario if isinstance(scenario, Mapping) else _checks.path("scenario", scenario)
    made = _engine.Scenario(
        _checks.as_json("scenario", source), _checks.as_json("set", _checks.table("set", changes)), start
    )
    _checks.warn(made.warnings())
    return made


def is_recording(scenario: object) -> bool:
    """Whether this is the path of a `.flock` file."""
    return isinstance(scenario, str | os.PathLike) and _engine.is_recording(_checks.path("scenario", scenario))


class World(Calls):
    """A world that gives the same bits as `flockd run` and a room do. It can be copied and pickled.

    `scenario` is a built-in's name, a file's path or a dict. The path of a `.flock` recording goes on from its end.
    `seed` is 1 unless it is given, `set` changes values before the start, and `threads` is all cores by default.
    `start` takes the boids from a file or a table of positions, as `--start` does. `start_scale`, `frame_rate` and the
    options of `flockd.measure` say how to read it.
    """

    def __init__(
        self,
        scenario: Source = "meadow",
        seed: int | None = None,
        *,
        set: Mapping[str, Any] | None = None,
        start: Any = None,
        start_scale: float | None = None,
        threads: int | None = None,
        **reading: Any,
    ) -> None:
        threads = _checks.threads(threads)
        if start is None and (reading or start_scale is not None):
            raise TypeError(f"World() takes no {next(iter(reading), 'start_scale')!r} without `start`")
        if not is_recording(scenario):
            seed = 1 if seed is None else _checks.whole("seed", seed)
            animals = None if start is None else _tracks.start(start, start_scale, reading)
            self._world = _engine.World(checked(scenario, set, animals), seed, threads)
        elif start is not None:
            raise _checks.refusal("start", start, "Leave it out, since a recording has its own boids.")
        elif seed is not None:
            raise _checks.refusal("seed", seed, "Leave it out, since a recording has its own.")
        else:
            self._world = _engine.World.open(_checks.path("scenario", scenario), threads)
            self._set_all(set)

    def _set_all(self, changes: Mapping[str, Any] | None) -> None:
        self.command([{"type": "set", "path": at, "value": to} for at, to in _checks.table("set", changes).items()])

    @classmethod
    def _around(cls, world: _engine.World) -> "World":
        made = cls.__new__(cls)
        made._world = world
        return made

    def _now(self) -> _engine.World:
        return self._world

    def _step(self, ticks: int) -> None:
        self._world.step(ticks)

    def _apply(self, commands: str) -> tuple[list[int], list[str]]:
        return self._world.apply(commands)

    def _guide(self, kind: Guidance, rows: NDArray[np.float64]) -> None:
        self._world.guide(kind, rows)

    def _set_field(self, name: str, values: NDArray[np.float32]) -> None:
        self._world.set_field(name, values)

    def _recording(self) -> bytes:
        recording, is_cut = self._world.recording()
        if is_cut:
            _checks.warn(["The world has had more commands than it keeps, so the recording lacks its beginning."])
        return recording

    def copy(self) -> "World":
        """A twin, which goes its own way from here."""
        return self._around(self._world.copy())

    def show(self, *, paused: bool = False, browser: bool = True) -> "Room":
        """Serves a copy live on this computer, opens its page, and gives that room. Closing the room ends it."""
        room = connect(_engine.serve(self._world, bool(paused)))
        room._is_ours = True
        room.show(browser=browser)
        return room

    def __copy__(self) -> "World":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "World":
        return self.copy()

    def __getstate__(self) -> tuple[bytes, int]:
        return self._world.recording()[0], self._world.threads

    def __setstate__(self, state: tuple[bytes, int]) -> None:
        self._world = _engine.World.read(state[0], _checks.threads(state[1] or None))

    def __repr__(self) -> str:
        boids = ", ".join(f"{count} {name}" for name, count in self._world.populations())
        return f"<flockd.World {self._world.name}, seed {self.seed}, tick {self.tick}: {boids}>"


class Room(Calls):
    """A live room, with the calls of a `World`. `connect` gives one. Each reading fetches the world as it then is."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._is_ours = False

    def _now(self) -> _engine.World:
        return self._connection.world()

    def _step(self, ticks: int) -> None:
        self._connection.ask("POST", "step", json.dumps({"ticks": ticks}))

    def _apply(self, commands: str) -> tuple[list[int], list[str]]:
        applied = self._connection.send(commands)
        return applied.get("ids", []), applied.get("notes", [])

    def _guide(self, kind: Guidance, rows: NDArray[np.float64]) -> None:
        vectors = [[int(id), x, y] for id, x, y in rows.tolist()]
        commands = {
            "goals": {"type": "steer_many", "goals": vectors},
            "clear": {"type": "steer_many", "goals": [], "clear": [id for id, _, _ in vectors]},
            "forces": {"type": "add_forces", "forces": vectors},
        }
        applied = self._connection.send(json.dumps([commands[kind]]))
        if kind == "forces":
            self._wait_out(applied["run"], applied["tick"])

    def _set_field(self, name: str, values: NDArray[np.float32]) -> None:
        # A large field takes several requests, so the values are tried on a copy first.
        self._now().set_field(name, values)
        for first in range(0, len(values), CELLS_IN_A_REQUEST):
            some = values[first : first + CELLS_IN_A_REQUEST].tolist()
            self._connection.send(json.dumps([{"type": "set_field", "field": name, "values": some, "first": first}]))

    def _wait_out(self, run: int, tick: int) -> None:
        """Waits for a running room's next tick, so that a quick loop cannot pile forces up in one."""
        while True:
            now = self._connection.ask("GET", "")
            if now["paused"] or (now["run"], now["tick"]) != (run, tick):
                return
            time.sleep(LOOK_AGAIN)

    def _recording(self) -> bytes:
        return self._connection.fetch("GET", "recording")

    @property
    def tick(self) -> int:
        """How many ticks have passed."""
        return int(self._connection.ask("GET", "")["tick"])

    def scores(self) -> list[dict[str, Any]]:
        """The players of a game with their names and scores, best first."""
        return list(self._connection.ask("GET", "scores")["scores"])

    def pause(self) -> None:
        """Stops the room's clock, so that only `step` moves it."""
        self.command({"type": "pause"})

    def resume(self) -> None:
        """Starts the room's clock again."""
        self.command({"type": "resume"})

    def copy(self) -> World:
        """The world as it now is, to go on with in this process."""
        return World._around(self._now())

    def play(
        self,
        policy: _playing.Policy,
        *,
        ticks: int | None = None,
        species: str | None = None,
        traits: Mapping[str, float] | None = None,
        every: int = 6,
        neighbors: int = 4,
        radius: float | None = None,
    ) -> float:
        """Joins the room's game as a participant, plays for `ticks` or until Ctrl-C, leaves, and gives the score.

        `policy` takes an array with an observation for each of the player's boids, and gives a direction for each.
        Give the `every`, `neighbors` and `radius` of the environment in which it was trained. A game of rules takes it
        if this connection has the host's key, or if the host admits entries that are steered.
        """
        if not callable(policy):
            raise _checks.refusal("policy", policy, "Give a function from observations to directions.")
        return _playing.play(
            self._connection,
            policy,
            entry={"species": species, "traits": {} if traits is None else traits},
            ticks=_engine.WHOLE if ticks is None else _checks.whole("ticks", ticks, 1),
            every=_checks.every(every),
            senses=_checks.senses(neighbors, radius),
        )

    def show(self, *, browser: bool = True) -> None:
        """Prints the address of the room's page, and opens it in a browser: as the host, if this has the key."""
        watch, own = self._connection.page(with_key=False), self._connection.page(with_key=True)
        print(f"Live at {watch}")
        if (browser and webbrowser.open(own)) or own == watch:
            return
        # A notebook keeps what is printed. The key of a room that `World.show` began is worthless once that has ended.
        print(
            f"Your controls are at {own}" if self._is_ours else "For your controls, run `flockd host` on its computer."
        )

    def close(self) -> None:
        """Hangs up. A room that `World.show` began ends too."""
        if self._is_ours:
            self._is_ours = False
            self._connection.quit()
        self._connection.close()

    def __enter__(self) -> "Room":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<flockd.Room {self._connection.page(with_key=False)}>"


def connect(address: str | None = None, *, key: str | None = None) -> Room:
    """The room at any of its addresses: as its host with a `key` or the host's link, and else as a guest.

    With no address it is the main room of your own running server, as its host. A request that meets a broken
    connection or a restart is sent again, and applies only once. `ConnectionError` says that the server stayed away.
    """
    server, name, key_in_link = _engine.locate(None if address is None else _checks.text("address", address))
    connection = Connection(server, name, key_in_link if key is None else _checks.text("key", key).strip())
    connection.greet()
    return Room(connection)
