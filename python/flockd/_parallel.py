"""One game, as PettingZoo's parallel API has it."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import gymnasium
import numpy as np
import pettingzoo
from numpy.typing import ArrayLike, NDArray

from . import _checks
from ._batched import BatchedEnv, Step
from ._engine import Error
from ._playing import TICKS_PER_SECOND
from ._vector import box
from ._worlds import Source, World

Numbers: TypeAlias = NDArray[np.float32]
Infos: TypeAlias = dict[str, dict[str, Any]]

# Pixels on the longer side of a frame.
FRAME = 640


class ParallelEnv(pettingzoo.ParallelEnv[str, Numbers, ArrayLike], gymnasium.utils.EzPickle):
    """What `flockd.parallel_env` gives. Each slot is an agent for the whole episode, whether or not it holds a boid.

    An agent's info has its `player`, from 1, that player's `score`, whether it is `alive`, and the episode's `seed`.
    """

    metadata = {"name": "flockd_v1", "render_modes": ["rgb_array"]}  # noqa: RUF012 - PettingZoo declares it

    def __init__(self, scenario: Source, *, render_mode: str | None = None, **options: Any) -> None:
        gymnasium.utils.EzPickle.__init__(self, scenario, render_mode=render_mode, **options)
        if render_mode not in (None, "rgb_array"):
            raise _checks.refusal("render_mode", render_mode, 'Give "rgb_array", or leave it out.')
        self.render_mode = render_mode
        self._game = BatchedEnv(scenario, 1, **options)
        self.metadata = {**self.metadata, "render_fps": TICKS_PER_SECOND / self._game.every}
        self.features = self._game.features
        """The name of each number in an observation."""
        self.possible_agents = [f"agent_{slot}" for slot in range(self._game.action_shape[1])]
        self.agents = []
        self.observation_spaces = {agent: box(len(self.features), self._game.bound) for agent in self.possible_agents}
        self.action_spaces = {agent: box(2) for agent in self.possible_agents}
        self.state_space = box(len(self.possible_agents) * len(self.features), self._game.bound)
        self._slot_of = {agent: slot for slot, agent in enumerate(self.possible_agents)}
        self._last: Step | None = None

    def observation_space(self, agent: str) -> gymnasium.spaces.Space[Numbers]:
        """The numbers that `features` names."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.spaces.Space[ArrayLike]:
        """A direction: x and y, each from -1 to 1."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[dict[str, Numbers], Infos]:
        """Begins an episode. A `seed` is that episode's, and decides those of the later ones. With none it is drawn."""
        self._last = self._game.reset(None if seed is None else [_checks.whole("seed", seed)])
        self.agents = list(self.possible_agents)
        return self._by_agent(self._last.observations[0].copy()), self._infos(self._last)

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[dict[str, Numbers], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Takes each agent's direction. One that is left out stays where it is."""
        directions = self._directions(actions)
        if not self.agents:
            return {}, {}, {}, {}, {}
        step = self._last = self._game.step(directions)
        is_over = bool(step.over[0])
        is_lost = bool(self._game.lost(step)[0])
        self.agents = [] if is_over else self.agents
        return (
            self._by_agent(step.observations[0].copy()),
            self._by_agent(step.rewards[0].tolist()),
            dict.fromkeys(self.possible_agents, is_lost),
            dict.fromkeys(self.possible_agents, is_over and not is_lost),
            self._infos(step),
        )

    def state(self) -> Numbers:
        """The observations of all agents, one after another."""
        return self._begun().observations.flatten()

    def render(self) -> NDArray[np.uint8] | None:
        """The world as rows of red, green and blue pixels."""
        if self.render_mode is None:
            gymnasium.logger.warn('render() draws nothing unless parallel_env is given render_mode="rgb_array".')
            return None
        pixels, width = self.world()._now().pixels(FRAME)
        return np.ascontiguousarray(pixels.reshape(-1, width, 4)[..., :3])

    def world(self) -> World:
        """A copy of the world, to look at."""
        return self._game.world()

    def _begun(self) -> Step:
        if self._last is None:
            raise Error("No episode is under way. Call reset() first.")
        return self._last

    def _directions(self, actions: Mapping[str, ArrayLike]) -> Numbers:
        if not isinstance(actions, Mapping):
            raise _checks.refusal("actions", actions, "Give a dict from agents to directions.")
        self._begun()
        directions = np.zeros(self._game.action_shape, np.float32)
        for agent, action in actions.items():
            if agent not in self._slot_of:
                raise _checks.refusal("actions", agent, "Give directions to those in `agents`.")
            directions[0, self._slot_of[agent]] = _checks.directions(agent, action, (2,))
        return directions

    def _by_agent(self, values: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))

    def _infos(self, step: Step) -> Infos:
        (seed,), scores, alive = self._game.seeds, step.scores[0].tolist(), step.alive[0].tolist()
        each = len(alive) // len(scores)
        return self._by_agent(
            {"player": slot // each + 1, "score": scores[slot // each], "alive": is_alive, "seed": seed}
            for slot, is_alive in enumerate(alive)
        )
