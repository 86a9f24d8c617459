"""Polygons as flat arrays of vertices."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.counting import unroll

_OUTWARD = (np.minimum, np.minimum, np.maximum, np.maximum)


class Bounds(NamedTuple):
    """One bounding box as numbers, or many as arrays. Edges belong to the box."""

    x_min: Any
    y_min: Any
    x_max: Any
    y_max: Any

    @classmethod
    def around(cls, x: np.ndarray, y: np.ndarray) -> Bounds:
        """The one box around some points."""
        return cls(x.min(), y.min(), x.max(), y.max())

    @property
    def width(self) -> Any:
        return self.x_max - self.x_min

    @property
    def height(self) -> Any:
        return self.y_max - self.y_min

    @property
    def centre(self) -> tuple[Any, Any]:
        return (self.x_min + self.x_max) / 2, (self.y_min + self.y_max) / 2

    def mesh(self, points: int) -> np.ndarray:
        """Places spread over one box, edges included, in the shape (2, points, points)."""
        x, y = np.linspace(self[:2], self[2:], points).T
        return np.array(np.meshgrid(x, y))

    def grown(self, across: Any, down: Any) -> Bounds:
        return Bounds(
            self.x_min - across, self.y_min - down, self.x_max + across, self.y_max + down
        )

    def shifted(self, across: Any) -> Bounds:
        return self._replace(x_min=self.x_min + across, x_max=self.x_max + across)

    def intersection(self, other: Bounds) -> Bounds:
        """Its width or height is negative if the boxes are apart."""
        return Bounds(*(inner(a, b) for inner, a, b in zip(_OUTWARD[::-1], self, other)))

    def holds(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.meets(Bounds(x, y, x, y))

    def chosen(self, index: Any) -> Bounds:
        return Bounds(*(side[index] for side in self))

    def union(self, other: Bounds) -> Bounds:
        return Bounds(*(outer(a, b) for outer, a, b in zip(_OUTWARD, self, other)))

    def total(self) -> Bounds:
        """The one box around all."""
        return Bounds(*(outer.reduce(side) for outer, side in zip(_OUTWARD, self)))

    def grouped(self, starts: np.ndarray) -> Bounds:
        """A box around each group, which runs from its start up to the next."""
        return Bounds(*(outer.reduceat(side, starts) for outer, side in zip(_OUTWARD, self)))

    def meets(self, other: Bounds) -> np.ndarray:
        across = (self.x_min <= other.x_max) & (self.x_max >= other.x_min)
        return across & (self.y_min <= other.y_max) & (self.y_max >= other.y_min)


@dataclass(frozen=True)
class Rings:
    """Ring `i` has the vertices from `offsets[i]` up to `offsets[i + 1]`, at least one.

    `parts` gives each ring's polygon, ascending, in which holes alternate with land, and
    `features` each ring's feature, which is the union of its polygons.
    """

    x: np.ndarray
    y: np.ndarray
    offsets: np.ndarray
    parts: np.ndarray
    features: np.ndarray

    @cached_property
    def bounds(self) -> Bounds:
        """Each ring's bounding box."""
        return Bounds(self.x, self.y, self.x, self.y).grouped(self.offsets[:-1])

    @cached_property
    def clockwise(self) -> np.ndarray:
        """Each ring's direction, where y points up."""
        doubled = (self.following(self.x) - self.x) * (self.y + self.following(self.y))
        return np.add.reduceat(doubled, self.offsets[:-1]) > 0

    def following(self, values: np.ndarray) -> np.ndarray:
        """For each vertex, the value of the next in its ring."""
        shifted = np.concatenate([values[1:], values[:1]])
        shifted[self.offsets[1:] - 1] = values[self.offsets[:-1]]
        return shifted

    def where(self, wanted: np.ndarray) -> Rings:
        """The rings for which `wanted` is true."""
        sizes = np.diff(self.offsets)
        kept, offsets = np.repeat(wanted, sizes), np.append(0, np.cumsum(sizes[wanted]))
        return Rings(self.x[kept], self.y[kept], offsets, self.parts[wanted], self.features[wanted])

    def mapped(self, move: Callable[[np.ndarray, np.ndarray], tuple[Any, Any]]) -> Rings:
        """The rings with every vertex moved."""
        x, y = move(self.x, self.y)
        return replace(self, x=x, y=y)

    def clamped(self, box: Bounds) -> Rings:
        """The same shapes within the box. What lies beyond is pressed flat against its sides."""
        rings = self
        for axis, limit, side in zip((0, 1, 0, 1), box, (np.less, np.less, np.greater, np.greater)):
            points = [rings.x, rings.y]
            beyond = side(points[axis], limit)
            if not beyond.any():
                continue
            edge = np.flatnonzero(beyond != rings.following(beyond))
            starts = np.array([values[edge] for values in points])
            steps = np.array([rings.following(values)[edge] for values in points]) - starts
            crossings = starts + steps * (limit - starts[axis]) / steps[axis]
            points[axis] = np.where(beyond, limit, points[axis])
            x, y = (np.insert(values, edge + 1, new) for values, new in zip(points, crossings))
            offsets = rings.offsets + np.searchsorted(edge, rings.offsets)
            rings = replace(rings, x=x, y=y, offsets=offsets)
        return rings

    def densified(self, longest: float) -> Rings:
        """The same shapes, with edges cut until none spans more than this along either axis."""
        run, rise = self.following(self.x) - self.x, self.following(self.y) - self.y
        lengths = np.maximum(np.abs(run), np.abs(rise))
        long = np.flatnonzero(lengths > longest)
        if not long.size:
            return self
        pieces = (lengths[long] / longest).astype(np.int64) + 1
        steps, owner = unroll(np.ones_like(pieces), pieces)
        edge, share = long[owner], steps / pieces[owner]
        return replace(
            self,
            x=np.insert(self.x, edge + 1, self.x[edge] + share * run[edge]),
            y=np.insert(self.y, edge + 1, self.y[edge] + share * rise[edge]),
            offsets=self.offsets + np.searchsorted(edge, self.offsets),
        )
