"""Fuzzy similarity and fuzzy kappa (Hagen-Zanker 2009), from counts that add up over blocks.

A cell's membership of a class is the best that any cell around it offers: that cell's similarity
to the class, halved for every `halving` cells of distance. Memberships take few values, so they
are kept as levels: indices into the values, from 1 down to 0.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..core.counting import look_up, narrowest, tally
from ..core.errors import LimitExceeded
from ..core.language import tr
from .distances import beyond, squared_distances

# The histogram of a map has this many counts at most: classes × classes × levels.
MOST_COUNTS = 2**20
_MOST_BINS = 2**15


class FuzzyRule:
    """`similarity` (classes, classes) has the reference in rows, and 1 on its diagonal.

    `squares` are the squared distances that occur within the radius, ascending, and `values` the
    memberships that can occur, descending.
    """

    def __init__(self, similarity: np.ndarray, radius: float, halving: float) -> None:
        self.similarity, self.radius, self.reach = similarity, radius, math.floor(radius)
        steps, far = np.arange(self.reach + 1) ** 2, beyond(radius)
        squares = np.unique(steps[:, None] + steps)
        self.squares = squares[squares < far]
        grades = np.unique(similarity[similarity > 0])
        offered = grades[:, None] * 2 ** (-np.sqrt(self.squares) / halving)
        self.values = np.unique(np.append(offered, 0))[::-1]
        self._check_size()
        tables = np.full((grades.size, far + 1), self.values.size - 1, narrowest(self.values.size))
        tables[:, self.squares] = np.searchsorted(-self.values, -offered)
        # For each similarity, the level at each squared distance.
        self._levels = dict(zip(grades.tolist(), tables))

    @property
    def has_similar_classes(self) -> bool:
        return int(np.count_nonzero(self.similarity)) > len(self.similarity)

    def _check_size(self) -> None:
        if self.similarity.size * self.values.size > MOST_COUNTS:
            raise LimitExceeded(
                tr(
                    "The maps have {count:,} classes, and with this radius and these similarities "
                    "the limit is {most:,}. Merge classes with a class table, or use a smaller "
                    "radius or fewer different similarities.",
                    count=len(self.similarity),
                    most=math.isqrt(MOST_COUNTS // self.values.size),
                )
            )

    def memberships(
        self,
        side: int,
        maps: Sequence[np.ndarray],
        weights: np.ndarray | None,
        histogram: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each cell of the reference (side 0) or the prediction (1): its level of the class
        that the other map has there, and its squared distance to that very class.

        All of its levels are added to `histogram` (own class, any class, level). Cells of the
        `maps` hold the index of their class, or the number of classes if they are not scored. They
        have `reach` more cells on every side than `weights` and the results.
        """
        similarity, own = self.similarity.T if side else self.similarity, maps[side]
        rows, cols = (slice(self.reach, size - self.reach) for size in own.shape)
        other, count, levels = maps[1 - side][rows], len(similarity), self.values.size
        level = np.zeros(other.shape, narrowest(levels))
        squared = np.zeros(other.shape, narrowest(2 * beyond(self.radius) + 1))
        # Counting is the slow step, so one count takes the levels of several classes.
        at_once = max(int(math.log(_MOST_BINS / (count + 1), max(levels, 2))), 1)
        for first in range(0, count, at_once):
            group = range(first, min(first + at_once, count))
            shape = (count + 1, *[levels] * len(group))
            bins = own[rows].astype(narrowest(math.prod(shape)))
            for cls in group:
                found, distances = self._of_class(own, cls, similarity[:, cls])
                wanted = (other == cls).view(np.uint8)
                level += found * wanted
                squared += distances * wanted
                bins *= levels
                bins += found
            joint = tally(bins[:, cols].copy(), math.prod(shape), weights).reshape(shape)[:count]
            for axis, cls in enumerate(group, 1):
                histogram[:, cls] += np.einsum(joint, range(joint.ndim), [0, axis])
        return level[:, cols], squared[:, cols]

    def _of_class(
        self, own: np.ndarray, cls: int, grades: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Levels of a class, and squared distances to it. `grades` say how like it each is."""
        distances = squared_distances(own == cls, self.radius)
        levels = look_up(self._levels[1], distances)
        for grade in set(np.delete(grades, cls).tolist()) - {0}:
            alike = look_up(np.append(grades == grade, False).view(np.uint8), own).view(bool)
            offered = look_up(self._levels[grade], squared_distances(alike, self.radius))
            np.minimum(levels, offered, out=levels)
        return levels, distances

    def expected(self, reference: np.ndarray, predicted: np.ndarray) -> float:
        """The mean similarity if cells were paired by chance, from both maps' histograms."""
        # The lesser of two memberships reaches a value just when both do.
        first, second = (each.cumsum(axis=2) / each[:, 0].sum() for each in (reference, predicted))
        both_reach = np.einsum("abl,bal->l", first, second)
        return float(both_reach[:-1] @ -np.diff(self.values))
