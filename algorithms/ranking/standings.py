"""The candidates in order of their scores, and which of their differences are clear."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..classes.selection import Selection
from ..classes.values import Class, ClassStyle
from ..core.table import Table, class_type
from ..metrics.crosstab import passing
from ..metrics.scores import OVERLAP_FRACTIONS
from .coverage import Coverage
from .jackknife import ROUNDING
from .metric import BOTH_PRESENT, RankMetric, overlap_scores, scores_of

# The scores of a ranking, of which each way of judging leaves some undefined.
RANKING_SCORES = (
    *("best", "runner_up", "best_score", "difference", "difference_ci"),
    *("share_common", "share_unanimous", "cells_common", "points_common"),
)
NO_SCORES = dict.fromkeys(RANKING_SCORES)


@dataclass(frozen=True)
class Standings:
    """Every array is in the order in which the candidates were given.

    Attributes
    ----------
    sums : Of the places that all cover, with the shape (candidates, 4, classes).
    presence : The present classes, if there is such a question.
    variations : For each candidate, how its score varies with each region or point.
    interval : Half the width of the 95% interval, from one row of `variations` or a difference.
    corrected : Each candidate's corrected match, on all of the reference.
    """

    metric: RankMetric
    coverage: Coverage
    classes: dict[Class, ClassStyle]
    sums: np.ndarray
    presence: Selection | None
    variations: np.ndarray
    interval: Callable[[np.ndarray], float]
    corrected: np.ndarray

    @property
    def names(self) -> Sequence[str]:
        return self.coverage.names

    @cached_property
    def all_scores(self) -> dict[str, np.ndarray]:
        scores = scores_of(self.sums, passing(list(self.classes), self.presence or Selection()))
        unasked = () if self.presence else OVERLAP_FRACTIONS
        return {**scores, **{name: np.full(len(self.names), np.nan) for name in unasked}}

    @property
    def score(self) -> np.ndarray:
        return self.all_scores[self.metric.key]

    @cached_property
    def differences(self) -> np.ndarray:
        """The row's score minus the column's."""
        differences = self.score[:, None] - self.score
        return np.where(np.abs(differences) < ROUNDING, 0, differences)

    @cached_property
    def intervals(self) -> np.ndarray:
        """Of the `differences`."""
        intervals = np.zeros(self.differences.shape)
        for first, second in itertools.combinations(range(len(self.names)), 2):
            intervals[first, second] = self.interval(
                self.variations[first] - self.variations[second]
            )
        return intervals + intervals.T

    @cached_property
    def is_clear(self) -> np.ndarray:
        """1 where a difference is beyond its interval, 0 where not, and NaN if unknown."""
        margins = np.abs(self.differences) - self.intervals
        return np.where(np.isnan(margins), np.nan, margins > 0)

    @cached_property
    def ranks(self) -> np.ndarray:
        """From 1. Equal scores share a rank, and an undefined score comes last."""
        ahead = (self.differences < 0).sum(axis=1)
        return 1 + np.where(np.isnan(self.score), np.isfinite(self.score).sum(), ahead)

    @cached_property
    def order(self) -> np.ndarray:
        """The candidates' indices, best first."""
        return np.argsort(self.ranks, kind="stable")

    def scores(self) -> dict[str, Any]:
        best, second = self.order[:2]
        return {
            "best": self.names[best],
            "runner_up": self.names[second],
            "best_score": self.score[best],
            "difference": self.differences[best, second],
            "difference_ci": self.intervals[best, second],
            "share_common": self.coverage.common,
        }

    def tables(self) -> dict[str, Table]:
        return {"ranking": self._ranking(), "pairs": self._pairs(), "classes": self._by_class()}

    def class_scores(self) -> dict[str, np.ndarray]:
        """Each with the shape (candidates, classes)."""
        return overlap_scores(*np.moveaxis(self.sums, 1, 0)[:BOTH_PRESENT])

    def _ranking(self) -> Table:
        order, best = self.order, self.order[0]
        return Table.of(
            {
                "rank": self.ranks[order],
                "name": self._named(order),
                "score": self.score[order],
                "score_ci": (float, map(self.interval, self.variations[order])),
                **self._difference_columns(best, order),
                **{name: scores[order] for name, scores in self.all_scores.items()},
                "coverage": self.coverage.shares[order],
                "match_corrected": self.corrected[order],
            }
        )

    def _pairs(self) -> Table:
        first, second = (self.order[each] for each in np.triu_indices(len(self.names), 1))
        names = {"first": self._named(first), "second": self._named(second)}
        return Table.of({**names, **self._difference_columns(first, second)})

    def _by_class(self) -> Table:
        count, scores = len(self.names), self.class_scores()
        return Table.of(
            {
                "name": self._named(self.order.repeat(len(self.classes))),
                "class": (class_type(self.classes), list(self.classes) * count),
                "label": (str, [style.label for style in self.classes.values()] * count),
                **{name: each[self.order].ravel() for name, each in scores.items()},
            }
        )

    def _difference_columns(self, first: Any, second: np.ndarray) -> dict[str, Any]:
        return {
            "difference": self.differences[first, second],
            "difference_ci": self.intervals[first, second],
            "clear": (int, self.is_clear[first, second]),
        }

    def _named(self, indices: np.ndarray) -> tuple[type, list[str]]:
        return str, [self.names[index] for index in indices]
