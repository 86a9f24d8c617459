"""Polygons asked about places in their own CRS, where their edges are straight."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ..geometry.containment import containing
from ..geometry.ring_index import RingIndex
from ..geometry.ring_store import RingStore
from ..geometry.rings import Bounds
from ..io.crs import Projection
from .globe import period_at


class PolygonLookup:
    """Finds polygons by place. `project` leads from the places' CRS to that of the rings."""

    def __init__(self, rings: RingStore, project: Projection) -> None:
        self.rings, self.project = rings, project
        self.period = period_at(project.target, rings.bounds.centre[1]) if rings.ring_count else 0.0

    def near(self, box: Bounds) -> Iterator[tuple[RingIndex, float]]:
        """The chunks near a box in the rings' CRS, whichever way each counts longitude.

        With each comes the whole circles to add to the box's x to reach it.
        """
        for shift in shifts(box, self.rings.bounds, self.period) if self.rings.ring_count else ():
            yield from ((index, shift) for index in self.rings.near(box.shifted(shift)))

    def containing(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a point's index and a feature that holds it."""
        x, y = self.project(x, y)
        placed = np.flatnonzero(np.isfinite(x + y))
        x, y = x[placed], y[placed]
        pairs = [(np.zeros(0, np.int64),) * 2]
        for index, shift in self.near(Bounds.around(x, y)) if placed.size else ():
            some = np.flatnonzero(index.bounds.total().holds(x + shift, y))
            points, features = containing(index, x[some] + shift, y[some])
            pairs.append((placed[some[points]], features))
        points, features = map(np.concatenate, zip(*pairs))
        return points, features

    def features_at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The last feature that holds each point, or -1."""
        last = np.full(x.size, -1)
        np.maximum.at(last, *self.containing(x, y))
        return last


def shifts(box: Bounds, other: Bounds, turn: float) -> list[float]:
    """The multiples of `turn` that bring the box level with another. Just 0, if `turn` is 0."""
    if not turn:
        return [0.0]
    first, last = (other.x_min - box.x_max) / turn, (other.x_max - box.x_min) / turn
    return [turn * times for times in range(math.ceil(first), math.floor(last) + 1)]
