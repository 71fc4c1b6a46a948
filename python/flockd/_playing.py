"""A policy as a player in a live room, by the routes that a phone takes."""

import contextlib
import time
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _engine
from ._engine import Error
from ._http import Connection, Refusal

Policy: TypeAlias = Callable[[NDArray[np.float32]], ArrayLike]

TICKS_PER_SECOND = 60
# The host has frozen the controls or does not let boids be steered, or a boid has died since it was observed.
PASSING = {"frozen", "not_allowed", "not_yours", "not_found"}


def play(
    room: Connection,
    policy: Policy,
    *,
    entry: dict[str, object],
    ticks: int,
    every: int,
    senses: tuple[int, float | None],
) -> float:
    """Plays until so many ticks have passed or until Ctrl-C, and gives the score."""
    with contextlib.closing(room.as_holder_of(None)) as guest:
        game = guest.ask("GET", "scenario").get("play")
        if game is not None and not game.get("steer", True):
            raise Error("play: in this game boids follow their own rules, so a policy's actions would do nothing.")
        joined = guest.ask("POST", "join")
    with contextlib.closing(room.as_holder_of(joined["token"])) as player:
        # In a game of rules, the host admits an entry that is steered.
        admits = game is not None and game.get("rules", False) and room.has_key
        (room if admits else player).ask("POST", "play", _checks.as_json("play", {**entry, "player": joined["id"]}))
        try:
            with contextlib.suppress(KeyboardInterrupt):
                _follow(player, ticks, every, lambda world: _act(player, world, joined["id"], policy, every, senses))
            # The top 0, and one's own entry.
            return float(sum(score["score"] for score in player.ask("GET", "scores?top=0")["scores"]))
        finally:
            with contextlib.suppress(Refusal):
                player.ask("DELETE", "play")


def _follow(room: Connection, ticks: int, every: int, act: Callable[[_engine.World], None]) -> None:
    before = None
    while True:
        began = time.monotonic()
        world = room.world()
        # A new run may start from an earlier tick.
        ticks -= 0 if before is None else max(world.tick - before, 0)
        if ticks <= 0:
            return
        before = world.tick
        act(world)
        time.sleep(max(began + every / TICKS_PER_SECOND - time.monotonic(), 0))


def _act(
    room: Connection, world: _engine.World, player: int, policy: Policy, every: int, senses: tuple[int, float | None]
) -> None:
    ids, observations = world.observe(player, senses)
    if not ids:
        return
    directions = _checks.directions("policy", policy(observations.reshape(len(ids), -1)), (len(ids), 2))
    try:
        room.send(world.heading(ids, directions, every))
    except Refusal as refusal:
        if refusal.code not in PASSING:
            raise
