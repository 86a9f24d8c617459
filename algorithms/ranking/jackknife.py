"""A jackknife over spatial regions, for scores whose errors come in patches."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..core.grid import Window

REGIONS = 64
FEWEST_REGIONS = 4
# So many neighbouring regions make one of the coarser jackknife.
JOINED = 4
# Regions are made of tiles, since where the scored cells lie is known only after the pass.
TILES = 1024
SHORTEST_TILE_SIDE = 8
# Student's t at 97.5%, by degrees of freedom.
_T_95 = {
    math.inf: 1.96,
    60: 2.0,
    20: 2.086,
    10: 2.228,
    6: 2.447,
    4: 2.776,
    3: 3.182,
    2: 4.303,
    1: 12.706,
}
# Scores this close differ by rounding.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Tiles:
    """A grid's `whole` window cut into near squares, numbered in reading order."""

    whole: Window
    down: int
    across: int

    @classmethod
    def over(cls, whole: Window) -> Tiles:
        side = max(math.sqrt(whole.cells / TILES), max(whole.shape) / TILES, SHORTEST_TILE_SIDE)
        return cls(whole, *(max(round(length / side), 1) for length in whole.shape))

    @property
    def count(self) -> int:
        return self.down * self.across

    def of(self, window: Window) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The numbers of the tiles that a window touches, and a column and a row whose sum is each
        cell's index into those.
        """
        rows = window.rows.astype(np.int64) * self.down // self.whole.height
        cols = window.cols.astype(np.int64) * self.across // self.whole.width
        numbers = np.unique(rows)[:, None] * self.across + np.unique(cols)
        return numbers.ravel(), (rows - rows[0])[:, None] * numbers.shape[1], cols - cols[0]

    def regions(self, weights: np.ndarray) -> list[np.ndarray]:
        """The tiles that have any weight, in compact groups of about equal weight.

        Groups that follow each other are neighbours.
        """
        tiles = np.flatnonzero(weights > 0)
        return self._split(tiles, weights, min(REGIONS, tiles.size))

    def _split(self, tiles: np.ndarray, weights: np.ndarray, parts: int) -> list[np.ndarray]:
        """Halve across the longer side, again and again, as a k-d tree does."""
        if parts == 1:
            return [tiles]
        rows, cols = np.divmod(tiles, self.across)
        tiles = tiles[np.lexsort((cols, rows) if np.ptp(rows) >= np.ptp(cols) else (rows, cols))]
        reached, first = weights[tiles].cumsum(), parts // 2
        # Rounded, so that the order in which areas were added up cannot move the cut.
        cut = 1 + int(np.abs(reached / reached[-1] - first / parts).round(9).argmin())
        cut = min(max(cut, first), tiles.size - (parts - first))
        return [
            *self._split(tiles[:cut], weights, first),
            *self._split(tiles[cut:], weights, parts - first),
        ]


@dataclass(frozen=True)
class Jackknife:
    """Two jackknives, over `regions` and over groups of them, of which the wider counts.

    Patches of error that span several regions make the finer one too narrow.
    """

    regions: int

    def left_out(self, by_region: np.ndarray) -> np.ndarray:
        """Sums by region (first axis) as the sums without each region, and then each group."""
        groups = np.array_split(by_region, max(self.regions // JOINED, 1))
        parts = np.concatenate([by_region, [each.sum(axis=0) for each in groups]])
        return np.subtract(by_region.sum(axis=0), parts, out=parts)

    def interval(self, values: np.ndarray) -> float:
        """Half the width of the 95% interval of a number, from its values on `left_out`."""
        fine, coarse = map(_interval, np.split(values, [self.regions]))
        return coarse if coarse > fine else fine


def _interval(left_out: np.ndarray) -> float:
    """Where a few regions make up most of the variance, it has fewer degrees of freedom
    (Satterthwaite's approximation), and the interval is wider.
    """
    count, squares = left_out.size, (left_out - left_out.mean()) ** 2
    if count < FEWEST_REGIONS or np.isnan(squares).any():
        return math.nan
    error = math.sqrt((count - 1) / count * squares.sum())
    if error < ROUNDING:
        return 0.0
    freedom = min(3 * squares.sum() ** 2 / (squares**2).sum() - 2, count - 1)
    return error * float(np.interp(1 / freedom, [1 / each for each in _T_95], [*_T_95.values()]))
