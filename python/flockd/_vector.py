"""Many games, as Gymnasium's vector API has them."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks
from ._batched import BatchedEnv, Step
from ._worlds import Source, World

Numbers: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]


class VectorEnv(gymnasium.vector.VectorEnv[Numbers, ArrayLike, NDArray[Any]]):
    """What `flockd.vector_env` gives. Each slot of each world is one environment, and they go world by world.

    The infos have each one's `score`, whether it is `alive`, and its episode's `seed`.
    """

    metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}  # noqa: RUF012 - Gymnasium declares it

    def __init__(self, scenario: Source, worlds: int, **options: Any) -> None:
        self.batch = BatchedEnv(scenario, worlds, **{"players": 1, **options})
        """The games themselves, with their `features`, `seeds` and `values`."""
        self._slots = self.batch.action_shape[1]
        self.num_envs = self.batch.worlds * self._slots
        self.single_observation_space = box(len(self.batch.features), self.batch.bound)
        self.single_action_space = box(2)
        self.observation_space = gymnasium.vector.utils.batch_space(self.single_observation_space, self.num_envs)
        self.action_space = gymnasium.vector.utils.batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        """Starts every world afresh. A `seed` decides all episodes, and a list gives each world its very seed."""
        if options:
            raise _checks.refusal("options", options, "Leave them out. Values for each episode come from `vary`.")
        step = self.batch.reset(seed)
        return step.observations.reshape(self.num_envs, -1), self._infos(step)

    def step(self, actions: ArrayLike) -> tuple[Numbers, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        """Takes a direction for each environment. One whose episode has ended starts its next one instead."""
        directions = _checks.directions("actions", actions, (self.num_envs, 2))
        step = self.batch.step(directions.reshape(self.batch.action_shape))
        is_lost = self.batch.lost(step)
        return (
            step.observations.reshape(self.num_envs, -1),
            step.rewards.ravel(),
            is_lost.repeat(self._slots),
            (step.over & ~is_lost).repeat(self._slots),
            self._infos(step),
        )

    def world(self, nth: int = 0) -> World:
        """A copy of one of the worlds, to look at."""
        return self.batch.world(nth)

    def _infos(self, step: Step) -> dict[str, Any]:
        infos = {
            "score": step.scores.repeat(self._slots // self.batch.players),
            "alive": step.alive.ravel(),
            "seed": np.repeat(self.batch.seeds, self._slots),
        }
        # Gymnasium pairs each key with a mask of the environments that have it.
        return infos | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in infos}


def box(size: int, bound: float = 1.0) -> gymnasium.spaces.Space[Any]:
    """So many numbers, each within `bound` of 0."""
    return gymnasium.spaces.Box(-bound, bound, (size,), np.float32)
