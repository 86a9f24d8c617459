"""The scores of moving windows, from the window sums of a few planes of 0 and 1."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..classes.selection import Selection
from ..metrics.crosstab import Kind, PairBlock
from ..metrics.scores import OVERLAP_FRACTIONS

# What a metric adds up over blocks: the windows that have a value, and two sums of its own.
Totals = tuple[float, float, float]


def overlap_planes(
    block: PairBlock, is_present: Callable[[Any], bool], gaps_count: bool
) -> list[np.ndarray]:
    """Which pairs of classes are present in both maps, in the reference, and in the prediction.

    Each plane is a boolean table (reference classes, predicted classes).
    """
    counted = _counted(block, gaps_count)
    first, second = (flags & counted for flags in block.flags(is_present))
    return [first & second, first, second]


def match_planes(
    block: PairBlock, presence: Selection | None, gaps_count: bool
) -> list[np.ndarray]:
    """Which pairs of classes match, and which count. An unpredicted cell can only match absence."""
    equal = block.kinds == Kind.SAME
    if gaps_count and presence:
        equal = equal | (block.kinds == Kind.UNPREDICTED) & ~block.flags(presence)[0]
    return [equal, _counted(block, gaps_count)]


def _counted(block: PairBlock, gaps_count: bool) -> np.ndarray:
    return block.kinds <= (Kind.UNPREDICTED if gaps_count else Kind.SAME)


class Level(NamedTuple):
    """One metric at one window size.

    Of all its `windows`, only the `defined` ones have a value, and are behind `mean` and `sd`.
    """

    windows: int
    defined: int
    mean: float | None
    sd: float | None


@dataclass(frozen=True)
class Series:
    """One metric of one class at every window size. The whole map is the window `None`."""

    cls: Any
    label: str
    metric: str
    levels: Mapping[int | None, Level]

    @property
    def windows(self) -> list[int]:
        return [window for window in self.levels if window]

    def merged(self, other: Series) -> Series:
        """With the levels of both, in order of size."""
        levels = {**self.levels, **other.levels}
        order = [*sorted(filter(None, levels)), None]
        return replace(self, levels={window: levels[window] for window in order})


class Metric(ABC):
    """A score of moving windows.

    `sums` are floats (planes, rows, cols): the sum of each plane in the window around each cell.
    The planes are `overlap_planes` for a metric `of_one_class`, and else `match_planes`.
    """

    of_one_class = True

    @abstractmethod
    def totals(self, sums: np.ndarray, drop: bool) -> Totals:
        """The totals of some windows."""

    @abstractmethod
    def mean_and_sd(self, totals: Totals) -> tuple[float, float | None]:
        """From the totals of a whole level."""

    def level(self, windows: int, totals: Any) -> Level:
        defined, first, second = map(float, totals)
        spread = self.mean_and_sd((defined, first, second)) if defined else (None, None)
        return Level(windows, int(defined), *spread)


@dataclass(frozen=True)
class Ratio(Metric):
    """A metric that gives each window a score, and so can be mapped. A level is their mean.

    `fraction` gives the numerator and denominator from the sums of the planes. With `drop`, a
    window in which no cell is present in both maps has no score.
    """

    fraction: Callable[..., tuple[np.ndarray, np.ndarray]]
    of_one_class: bool = True

    def scores(self, sums: np.ndarray, drop: bool) -> np.ndarray:
        """The score of each window (rows, cols), or NaN where it has none."""
        return self._scores_and_denominators(sums, drop)[0]

    def _scores_and_denominators(self, sums: np.ndarray, drop: bool) -> tuple[Any, Any]:
        top, bottom = self.fraction(*sums)
        if drop and self.of_one_class:
            bottom = bottom * (top > 0)
        with np.errstate(invalid="ignore"):
            return top / bottom, bottom

    def totals(self, sums: np.ndarray, drop: bool) -> Totals:
        """The sum of the scores, and of their squares."""
        scores, bottom = self._scores_and_denominators(sums, drop)
        defined = bottom > 0
        if not (count := int(np.count_nonzero(defined))):
            return 0, 0, 0
        # Measured from one of the scores, a small spread survives rounding to 32 bits.
        origin = scores.item(defined.argmax())
        scores -= origin
        if count < scores.size:
            # No score is above its denominator, so this only turns NaN into 0, and fast.
            np.fmin(scores, bottom, out=scores)
        total, squares = _sum(scores), _sum_of_squares(scores)
        return count, total + count * origin, squares + origin * (2 * total + count * origin)

    def mean_and_sd(self, totals: Totals) -> tuple[float, float | None]:
        count, total, squares = totals
        mean = total / count
        return mean, math.sqrt(max(squares / count - mean**2, 0))


class FractionsSkillScore(Metric):
    """1 - Σ(r - p)² / Σ(r² + p²), over the counts r and p of each map's present cells."""

    def totals(self, sums: np.ndarray, drop: bool) -> Totals:
        """The sums of (r + p)² and of (r - p)²."""
        _, reference, predicted = sums
        together, apart = reference + predicted, reference - predicted
        count = int(np.count_nonzero(together > 0))
        return count, _sum_of_squares(together), _sum_of_squares(apart)

    def mean_and_sd(self, totals: Totals) -> tuple[float, float | None]:
        _, together, apart = totals
        return (together - apart) / (together + apart), None


# In the order of the tool's options. Each name is also a measure, which has its title and meaning.
FOCAL_METRICS: dict[str, Metric] = {
    "precision": Ratio(OVERLAP_FRACTIONS["precision"]),
    "recall": Ratio(OVERLAP_FRACTIONS["recall"]),
    "f1": Ratio(OVERLAP_FRACTIONS["f1"]),
    "match": Ratio(lambda equal, counted: (equal, counted), of_one_class=False),
    "fss": FractionsSkillScore(),
}
METRICS = tuple(FOCAL_METRICS)
MAPPED_METRICS = {name: each for name, each in FOCAL_METRICS.items() if isinstance(each, Ratio)}


def _sum(values: np.ndarray) -> float:
    """Row by row, since one long sum of 32-bit floats would drift."""
    return float(np.einsum("ij->i", values).sum(dtype=float))


def _sum_of_squares(values: np.ndarray) -> float:
    """Likewise. As products of rows it is twice as fast as `einsum`."""
    return float((values[:, None] @ values[:, :, None]).sum(dtype=float))
