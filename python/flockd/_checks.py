"""Arguments, checked before the engine sees them. Each refusal names the argument, its value and the fix."""

import json
import math
import numbers
import os
import reprlib
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._engine import DEEPEST, MOST_BOIDS, MOST_NEAREST, WHOLE, Error, first_unfit

LAST_ID = 2**32 - 1
MOST_THREADS = 256
LONGEST_ACTION = 3600
# The values in one scenario or command. The largest scenario file holds half as many.
MOST_VALUES = 4_000_000
# The numbers in lists that stand for one array: a direction for each agent of the largest batch.
MOST_NUMBERS = 40_000_000
LARGEST = 1e300
FINITE = "Give finite numbers, below 1e30."


def refusal(name: str, value: object, fix: str) -> Error:
    """The error for a value that an argument cannot take."""
    is_huge = isinstance(value, int) and abs(value) > LARGEST
    return Error(f"{name}: {'so large a number' if is_huge else reprlib.repr(value)} is not allowed. {fix}")


def warn(notes: Iterable[str]) -> None:
    """Passes on the engine's notes, as warnings about the caller's line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for note in notes:
        warnings.warn(note, stacklevel=level)


def _number(value: Any) -> Any:
    """A number as Python's own. Anything else is NaN, which passes no comparison."""
    if type(value) in (int, float):
        return value
    if not isinstance(value, numbers.Real) or isinstance(value, bool | np.timedelta64):
        return math.nan
    return value.item() if isinstance(value, np.generic) else value


def whole(name: str, value: object, least: int = 0, most: int = WHOLE) -> int:
    """An int. A float such as 1e4 counts, if it is whole."""
    if least <= (number := _number(value)) <= most and number == int(number):
        return int(number)
    raise refusal(name, value, f"Give a whole number from {least} to {most}.")


def length(name: str, value: object) -> float:
    """A distance in the world."""
    if 0.001 <= (number := _number(value)) <= 1e7:
        return float(number)
    raise refusal(name, value, "Give a number from 0.001 to 10000000.")


def positive(name: str, value: object) -> float:
    """A factor, or a length in any unit."""
    if 0 < (number := _number(value)) < LARGEST:
        return float(number)
    raise refusal(name, value, "Give a number above 0.")


def text(name: str, value: object) -> str:
    """A string that can be written as UTF-8."""
    if isinstance(value, str) and (value.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in value)):
        return str(value)
    raise refusal(name, value, "Give text.")


def path(name: str, value: object) -> str:
    """A file's path, as text."""
    return text(name, os.fspath(value) if isinstance(value, os.PathLike) else value)


def threads(value: object) -> int:
    """How many threads to use, where 0 stands for all cores."""
    return 0 if value is None else whole("threads", value, 1, MOST_THREADS)


def every(value: object) -> int:
    """The ticks between an agent's actions."""
    return whole("every", value, 1, LONGEST_ACTION)


def senses(neighbors: object, radius: object) -> tuple[int, float | None]:
    """How much an agent notices."""
    return whole("neighbors", neighbors, 0, MOST_NEAREST), None if radius is None else length("radius", radius)


def table(name: str, value: object) -> dict[str, Any]:
    """A dict whose keys are paths in a scenario. None is an empty one."""
    if value is None or isinstance(value, Mapping):
        return {text(name, key): entry for key, entry in (value or {}).items()}
    raise refusal(name, value, 'Give a dict whose keys are paths, such as "species.prey.max_speed".')


def _count(value: Any) -> float:
    """How many numbers nested lists would make. Lists that share their parts can stand for more than memory holds."""
    count = 1
    for _ in range(DEEPEST):
        if not isinstance(value, Sequence) or isinstance(value, str) or not value:
            return count * (value.size if isinstance(value, np.ndarray) else 1)
        count, value = count * len(value), value[0]
    return math.inf


def array(name: str, value: ArrayLike, fix: str = "Give a number, or a list or an array of numbers.") -> NDArray[Any]:
    """Numbers in any shape."""
    try:
        is_plain = isinstance(value, (np.ndarray, np.generic, float, int))
        made = np.asarray(value) if is_plain or _count(value) <= MOST_NUMBERS else None
    except (ValueError, TypeError, OverflowError):
        made = None
    if made is None or made.dtype.kind not in "iuf":
        raise refusal(name, value, fix)
    return made


