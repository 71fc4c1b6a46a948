"""What the engine is handed to read a table of positions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """The name and the bytes of each file, and the options of `flockd measure`."""

    files: list[tuple[str, bytes]]
    column: list[str]
    decimal: str | None
    times: str | None
    part: str | None
    frame_rate: float | None
    smooth: int | None
    step: float | None
    wrap: str | None
