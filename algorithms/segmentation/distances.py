"""Distances of cells from the centres of segments, in place and in value."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import InvalidSetting
from ..core.grid import Window
from ..core.language import tr
from ..metrics.scores import ratio

# Values that are gathered at a time when compactness adapts.
_BATCH = 2**20


def euclidean(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Here and below, bands are on the first axis."""
    gaps = values - centres
    return np.sqrt(np.einsum("b...,b...->...", gaps, gaps))


def manhattan(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.abs(values - centres).sum(axis=0)


def jensen_shannon(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The divergence in bits, which runs from 0 to 1 where the bands are shares that sum to 1."""
    tiny = np.finfo(np.float32).tiny
    middle = np.maximum((values + centres) / 2, tiny)
    halves = (side * np.log2(np.maximum(side / middle, tiny)) for side in (values, centres))
    return np.maximum(np.add(*halves).sum(axis=0) / 2, 0)


DISTANCES = {"euclidean": euclidean, "manhattan": manhattan, "jensen-shannon": jensen_shannon}


@dataclass(frozen=True)
class SlicSettings:
    """How supercells are made and judged.

    Parameters
    ----------
    step : The distance between seeds, in cells.
    compactness : The difference in value that weighs as much as one step.
    adaptive : Whether each segment has a compactness of its own.
    distance : "euclidean", "manhattan" or "jensen-shannon", between values.
    """

    step: int = 10
    compactness: float = 10.0
    adaptive: bool = False
    distance: str = "euclidean"

    def __post_init__(self) -> None:
        if (
            self.step < 1
            or not (self.adaptive or 0 < self.compactness < math.inf)
            or self.distance not in DISTANCES
        ):
            raise InvalidSetting(
                tr(
                    "Give a step of at least 1, a compactness above 0, and one of the distances "
                    "{names}.",
                    names=", ".join(DISTANCES),
                )
            )

    @property
    def between(self) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        return DISTANCES[self.distance]


class Centres(NamedTuple):
    """Each segment's mean row, column and values (bands first)."""

    rows: np.ndarray
    cols: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, sums: np.ndarray) -> Centres:
        """From each segment's count, and its sums of rows, columns and each band."""
        means = ratio(sums[1:], sums[0])
        return cls(means[0], means[1], means[2:])

    def chosen(self, segments: np.ndarray) -> Centres:
        return Centres(self.rows[segments], self.cols[segments], self.values.take(segments, axis=1))


def segment_sums(segments: np.ndarray, count: int, *columns: Any) -> np.ndarray:
    """For each segment, its cells and its sum of each column."""
    return np.stack([np.bincount(segments, column, count) for column in (None, *columns)])


def cell_distances(
    rows: np.ndarray, cols: np.ndarray, values: np.ndarray, own: Centres, settings: SlicSettings
) -> tuple[np.ndarray, np.ndarray]:
    """Unscaled distances in place and in value, given each cell's own centre."""
    spatial = np.sqrt((rows - own.rows) ** 2 + (cols - own.cols) ** 2)
    return spatial, _beyond_rounding(settings.between(values, own.values), own)


def _beyond_rounding(distances: np.ndarray, centres: Centres) -> np.ndarray:
    """The mean of equal values differs from them in its last digits, and that is no distance."""
    return distances * (distances > 1e-10 * np.abs(centres.values).max(axis=0))


def balance(spatial: np.ndarray, value: np.ndarray) -> np.ndarray:
    """ln(value / spatial) of scaled distances; NaN where either is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.minimum(spatial, value) > 0, np.log(value / spatial), np.nan)


def adapted(widest: np.ndarray) -> np.ndarray:
    """The adaptive compactness, from the `widest_distances` over all blocks."""
    return np.where(widest > 0, widest, 1.0)


def widest_distances(
    values: np.ndarray, valid: np.ndarray, window: Window, centres: Centres, settings: SlicSettings
) -> np.ndarray:
    """For each centre, the largest value distance in this block within a step along each axis."""
    axes = [
        (
            np.maximum(np.ceil(middle - settings.step) - start, 0),
            np.minimum(np.floor(middle + settings.step) - start, size - 1),
        )
        for middle, start, size in (
            (centres.rows, window.row, window.height),
            (centres.cols, window.col, window.width),
        )
    ]
    near = np.flatnonzero((axes[0][0] <= axes[0][1]) & (axes[1][0] <= axes[1][1]))
    offsets = [np.arange(min(2 * settings.step + 1, size)) for size in window.shape]
    widest = np.zeros(centres.rows.size)
    batch = max(1, _BATCH // (offsets[0].size * offsets[1].size * len(values)))
    for start in range(0, near.size, batch):
        some = near[start : start + batch]
        rows, cols = (
            np.minimum(first[some, None] + steps, last[some, None]).astype(np.intp)
            for (first, last), steps in zip(axes, offsets)
        )
        cells = (rows[:, :, None] * window.width + cols[:, None, :]).reshape(some.size, -1)
        around = values.reshape(len(values), -1).take(cells, axis=1)
        distances = settings.between(around, centres.values[:, some, None].astype(values.dtype))
        widest[some] = (distances * valid.take(cells)).max(axis=1)
    return _beyond_rounding(widest, centres)
