"""Polygons as flat arrays of vertices."""

from __future__ import annotations

from collections.abc import Sequence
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

    @classmethod
    def joined(cls, groups: Sequence[Rings]) -> Rings:
        """All the rings, with the polygons of each group kept apart from those of the others."""
        firsts = np.cumsum([0, *(each.parts.max(initial=0) + 1 for each in groups)])
        return cls(
            np.concatenate([each.x for each in groups]),
            np.concatenate([each.y for each in groups]),
            np.cumsum(np.concatenate([[0], *(np.diff(each.offsets) for each in groups)])),
            np.concatenate([each.parts + first for each, first in zip(groups, firsts)]),
            np.concatenate([each.features for each in groups]),
        )

    @cached_property
    def bounds(self) -> Bounds:
        """Each ring's bounding box."""
        return Bounds(self.x, self.y, self.x, self.y).grouped(self.offsets[:-1])

    def each(self, reduce: np.ufunc, values: np.ndarray) -> np.ndarray:
        """A reduction over each ring's vertices."""
        return reduce.reduceat(values, self.offsets[:-1]) if values.size else values

    def following(self, values: np.ndarray) -> np.ndarray:
        """For each vertex, the value of the next in its ring."""
        shifted = np.roll(values, -1)
        shifted[self.offsets[1:] - 1] = values[self.offsets[:-1]]
        return shifted

    def chosen(self, rings: np.ndarray) -> Rings:
        vertices, _ = unroll(self.offsets[rings], self.offsets[rings + 1])
        offsets = np.concatenate([[0], np.cumsum(self.offsets[rings + 1] - self.offsets[rings])])
        return Rings(
            self.x[vertices], self.y[vertices], offsets, self.parts[rings], self.features[rings]
        )

    def where(self, wanted: np.ndarray) -> Rings:
        """The rings for which `wanted` is true."""
        return self if wanted.all() else self.chosen(np.flatnonzero(wanted))

    def densified(self, longest_x: float, longest_y: float) -> Rings:
        """The same shapes, with edges cut until none spans more than this along either axis."""
        box = self.bounds
        if ((box.x_max - box.x_min <= longest_x) & (box.y_max - box.y_min <= longest_y)).all():
            return self
        run, rise = self.following(self.x) - self.x, self.following(self.y) - self.y
        lengths = np.maximum(np.abs(run) / longest_x, np.abs(rise) / longest_y)
        if lengths.max() <= 1:
            return self
        pieces = lengths.astype(np.int64) + 1
        steps, edge = unroll(np.zeros_like(pieces), pieces)
        share = steps / pieces[edge]
        return replace(
            self,
            x=self.x[edge] + share * run[edge],
            y=self.y[edge] + share * rise[edge],
            offsets=np.concatenate([[0], np.cumsum(pieces)])[self.offsets],
        )
