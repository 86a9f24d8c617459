"""How unsure a classifier is, from its class probabilities, and whether that foretells error."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..metrics.scores import ratio

BINS = 20
# Scores are counted in this many fine bins, so that ranking them needs no memory for each cell.
FINE_BINS = 2**16


def quadratic_score(shares: np.ndarray) -> np.ndarray:
    """1 - Σp², over the first axis. From 0 (certain) to 1 - 1/K."""
    return np.maximum(1 - np.einsum("k...,k...->...", shares, shares), 0)


def entropy(shares: np.ndarray) -> np.ndarray:
    """-Σ p ln p / ln K, over the first axis. From 0 (certain) to 1."""
    logs = np.log(np.maximum(shares, np.finfo(shares.dtype).tiny))
    return np.minimum(np.abs(np.einsum("k...,k...->...", shares, logs)) / math.log(len(shares)), 1)


def fine_bins(scores: np.ndarray, correct: np.ndarray) -> np.ndarray:
    """The cells, the sum of their scores and the correct cells, by fine bin. These add up."""
    index = (scores * FINE_BINS).astype(np.intp).clip(max=FINE_BINS - 1)
    return np.stack([np.bincount(index, weights, FINE_BINS) for weights in (None, scores, correct)])


class Fit(NamedTuple):
    """Accuracy against the mean quadratic score in bins of equal count, and the fitted line."""

    cells: np.ndarray
    mqs: np.ndarray
    accuracy: np.ndarray
    line: tuple[float, float, float]

    @classmethod
    def of(cls, fine: np.ndarray) -> Fit:
        running = np.pad(np.cumsum(fine[:, fine[0] > 0], axis=1), ((0, 0), (1, 0)))
        size, larger = divmod(int(running[0, -1]), BINS)
        edges = np.unique([index * size + min(index, larger) for index in range(BINS + 1)])
        cells, scores, correct = (np.diff(np.interp(edges, running[0], each)) for each in running)
        mqs, accuracy = scores / cells, correct / cells
        return cls(np.rint(cells).astype(np.int64), mqs, accuracy, straight_line(mqs, accuracy))


def straight_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float]:
    """The least-squares slope, intercept and R². NaN where nothing but rounding varies."""
    dx, dy = (each - each.mean() if np.ptp(each) > 1e-9 else 0 * each for each in (x, y))
    slope = ratio(dx @ dy, dx @ dx)
    return slope, y.mean() - slope * x.mean(), ratio((dx @ dy) ** 2, (dx @ dx) * (dy @ dy))
