"""Accuracy and areas from a sample that is stratified by map class (Olofsson et al. 2014)."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..metrics.scores import ratio

Z_95 = 1.96
# Up to this share of the map may lie in classes without a point; the rest then stands for it.
MOST_UNSAMPLED = 0.01


class Estimate(NamedTuple):
    """A value, and half the width of its 95% interval. Either is NaN where it is undefined."""

    value: Any
    interval: Any

    @classmethod
    def of(cls, value: Any, variance: Any) -> Estimate:
        return cls(value, Z_95 * np.sqrt(variance))


class Estimates(NamedTuple):
    accuracy: Estimate
    precision: Estimate
    recall: Estimate
    share: Estimate
    # The estimated share of the map in each cell of the matrix.
    proportions: np.ndarray


def stratified_estimates(points: np.ndarray, mapped: np.ndarray) -> Estimates:
    """`points` has map classes in rows and true classes in columns; `mapped` has their areas."""
    sample = points.sum(axis=1)
    counted = (sample > 0) | (mapped[sample == 0].sum() > MOST_UNSAMPLED * mapped.sum())
    weights = np.where(counted, mapped, 0) / mapped[counted].sum()
    rates = ratio(points, sample[:, None])
    proportions = np.where(weights[:, None] > 0, weights[:, None] * rates, 0)
    rate_variances = ratio(rates * (1 - rates), np.maximum(sample - 1, 0)[:, None])
    variances = np.where(mapped[:, None] > 0, weights[:, None] ** 2 * rate_variances, 0)

    share, own = proportions.sum(axis=0), variances.diagonal()
    recall = ratio(proportions.diagonal(), share)
    others = np.where(np.eye(len(mapped), dtype=bool), 0, variances).sum(axis=0)
    return Estimates(
        Estimate.of(np.trace(proportions), own.sum()),
        Estimate.of(rates.diagonal(), rate_variances.diagonal()),
        Estimate.of(recall, ratio((1 - recall) ** 2 * own + recall**2 * others, share**2)),
        Estimate.of(share, variances.sum(axis=0)),
        proportions,
    )
