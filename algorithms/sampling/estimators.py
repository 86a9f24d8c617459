"""The ratio estimator for a stratified sample (Stehman 2014)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..metrics.scores import ratio

Z_95 = 1.96
# Up to this share of the area may lie in strata without a point; the rest then stands for it.
MOST_UNSAMPLED = 0.01
# Smaller standard errors than this share of the terms are rounding, and really 0.
_ROUNDING = 1e-12


class Estimate(NamedTuple):
    """A value, and half the width of its 95% interval. Either is NaN where it is undefined."""

    value: Any
    interval: Any


@dataclass(frozen=True)
class Strata:
    """The strata of a sample. `of_point` has the stratum of each usable point, as an index into
    the other arrays.

    `draws` is the size of the sample in each stratum. It is more than the usable points where
    some fell outside what is judged: those stand for their part of the stratum, with y = x = 0.
    """

    cells: np.ndarray
    hectares: np.ndarray
    of_point: np.ndarray
    draws: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        """Of the area, or of the cells where areas are unknown."""
        sizes = self.cells if np.isnan(self.hectares).any() else self.hectares
        return sizes / sizes.sum()

    @property
    def points(self) -> np.ndarray:
        return np.bincount(self.of_point, minlength=self.cells.size)

    @property
    def is_thin(self) -> np.ndarray:
        """The strata whose variance is unknown. A stratum of one cell needs only one point."""
        return self.draws < np.minimum(self.cells, 2)

    def ratio(self, y: Any, x: Any = 1.0, within: np.ndarray | None = None) -> Estimate:
        """The total of y over the total of x, each a number or a value for each usable point.

        `within` marks the strata in which they can be other than 0, if not all.
        """
        y, x = (np.broadcast_to(np.asarray(each, float), self.of_point.shape) for each in (y, x))
        weights = self._weights(within)
        whole = weights @ self._means(x)
        value = ratio(weights @ self._means(y), whole)
        return Estimate(value, ratio(self._interval(y - value * x, weights, within), whole))

    def mean(self, y: Any) -> Estimate:
        """The mean of y over all the strata, with 0 wherever nothing is judged."""
        y, weights = np.broadcast_to(np.asarray(y, float), self.of_point.shape), self._weights()
        return Estimate(weights @ self._means(y), self._interval(y, weights))

    def point_weights(self) -> np.ndarray:
        """The share of the judged area for which each usable point stands."""
        weights = ratio(self._weights(), self.draws)[self.of_point]
        return ratio(weights, weights.sum())

    def _weights(self, within: np.ndarray | None = None) -> np.ndarray:
        shares = self.shares if within is None else self.shares * within
        sampled = shares * (self.draws > 0)
        if sampled.sum() < (1 - MOST_UNSAMPLED - _ROUNDING) * shares.sum():
            return np.full(shares.shape, np.nan)
        return ratio(sampled, sampled.sum())

    def _means(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.of_point, values, self.cells.size) / np.maximum(self.draws, 1)

    def _interval(
        self, values: np.ndarray, weights: np.ndarray, within: np.ndarray | None = None
    ) -> float:
        if (self.is_thin if within is None else self.is_thin & within).any():
            return np.nan
        means = self._means(values)
        outside = (self.draws - self.points) / np.maximum(self.draws, 1)
        spread = self._means((values - means[self.of_point]) ** 2) + outside * means**2
        error = np.sqrt(weights**2 @ (spread / np.maximum(self.draws - 1, 1)))
        return 0.0 if error < _ROUNDING else Z_95 * error