def rows(ids: ArrayLike, **parts: ArrayLike) -> NDArray[np.float64]:
    """A row for each boid: its id, and then its value of each part. One number stands for all the boids."""
    listed = array("ids", ids)
    if listed.ndim > 1 or listed.size > MOST_BOIDS:
        raise Error(f"ids: the shape {listed.shape} is not allowed. Give one list of up to {MOST_BOIDS}.")
    result = np.empty((listed.size, 1 + len(parts)))
    result[:, 0] = listed
    for column, (name, value) in enumerate(parts.items(), 1):
        given = array(name, value)
        if given.shape not in ((), (listed.size,)):
            raise Error(f"{name}: the shape {given.shape} does not fit {listed.size} ids. Give one number for each.")
        result[:, column] = given
    if unfit := first_unfit(result):
        raise refusal(["ids", *parts][unfit[1]], result[unfit].item(), FINITE if unfit[1] else "Give each boid's `id`.")
    return result


def values(name: str, value: ArrayLike, count: int) -> list[float] | list[str]:
    """A number or a state's name for each of `count` boids, or a list of one for them all."""
    names = value.tolist() if isinstance(value, np.ndarray) and value.dtype.kind in "UO" else value
    if isinstance(names, str):
        return [names]
    if isinstance(names, list | tuple) and len(names) == count and all(isinstance(each, str) for each in names):
        return [str(each) for each in names]
    given = array(name, value, "Give a number or a state's name, or a list or an array of either.").astype(float)
    if given.shape not in ((), (count,)):
        raise Error(f"{name}: the shape {given.shape} does not fit {count} ids. Give one for each, or one for all.")
    if not np.isfinite(given).all():
        raise refusal(name, given.flat[np.isfinite(given).argmin()].item(), FINITE)
    return [float(number) for number in given.flat]


def cells(value: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """A number for each cell of a field, row by row. One number stands for all, and a mask gives 1 and 0."""
    is_mask = isinstance(value, np.ndarray) and value.dtype.kind == "b"
    given = np.asarray(value, np.float32) if is_mask else array("values", value)
    if given.shape not in ((), shape):
        raise Error(f"values: the shape {given.shape} is not the field's. Give {shape}, which is rows and columns.")
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(np.broadcast_to(given, shape), np.float32).ravel()


def directions(name: str, value: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """An x and a y for each agent."""
    given = array(name, value)
    if given.shape != shape:
        raise Error(f"{name}: the shape {given.shape} is not allowed. Give {shape}, for an x and a y of each agent.")
    # What passes still fits into 32 bits. NaN passes no comparison.
    fits = np.abs(given) < np.float64(1e30)
    if not fits.all():
        raise refusal(name, given.flat[fits.argmin()].item(), FINITE)
    return np.ascontiguousarray(given, np.float32)


def as_json(name: str, value: object) -> str:
    """A scenario, a command or any part of one. NumPy's numbers and arrays count as plain ones."""
    # A part that stands in many places is gone through once. It is kept, so that no other gets its id.
    known: dict[tuple[int, int], tuple[object, object, int]] = {}
    count = 0

    def add(values: int) -> None:
        nonlocal count
        count += values
        if count > MOST_VALUES:
            raise Error(f"{name}: it holds over {MOST_VALUES} values. Give fewer.")

    def plain(value: Any, place: tuple[object, ...]) -> object:
        add(1)
        if isinstance(value, np.ndarray | np.generic):
            add(value.size)
            # By way of its digits, a float32 of 0.1 stays 0.1.
            value = (value.astype(str).astype(float) if value.dtype.kind == "f" else value).tolist()
        if value is None or isinstance(value, bool | str):
            return value
        if abs(number := _number(value)) < LARGEST:
            return int(number) if isinstance(number, numbers.Integral) else float(number)
        key, before = (id(value), len(place)), count
        if key in known:
            add(known[key][2])
        else:
            known[key] = value, nested(value, place), count - before
        return known[key][1]

    def nested(value: object, place: tuple[object, ...]) -> object:
        where = ".".join(map(str, place)) or name
        if len(place) > DEEPEST:
            raise Error(f"{where}: it is nested over {DEEPEST} deep. Give it fewer levels.")
        if isinstance(value, Mapping):
            return {text(where, key): plain(entry, (*place, key)) for key, entry in value.items()}
        if isinstance(value, list | tuple):
            return [plain(entry, (*place, nth)) for nth, entry in enumerate(value)]
        raise refusal(where, value, "Give text, a finite number, a list or a dict.")

    return json.dumps(plain(value, ()))
