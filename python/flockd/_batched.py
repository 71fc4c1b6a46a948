"""Many games at once, for learning agents."""

import os
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _engine
from ._engine import MOST_PLAYERS, WHOLE
from ._worlds import Source, World, checked

MOST_WORLDS = 1_000_000
MOST_SLOTS = 1_000
# What the scenario's own features are cut to, either way.
LARGEST_FEATURE = 1e7

Vary: TypeAlias = Callable[[np.random.Generator], Mapping[str, Any]]


class Step(NamedTuple):
    """What has become of all worlds. A slot holds one agent at a time, and the slots go player by player."""

    observations: NDArray[np.float32]
    """For each world, slot and feature, a number. An empty slot has zeros."""
    rewards: NDArray[np.float64]
    """For each world and slot, the change in its player's score."""
    alive: NDArray[np.bool_]
    """For each world and slot, whether it holds an agent now."""
    died: NDArray[np.bool_]
    """For each world and slot, whether its agent has died in this step. The slot then stays empty for a step."""
    scores: NDArray[np.float64]
    """For each world and player, the score so far."""
    over: NDArray[np.bool_]
    """For each world, whether its episode has ended. Its next step begins another, and ignores the directions."""


class BatchedEnv:
    """`worlds` games of a scenario with a `play` table, which step across threads in one call.

    `players` is how many play in each, or a list with each one's `species` and `traits`. Every boid of theirs is an
    agent, up to `slots` of them for each player. It acts each `every` ticks, and notices the nearest `neighbors` of
    each species within `radius`, which is a quarter of the world by default, unless the scenario has `play.observe`. An
    episode lasts `ticks`, or one round. `opponents` play beside them by rules: each is a file of rules, or a dict.

    `vary` is called before each episode with a generator that follows from the episode's seed. It gives values by path,
    as `set` has them, for that episode alone.
    """

    def __init__(
        self,
        scenario: Source,
        worlds: int,
        *,
        players: int | Sequence[Mapping[str, Any]] = 2,
        opponents: Sequence[str | os.PathLike[str] | Mapping[str, Any]] = (),
        ticks: int | None = None,
        every: int = 6,
        neighbors: int = 4,
        radius: float | None = None,
        slots: int | None = None,
        set: Mapping[str, Any] | None = None,
        vary: Vary | None = None,
        threads: int | None = None,
    ) -> None:
        if vary is not None and not callable(vary):
            raise _checks.refusal(
                "vary", vary, 'Give a function, such as lambda rng: {"parameters.x": rng.uniform(0, 2)}.'
            )
        entries = _entries(players)
        self.worlds = _checks.whole("worlds", worlds, 1, MOST_WORLDS)
        """How many worlds there are."""
        self.players = len(entries)
        """How many players each has."""
        self.every = _checks.every(every)
        """The ticks in a step."""
        lengths = (
            None if ticks is None else _checks.whole("ticks", ticks, 1),
            self.every,
            None if slots is None else _checks.whole("slots", slots, 1, MOST_SLOTS),
        )
        self._arena = _engine.Arena(
            checked(scenario, set),
            self.worlds,
            (_checks.as_json("players", entries), _checks.as_json("opponents", _opponents(opponents))),
            lengths,
            _checks.senses(neighbors, radius),
            _checks.threads(threads),
        )
        self.ticks = self._arena.ticks
        """The ticks in an episode."""
        self.features = self._arena.features
        """The name of each number in an observation."""
        self.bound = LARGEST_FEATURE if self._arena.has_own_features else 1.0
        """No number in an observation is farther from 0."""
        self.values: list[dict[str, Any]] = [{} for _ in range(self.worlds)]
        """What `vary` gave for each world's present episode."""
        self.action_shape = (self.worlds, self._arena.slots, 2)
        """The shape of what `step` takes: for each world and slot, an x and a y."""
        self._draws = random.Random()
        self._vary = vary
        self._ended: list[int] = []

    def reset(self, seed: int | Sequence[int] | None = None) -> Step:
        """Starts every world afresh, each with a seed of its own, which `seeds` then tells.

        A `seed` decides those, and all that follow. With none they go on being drawn, at first by chance. A list gives
        each world its very seed, to play an episode again.
        """
        if isinstance(seed, list | tuple) or getattr(seed, "ndim", 0) > 0:
            seeds = [_checks.whole("seed", each) for each in np.ravel(np.array(seed, object))]
            if len(seeds) != self.worlds:
                raise _checks.refusal("seed", seed, f"Give one number, or a list of {self.worlds}: one for each world.")
            self._draws.seed(str(seeds))
        else:
            if seed is not None:
                self._draws.seed(_checks.whole("seed", seed))
            seeds = [self._draws.getrandbits(WHOLE.bit_length()) for _ in range(self.worlds)]
        self._draw_values(dict(enumerate(seeds)))
        return self._shaped(self._arena.reset(seeds))

    @property
    def seeds(self) -> list[int]:
        """The seed of each world's present episode."""
        return self._arena.seeds()

    def step(self, directions: ArrayLike) -> Step:
        """Sends each agent in its direction for `every` ticks. A length of 1 or more is full speed, and 0 is "stay"."""
        checked_directions = _checks.directions("directions", directions, self.action_shape)
        if self._ended and (seeds := self._arena.next_seeds()):
            self._draw_values({nth: seeds[nth] for nth in self._ended})
        return self._shaped(self._arena.step(checked_directions))

    def lost(self, step: Step) -> NDArray[np.bool_]:
        """For each world, whether the latest `step` has ended its episode early, since the agents have died out."""
        return step.over & (np.array(self._arena.ticks_run()) < self.ticks) if step.over.any() else step.over.copy()

    def world(self, nth: int = 0) -> World:
        """A copy of one of the worlds, to look at."""
        return World._around(self._arena.world(_checks.whole("nth", nth, 0, self.worlds - 1)))

    def _draw_values(self, seeds: Mapping[int, int]) -> None:
        if self._vary is None:
            return
        drawn = {nth: _checks.table("vary", self._vary(np.random.default_rng(seed))) for nth, seed in seeds.items()}
        self._arena.prepare([(nth, seeds[nth], _checks.as_json("vary", values)) for nth, values in drawn.items()])
        self.values = [drawn.get(nth, values) for nth, values in enumerate(self.values)]

    def _shaped(self, arrays: Sequence[NDArray[Any]]) -> Step:
        observations, rewards, alive, died, scores, over = arrays
        if self._vary is not None:
            self._ended = np.flatnonzero(over).tolist()
        slots = self.action_shape[:2]
        return Step(
            observations.reshape(*slots, -1),
            rewards.reshape(slots),
            alive.reshape(slots),
            died.reshape(slots),
            scores.reshape(self.worlds, -1),
            over,
        )


def _entries(players: object) -> list[dict[str, Any]]:
    if not isinstance(players, list | tuple):
        return [{"type": "play"}] * _checks.whole("players", players, 1, MOST_PLAYERS)
    is_entry = [isinstance(entry, Mapping) and set(entry) <= {"species", "traits"} for entry in players]
    if not (0 < len(players) <= MOST_PLAYERS and all(is_entry)):
        raise _checks.refusal("players", players, f"Give up to {MOST_PLAYERS} dicts of a `species` and `traits`.")
    return [{**entry, "type": "play"} for entry in players]


def _opponents(opponents: object) -> list[object]:
    if not isinstance(opponents, list | tuple) or len(opponents) > MOST_PLAYERS:
        raise _checks.refusal("opponents", opponents, f"Give a list of up to {MOST_PLAYERS} files of rules, or dicts.")
    return [entry if isinstance(entry, Mapping) else _checks.path("opponents", entry) for entry in opponents]
