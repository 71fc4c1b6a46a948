"""The calls that a world and a live room share."""

import base64
import dataclasses
import json
import os
import shutil
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _engine, _tables
from ._engine import MOST_COMMANDS, Error
from ._tables import Table

Guidance: TypeAlias = Literal["goals", "clear", "forces"]

# So few ticks are stepped at once, with no bar.
FEW_TICKS = 16
# More are stepped in stretches that grow to about this many seconds.
STRETCH = 0.1
# The most ticks that a room takes in one request.
LONGEST_STRETCH = 1_000_000
# So many ids and values fit into one record of a recording.
VALUES_IN_A_COMMAND = 50_000


@dataclasses.dataclass(frozen=True)
class Picture:
    """A PNG or a GIF, which a notebook shows."""

    data: bytes = dataclasses.field(repr=False)
    media_type: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to a file."""
        _write_whole(_checks.path("path", path), self.data)

    def _repr_png_(self) -> bytes | None:
        return self.data if self.media_type == "image/png" else None

    def _repr_html_(self) -> str | None:
        # Not every notebook shows a GIF by its media type.
        if self.media_type != "image/gif":
            return None
        return f'<img src="data:image/gif;base64,{base64.b64encode(self.data).decode()}">'


class Calls(ABC):
    """A mistake raises `flockd.Error`, and changes nothing."""

    @abstractmethod
    def _now(self) -> _engine.World:
        """The world as it stands, to read from."""

    @abstractmethod
    def _step(self, ticks: int) -> None: ...

    @abstractmethod
    def _apply(self, commands: str) -> tuple[list[int], list[str]]:
        """Applies a JSON list of commands. Gives the ids of what they added, and their notes."""

    @abstractmethod
    def _guide(self, kind: Guidance, rows: NDArray[np.float64]) -> None:
        """Takes a row of id, x and y for each boid."""

    @abstractmethod
    def _set_field(self, name: str, values: NDArray[np.float32]) -> None:
        """Takes a value for each cell, row by row."""

    @abstractmethod
    def _recording(self) -> bytes: ...

    @property
    def tick(self) -> int:
        """How many ticks have passed."""
        return self._now().tick

    @property
    def seed(self) -> int:
        """The seed of its random draws."""
        return self._now().seed

    @property
    def hash(self) -> str:
        """The hash of the exact state, as `flockd run` prints it."""
        return self._now().hash()

    @property
    def species(self) -> list[str]:
        """The names of its species."""
        return [name for name, _ in self._now().populations()]

    def step(self, ticks: int = 1) -> None:
        """Runs so many ticks. Other Python threads go on meanwhile, and Ctrl-C stops it between two ticks."""
        ticks = _checks.whole("ticks", ticks)
        if ticks > FEW_TICKS:
            with _tables.progress(ticks) as bar:
                self._step_in_stretches(ticks, bar.update)
        elif ticks:
            self._step(ticks)

    def _step_in_stretches(self, ticks: int, ran: Callable[[int], object]) -> None:
        stretch = FEW_TICKS
        while ticks:
            began, stretch = time.monotonic(), min(stretch, ticks, LONGEST_STRETCH)
            self._step(stretch)
            ran(stretch)
            ticks -= stretch
            stretch = stretch * 2 if time.monotonic() - began < STRETCH else max(stretch // 2, 1)

    def boids(self, species: str | None = None) -> Table:
        """A species' boids in id order: `id`, `x`, `y`, `vx` and `vy`.

        If the species has them, there are also `hunger`, `rule`, `age`, `rest`, `owner`, `goal_x`, `goal_y` and each
        `traits.NAME`. The arrays are copies. Where only one species has boids, it needs no name.
        """
        world = self._now()
        return _boids(world, _named(world, species))

    def neighbors(
        self,
        species: str | None = None,
        *,
        among: str | None = None,
        radius: float | None = None,
        nearest: int | None = None,
    ) -> Table:
        """A row for each boid and each of its neighbors: `boid`, `other`, `dx`, `dy` and `distance`.

        `boid` is a row of `boids(species)` and `other` one of `boids(among)`. `dx` and `dy` are the shortest way to
        the neighbor, which may cross an edge. Neighbors are of the same species and within the boid's `sight`, unless
        `among` or `radius` says otherwise. With `nearest`, only so many of them count.
        """
        world = self._now()
        species = _named(world, species)
        return world.neighbors(
            species,
            species if among is None else _checks.text("among", among),
            None if radius is None else _checks.length("radius", radius),
            None if nearest is None else _checks.whole("nearest", nearest, 1, _engine.MOST_BOIDS),
        )

    def field(self, name: str) -> NDArray[np.float32]:
        """A copy of a field's values, by row and column. One with a formula is worked out for 65,536 cells at most."""
        values, columns = self._now().field(_checks.text("name", name))
        return values.reshape(-1, columns)

    def metrics(self) -> dict[str, dict[str, Any]]:
        """Each species' metrics now, such as `["prey"]["polarization"]`. One that is not defined is None."""
        return dict(json.loads(self._now().metrics()))

    def scores(self) -> list[dict[str, Any]]:
        """The players of a game with their scores, best first."""
        return list(json.loads(self._now().scores()))

    def explain(self, id: int) -> dict[str, Any]:
        """Why a boid will steer as it will in the coming tick: its rule, its neighbors and each force."""
        return dict(json.loads(self._now().explain(_checks.whole("id", id, 0, _checks.LAST_ID))))

    def state(self) -> dict[str, Any]:
        """The exact state as plain dicts and lists, with the food, obstacles, walls, grass and fields."""
        return dict(json.loads(self._now().state()))

    def get(self, path: str | None = None) -> Any:
        """The value at a path of the scenario, such as "species.prey.max_speed". With none, the whole scenario."""
        return json.loads(self._now().get(None if path is None else _checks.text("path", path)))

    def set(self, path: str, value: object) -> None:
        """Changes a value of the scenario. None brings back its default."""
        self.command({"type": "set", "path": path, "value": value})

    def command(self, command: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> list[int]:
        """Applies a command of docs/api.md, or a list of them whole or not at all. Gives the ids of what was added."""
        commands = command if isinstance(command, list | tuple) else [command]
        if len(commands) > MOST_COMMANDS:
            raise Error(f"command: {len(commands)} at once are too many. Give {MOST_COMMANDS} at most.")
        if not commands:
            return []
        ids, notes = self._apply(f"[{','.join(_checks.as_json('command', each) for each in commands)}]")
        _checks.warn(notes)
        return ids

    def steer(self, ids: ArrayLike, x: ArrayLike | None = None, y: ArrayLike | None = None) -> None:
        """Gives boids goals, which their rules can then seek. With no `x` and `y`, it takes their goals away."""
        if x is not None and y is not None:
            self._guide("goals", _checks.rows(ids, x=x, y=y))
        elif x is None and y is None:
            self._guide("clear", _checks.rows(ids, x=0, y=0))
        else:
            raise Error(f"{'x' if x is None else 'y'}: it is missing. Give both `x` and `y`, or neither.")

    def add_forces(self, ids: ArrayLike, x: ArrayLike, y: ArrayLike) -> None:
        """Adds forces to those of the boids' own behaviors, in the next tick alone. `max_force` limits the sum."""
        self._guide("forces", _checks.rows(ids, x=x, y=y))

    def set_variables(self, ids: ArrayLike, /, **variables: ArrayLike) -> None:
        """Sets variables of living boids, all or none. Each has a number or a state for each boid, or one for all."""
        listed = [int(id) for id in _checks.rows(ids)[:, 0]]
        columns = {name: _checks.values(name, given, len(listed)) for name, given in variables.items()}
        each = VALUES_IN_A_COMMAND // (1 + len(columns))
        commands = [
            {
                "type": "set_variables_of_many",
                "ids": listed[first : first + each],
                "variables": {name: it if len(it) == 1 else it[first : first + each] for name, it in columns.items()},
            }
            for first in range(0, len(listed), each)
        ]
        if commands:
            self._apply(json.dumps(commands))

    def set_field(self, name: str, values: ArrayLike) -> None:
        """Sets a field's cells, from an array with the shape that `field` gives, or from one number for all."""
        self._set_field(name, _checks.cells(values, self.field(name).shape))

    def metrics_over(self, ticks: int, *, every: int = 10) -> Table:
        """Runs so many ticks. Gives a row of metrics for each species, now and after each `every` ticks."""

        def sample(world: _engine.World) -> list[Table]:
            return [_tables.of_metrics(*world.measure())]

        return self._follow(ticks, every, sample)

    def trajectories(self, ticks: int, *, every: int = 1, species: str | None = None) -> Table:
        """Runs so many ticks. Gives a row for each boid, or each of one species, now and after each `every` ticks."""
        only = None if species is None else [_checks.text("species", species)]

        def sample(world: _engine.World) -> list[Table]:
            names = only or [name for name, _ in world.populations()]
            parts = [_tables.labeled(_boids(world, name), species=name) for name in names]
            wrap = world.wrap()
            return [part | {"wrap": np.full(_tables.height(part), wrap)} if wrap else part for part in parts]

        return self._follow(ticks, every, sample)

    def _follow(self, ticks: int, every: int, sample: Callable[[_engine.World], list[Table]]) -> Table:
        ticks, every = _checks.whole("ticks", ticks), _checks.whole("every", every, 1)
        samples = ticks // every + 1
        table = _tables.Growing()
        with _tables.progress(ticks) as bar:
            for nth in range(samples):
                self._step_in_stretches(every if nth else 0, bar.update)
                world = self._now()
                for part in sample(world):
                    table.add(_tables.labeled(part, tick=world.tick))
                # The first sample tells how large the table will be, unless boids are born.
                _tables.check_size(table.values * (1 if nth else samples), "Give fewer `ticks`, or a larger `every`.")
            self._step_in_stretches(ticks % every, bar.update)
        return table.table()

    def picture(self, size: int = 800, **style: object) -> Picture:
        """The world now, with `size` pixels on its longer side. `style` takes `flockd render`'s, such as `palette`."""
        size = _checks.whole("size", size, 16, 4096)
        return Picture(self._now().picture(size, _checks.as_json("style", style)), "image/png")

    def animation(self, ticks: int = 180, size: int = 640, **style: object) -> Picture:
        """The next `ticks` of a copy, at the pace of a room. The world itself stays where it is."""
        ticks, size = _checks.whole("ticks", ticks, 1, 3600), _checks.whole("size", size, 16, 2048)
        return Picture(self._now().animation(ticks, size, _checks.as_json("style", style)), "image/gif")

    def _repr_png_(self) -> bytes:
        return self.picture().data

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes its run so far as a `.flock` recording, which `World`, `flockd serve` and `flockd render` open."""
        path = _checks.path("path", path)
        if not _engine.is_recording(path):
            raise _checks.refusal("path", path, "End it in .flock, by which flockd knows a recording.")
        _write_whole(path, self._recording())


def _write_whole(path: str, data: bytes) -> None:
    """Replaces a file only once the new one is whole."""
    target = Path(path).resolve()
    if not target.is_file():
        target.write_bytes(data)
        return
    draft = target.with_name(f"{target.name}.{os.getpid()}.part")
    try:
        draft.touch()
        shutil.copymode(target, draft)
        draft.write_bytes(data)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _named(world: _engine.World, species: object) -> str:
    if species is not None:
        return _checks.text("species", species)
    populations = dict(world.populations())
    names = [name for name, count in populations.items() if count] or list(populations)
    if len(names) != 1:
        raise Error(f"species: it is missing. Give one of: {', '.join(names)}.")
    return names[0]


def _boids(world: _engine.World, species: str) -> Table:
    table, rules = world.boids(species)
    if "rule" in table:
        # A boid that has followed no rule yet has -1, and so the last.
        table["rule"] = np.array([*rules, ""]).take(table["rule"])
    return table
