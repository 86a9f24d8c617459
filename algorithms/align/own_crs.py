"""Polygons asked about places in their own CRS, where their edges are straight."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..geometry.containment import containing
from ..geometry.ring_index import RingIndex
from ..geometry.rings import Rings
from ..io.crs import Projection, near_longitude, period


class PolygonLookup:
    """Finds the polygons at points. `project` leads from the points' CRS to that of the rings."""

    def __init__(self, rings: Rings, project: Projection) -> None:
        self._project, self._period = project, period(project.target)
        self._middle = 0.0
        if self._period and rings.x.size:
            box, half = rings.bounds.total(), self._period / 2
            self._middle = (box.x_min + box.x_max) / 2
            rings = at_every_turn(rings, self._middle - half, self._middle + half, self._period)
        self.index = RingIndex(rings)

    def projected(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points in the coordinates of `index`."""
        x, y = self._project(x, y)
        return near_longitude(x, self._middle, self._period), y

    def containing(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a point's index and a feature that holds it."""
        return containing(self.index, *self.projected(x, y))

    def features_at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The last feature that holds each point, or -1."""
        last = np.full(x.size, -1)
        np.maximum.at(last, *self.containing(x, y))
        return last


def at_every_turn(rings: Rings, west: float, east: float, turn: float) -> Rings:
    """The rings, and their copies a full circle of longitude away, as far as they reach a range."""
    if not turn or not rings.x.size:
        return rings
    box, whole = rings.bounds, rings.bounds.total()
    if whole.x_max - turn <= west and whole.x_min + turn >= east:
        return rings
    nearest = math.floor((west + east - whole.x_min - whole.x_max) / 2 / turn + 0.5)
    copies = []
    for shift in turn * np.arange(nearest - 1, nearest + 2):
        copy = rings.where((box.x_max + shift > west) & (box.x_min + shift < east))
        copies.append(replace(copy, x=copy.x + shift))
    return Rings.joined(copies)
