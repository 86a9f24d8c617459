"""The GDAL datasets through which the threads read one file."""

from __future__ import annotations

from typing import Any


class OpenDatasets:
    """By thread: its dataset, and the tile in which its last window started.

    The bands of a stack share one, so that a tile which holds them all is decoded once. A pickled
    copy starts empty.
    """

    def __init__(self) -> None:
        self.datasets: dict[int, Any] = {}
        self.last_tiles: dict[int, tuple[int, int]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return OpenDatasets, ()
