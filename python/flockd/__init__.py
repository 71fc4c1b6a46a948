"""flockd's engine, for scripts and notebooks. The manual is docs/python.md.

>>> world = flockd.World("meadow", seed=7)
>>> world.step(600)
>>> world.boids("prey")["x"]
"""

from typing import TYPE_CHECKING, Any

from ._batched import BatchedEnv, Step
from ._calls import Picture
from ._engine import VERSION as __version__
from ._engine import Error
from ._sweep import sweep
from ._tables import Table
from ._tracks import measure
from ._worlds import Room, Source, World, connect, scenarios

if TYPE_CHECKING:
    from ._parallel import ParallelEnv
    from ._vector import VectorEnv

__all__ = [
    "BatchedEnv",
    "Error",
    "Picture",
    "Room",
    "Step",
    "Table",
    "World",
    "__version__",
    "connect",
    "measure",
    "parallel_env",
    "scenarios",
    "sweep",
    "vector_env",
]


def parallel_env(scenario: Source, **options: Any) -> "ParallelEnv":
    """A scenario with a `play` table, as a PettingZoo parallel environment. It takes the options of `BatchedEnv`.

    Each slot for a player's boid is an agent. Its action is a direction, and its reward the change in its player's
    score. With `render_mode="rgb_array"`, `render()` gives a picture.
    """
    try:
        from ._parallel import ParallelEnv
    except ModuleNotFoundError as missing:
        raise ModuleNotFoundError("parallel_env needs PettingZoo. Run: pip install pettingzoo") from missing
    return ParallelEnv(scenario, **options)


def vector_env(scenario: Source, worlds: int, **options: Any) -> "VectorEnv":
    """`worlds` games of a scenario with a `play` table, as a Gymnasium vector environment.

    It takes the options of `BatchedEnv`, with one player unless they say more. Each slot for a player's boid is one
    environment, so one policy learns from all of them.
    """
    try:
        from ._vector import VectorEnv
    except ModuleNotFoundError as missing:
        raise ModuleNotFoundError("vector_env needs Gymnasium. Run: pip install gymnasium") from missing
    return VectorEnv(scenario, worlds, **options)
