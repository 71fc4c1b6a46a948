"""One game, as PettingZoo's parallel API has it."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import gymnasium
import numpy as np
import pettingzoo
from numpy.typing import ArrayLike, NDArray

from . import _checks
from ._batched import BatchedEnv, Step
from ._engine import WHOLE, Error
from ._worlds import Source, World

Numbers: TypeAlias = NDArray[np.float32]
Infos: TypeAlias = dict[str, dict[str, Any]]

# PettingZoo lists every agent beforehand. An episode that has used up so many more than it began with is truncated.
MOST_BIRTHS = 10_000


class ParallelEnv(pettingzoo.ParallelEnv[str, Numbers, ArrayLike], gymnasium.utils.EzPickle):
    """What `flockd.parallel_env` gives. An agent's info has its `player`, from 1, and that player's `score`."""

    metadata = {"name": "flockd_v0", "render_modes": []}  # noqa: RUF012 - PettingZoo declares it
    render_mode = None

    def __init__(self, scenario: Source, **options: Any) -> None:
        gymnasium.utils.EzPickle.__init__(self, scenario, **options)
        self._game = BatchedEnv(scenario, 1, **options)
        self.features = self._game.features
        """The name of each number in an observation."""
        slots = self._game.action_shape[1]
        # A slot can take a new agent in every second step.
        births = slots * (self._game.ticks // self._game.every // 2 + 1) if self._game._arena.agents_change else 0
        self.possible_agents = [f"agent_{nth}" for nth in range(slots + min(births, MOST_BIRTHS))]
        self.agents = []
        # All share one space, so that seeding it also seeds those who are yet to be born.
        observations = gymnasium.spaces.Box(-1.0, 1.0, (len(self.features),), np.float32)
        self.observation_spaces = dict.fromkeys(self.possible_agents, observations)
        self.action_spaces = dict.fromkeys(self.possible_agents, gymnasium.spaces.Box(-1.0, 1.0, (2,), np.float32))
        self._slots_each = slots // self._game.players
        self._slot_of: dict[str, int] = {}
        self._named = 0
        self._seed = 0

    def observation_space(self, agent: str) -> gymnasium.spaces.Space[Numbers]:
        """Numbers from -1 to 1, which `features` names."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.spaces.Space[ArrayLike]:
        """A direction: x and y, each from -1 to 1."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[dict[str, Numbers], Infos]:
        """Begins an episode. With no seed it takes the one after the last, and at first 1."""
        self._seed = (self._seed + 1) % (WHOLE + 1) if seed is None else _checks.whole("seed", seed)
        step = self._game.reset(self._seed)
        self._slot_of, self._named = {}, 0
        self._name_the_born(step)
        self.agents = list(self._slot_of)
        return self._observations(step), self._infos(step)

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[dict[str, Numbers], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Takes each agent's direction. One that is left out stays where it is."""
        directions = self._directions(actions)
        if not self.agents:
            return {}, {}, {}, {}, {}
        step = self._game.step(directions)
        rewards = {agent: step.rewards.item(0, slot) for agent, slot in self._slot_of.items()}
        terminations = {agent: step.died.item(0, slot) for agent, slot in self._slot_of.items()}
        # With no agent, an episode would count as ended. So the wait for one to come back is skipped.
        while not (step.over[0] or step.alive.any()):
            step = self._game.step(directions)
        living = {agent: slot for agent, slot in self._slot_of.items() if not terminations[agent]}
        dead = {agent: slot for agent, slot in self._slot_of.items() if terminations[agent]}
        self._slot_of = living
        is_over = bool(step.over[0]) or not self._name_the_born(step)
        observations = self._observations(step) | {agent: np.zeros(len(self.features), np.float32) for agent in dead}
        infos = self._infos(step, dead)
        self.agents = [] if is_over else list(self._slot_of)
        return (
            observations,
            {agent: rewards.get(agent, 0.0) for agent in observations},
            {agent: agent in dead for agent in observations},
            {agent: is_over and agent not in dead for agent in observations},
            infos,
        )

    def world(self) -> World:
        """A copy of the world, to look at."""
        return self._game.world()

    def _directions(self, actions: Mapping[str, ArrayLike]) -> Numbers:
        if not isinstance(actions, Mapping):
            raise _checks.refusal("actions", actions, "Give a dict from agents to directions.")
        if not self._named:
            raise Error("No episode is under way. Call reset() first.")
        directions = np.zeros(self._game.action_shape, np.float32)
        for agent, action in actions.items():
            if agent not in self.action_spaces:
                raise _checks.refusal("actions", agent, "Give directions to those in `agents`.")
            direction = _checks.directions(agent, action, (2,))
            if agent in self._slot_of:
                directions[0, self._slot_of[agent]] = direction
        return directions

    def _name_the_born(self, step: Step) -> bool:
        """Says whether there were names enough."""
        taken = set(self._slot_of.values())
        born = [slot for slot in np.flatnonzero(step.alive).tolist() if slot not in taken]
        names = self.possible_agents[self._named : self._named + len(born)]
        if len(names) < len(born):
            return False
        self._slot_of |= zip(names, born, strict=True)
        self._named += len(born)
        return True

    def _observations(self, step: Step) -> dict[str, Numbers]:
        return {agent: step.observations[0, slot] for agent, slot in self._slot_of.items()}

    def _infos(self, step: Step, dead: Mapping[str, int] = {}) -> Infos:
        players = {agent: slot // self._slots_each for agent, slot in {**self._slot_of, **dead}.items()}
        return {agent: {"player": nth + 1, "score": step.scores.item(0, nth)} for agent, nth in players.items()}
