"""Scores in moving windows, from the sums of a few planes of 0 and 1."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..classes.selection import Selection
from ..metrics.crosstab import Kind, PairBlock
from ..metrics.scores import OVERLAP_FRACTIONS

METRICS = ("precision", "recall", "f1", "match", "fss")
OVERLAP_METRICS = METRICS[:3]
MAPPED_METRICS = METRICS[:4]

Test = Callable[[Any], bool]


def overlap_planes(block: PairBlock, is_present: Test, gaps_count: bool) -> list[np.ndarray]:
    """Tables of the pairs present in both maps, in the reference, and in the prediction."""
    counted = _counted(block, gaps_count)
    first, second = (flags & counted for flags in block.flags(is_present))
    return [first & second, first, second]


def match_planes(
    block: PairBlock, presence: Selection | None, gaps_count: bool
) -> list[np.ndarray]:
    """Tables of the pairs that match, and of those that count. A gap can only match absence."""
    equal = block.kinds == Kind.SAME
    if gaps_count and presence:
        equal = equal | (block.kinds == Kind.UNPREDICTED) & ~block.flags(presence)[0]
    return [equal, _counted(block, gaps_count)]


def _counted(block: PairBlock, gaps_count: bool) -> np.ndarray:
    return block.kinds <= (Kind.UNPREDICTED if gaps_count else Kind.SAME)


def _fraction(
    metric: str, sums: np.ndarray, drop: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Numerators, denominators, and an array that is 0 where a window has no value."""
    top, bottom = sums if metric == "match" else OVERLAP_FRACTIONS[metric](*sums)
    return top, bottom, top if drop and metric != "match" else bottom


def window_scores(metric: str, sums: np.ndarray, drop: bool = False) -> np.ndarray:
    """A score for each window, or NaN. With `drop`, a window without agreement has none."""
    top, bottom, defined = _fraction(metric, sums.astype(float), drop)
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=defined > 0)


def moments(metrics: Sequence[str], sums: np.ndarray, drop: bool) -> np.ndarray:
    """For each metric, three totals that add up over blocks and from which `summarise` works.

    The type of `sums` must hold twice their values.
    """
    totals = np.empty((len(metrics), 3))
    for row, metric in enumerate(metrics):
        if metric == "fss":
            reference, predicted = sums[1:].astype(float)
            squares = _dot(reference, reference) + _dot(predicted, predicted)
            totals[row] = np.count_nonzero(sums[1] | sums[2]), squares, _dot(reference, predicted)
        else:
            top, bottom, defined = _fraction(metric, sums, drop)
            # A window without a value has a numerator of 0, and so adds nothing.
            scores = np.divide(top, bottom | (bottom == 0), dtype=float)
            totals[row] = np.count_nonzero(defined), scores.sum(), _dot(scores, scores)
    return totals


def _dot(first: np.ndarray, second: np.ndarray) -> float:
    """Row by row, since BLAS would start threads of its own for one long product."""
    return (first[:, None] @ second[:, :, None]).sum()


class Level(NamedTuple):
    windows: int
    defined: int
    mean: float | None
    sd: float | None


def summarise(metric: str, windows: int, totals: np.ndarray) -> Level:
    defined, first, second = totals.tolist()
    if not defined:
        return Level(windows, 0, None, None)
    if metric == "fss":
        return Level(windows, int(defined), 2 * second / first, None)
    mean = first / defined
    return Level(windows, int(defined), mean, math.sqrt(max(second / defined - mean**2, 0)))


@dataclass(frozen=True)
class Series:
    """One metric of one class at every window size. The whole map is the window `None`."""

    cls: Any
    metric: str
    levels: Mapping[int | None, Level]


def equilibrium(series: Sequence[Series], windows: Sequence[int], tolerance: float) -> int | None:
    """The smallest window w from which no mean moves by more than `tolerance` up to 2w + 1."""
    # The skill score is no mean, and climbs for as long as the window grows.
    judged = [each for each in series if each.metric != "fss"] or series
    means = np.array([[each.levels[w].mean for w in windows] for each in judged], float)
    means = means[~np.isnan(means).all(axis=1)]
    for first, window in enumerate(windows):
        last = np.searchsorted(windows, 2 * window + 1)
        if last == len(windows) or not means.size:
            return None
        stretch = means[:, first : last + 1]
        if (np.abs(stretch - stretch[:, :1]) <= tolerance).all():
            return window
    return None
