"""Tracks of animals, from files, tables and arrays. Each goes to the engine as the file that it would be saved as."""

import csv
import io
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _checks, _engine
from ._engine import TRACKS_BYTES, Error
from ._reading import Reading
from ._tables import Table

KINDS = "Give a file's path, a table of columns, or an array by time, animal and axis."


def measure(
    tracks: Any,
    *,
    sight: float | None = None,
    column: Mapping[str, str | int | None] | None = None,
    part: str | None = None,
    smooth: int | None = None,
    step: float | None = None,
    wrap: tuple[float, float] | str | None = None,
    decimal: str | None = None,
    times: str | None = None,
) -> Table:
    """The metrics of tracked animals, with a row for each time and species, as `flockd measure` gives them.

    `tracks` is a file's path or a list of them, a dict of columns or a DataFrame, or an array by time, animal and axis.
    The options are that command's, and `column` is a dict such as `{"id": "track"}`. What it notes becomes a warning.
    """
    if not (wrap is None or isinstance(wrap, str)):
        sides = _checks.array("wrap", wrap)
        if sides.shape != (2,):
            raise _checks.refusal("wrap", wrap, 'Give a width and a height, or "none".')
        wrap = "x".join(map(str, sides.tolist()))
    sight = None if sight is None else _checks.positive("sight", sight)
    is_list = isinstance(tracks, list | tuple) and len(tracks) > 0 and all(map(_is_path, tracks))
    files = _read("tracks", tracks) if is_list else [_file("tracks", tracks)]
    source = reading(files, column=column, part=part, smooth=smooth, step=step, wrap=wrap, decimal=decimal, times=times)
    names, species, values, notes = _engine.measure(source, sight)
    _checks.warn(notes)
    tick, *metrics = values.reshape(len(species), -1).T
    return {"tick": tick, "species": np.array(species, str), **dict(zip(names, metrics, strict=True))}


def start(animals: Any, scale: float | None, options: Mapping[str, Any]) -> tuple[Reading, float | None]:
    """What a world starts from. That may also be a state, or an array by animal and axis."""
    if isinstance(animals, Mapping) and "boids" in animals:
        file = "start", _checks.as_json("start", animals).encode()
    else:
        file = _file("start", animals, is_one_time=True)
    return reading([file], **options), None if scale is None else _checks.positive("start_scale", scale)


def reading(
    files: list[tuple[str, bytes]],
    *,
    column: Mapping[str, str | int | None] | None = None,
    part: str | None = None,
    smooth: int | None = None,
    step: float | None = None,
    wrap: str | None = None,
    decimal: str | None = None,
    times: str | None = None,
    frame_rate: float | None = None,
) -> Reading:
    """Some files with checked options."""
    if not (column is None or isinstance(column, Mapping)):
        raise _checks.refusal("column", column, 'Give a dict from roles to names or numbers, such as {"id": "track"}.')

    def text(name: str, value: str | None) -> str | None:
        return None if value is None else _checks.text(name, value)

    return Reading(
        files,
        [_checks.text("column", f"{role}={'' if name is None else name}") for role, name in (column or {}).items()],
        text("decimal", decimal),
        text("times", times),
        text("part", part),
        None if frame_rate is None else _checks.positive("frame_rate", frame_rate),
        None if smooth is None else _checks.whole("smooth", smooth, 1),
        None if step is None else _checks.positive("step", step),
        text("wrap", wrap),
    )


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _read(name: str, paths: Sequence[object]) -> list[tuple[str, bytes]]:
    """The bytes of files. One byte over the limit is enough for the engine to refuse them."""
    files, room = [], TRACKS_BYTES + 1
    for path in (_checks.path(name, path) for path in paths):
        try:
            with open(path, "rb") as file:
                files.append((path, file.read(room)))
        except (OSError, ValueError) as error:
            raise Error(f"{name}: cannot read {path}: {error}. Check the path.") from None
        room -= len(files[-1][1])
    return files


def _file(name: str, value: Any, *, is_one_time: bool = False) -> tuple[str, bytes]:
    if _is_path(value):
        return _read(name, [value])[0]
    if hasattr(value, "to_csv"):
        return name, value.to_csv().encode(errors="replace")
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {column: value[column] for column in value.dtype.names}
    if isinstance(value, Mapping):
        return name, _as_csv(name, value)
    array = _checks.array(name, value, KINDS).astype(float)
    if isinstance(value, np.ma.MaskedArray):
        array[np.ma.getmaskarray(value)] = np.nan
    saved = io.BytesIO()
    np.save(saved, array[np.newaxis] if is_one_time and array.shape[1:] in ((2,), (3,)) else array)
    return name, saved.getvalue()


def _as_csv(name: str, table: Mapping[Any, Any]) -> bytes:
    columns: list[list[Any]] = []
    for key, values in table.items():
        is_flat = isinstance(values, Sequence) and not any(isinstance(cell, list | tuple) for cell in values)
        column = np.asarray(values) if is_flat or hasattr(values, "__array__") else None
        if column is None or column.ndim != 1 or (columns and 1 + len(column) != len(columns[0])):
            raise _checks.refusal(f"{name}[{key!r}]", values, "Give each column one value for each row.")
        if column.dtype.kind == "m":
            key, column = f"{key} (s)", column / np.timedelta64(1, "s")
        columns.append([key, *(column.astype(str) if column.dtype.kind == "M" else column).tolist()])
    text = io.StringIO()
    csv.writer(text).writerows(zip(*columns, strict=True))
    return text.getvalue().encode(errors="replace")
