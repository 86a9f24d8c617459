"""The window size from which the means of a pyramid stay put."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .metrics import MAPPED_METRICS, Series
from .window_sizes import rungs

# Between the computed windows, the means are estimated at this many sizes in each doubling.
_FINE_RUNGS = 32


def equilibrium(series: Sequence[Series], tolerance: float, shorter_side: int) -> int | None:
    """The smallest window w over whose doubling no mean moves by more than `tolerance`.

    Nor may one do so over any later doubling that ends within half the map's `shorter_side`.
    The doubling of w runs to the first computed window of at least 2w + 1.
    """
    return min(_settled(series[0].windows, _means(series), tolerance, shorter_side), default=None)


def promising_windows(series: Sequence[Series], tolerance: float, shorter_side: int) -> list[int]:
    """More sizes to compute, if there is no equilibrium but one seems to lie between two windows.

    They are the smallest and the calmest that would settle on the interpolated means, each with
    the end of its doubling.
    """
    windows, means = series[0].windows, _means(series)
    if _settled(windows, means, tolerance, shorter_side):
        return []
    fine = rungs(_FINE_RUNGS, windows[-1])
    estimates = np.array([np.interp(fine, windows, row) for row in means])
    moves = _settled(fine, estimates, tolerance, shorter_side)
    chosen = {min(moves), min(moves, key=moves.__getitem__)} if moves else set()
    return sorted({size for w in chosen for size in (w, 2 * w + 1)} - set(windows))


def _means(series: Sequence[Series]) -> np.ndarray:
    """The means that are judged, as (series, windows), with NaN for one that is undefined."""
    # The skill score is no mean, and climbs for as long as the window grows.
    judged = [each for each in series if each.metric in MAPPED_METRICS] or series
    means = np.array([[each.levels[w].mean for w in each.windows] for each in judged], float)
    return means[~np.isnan(means).all(axis=1)]


def _settled(
    windows: Sequence[int], means: np.ndarray, tolerance: float, shorter_side: int
) -> dict[int, float]:
    """Each window that meets the rule, with the farthest that a mean moves in its doubling."""
    ends = np.searchsorted(windows, 2 * np.array(windows) + 1)
    settled = {}
    for start in np.flatnonzero(ends < len(windows))[::-1] if means.size else ():
        moves = np.abs(means[:, start : ends[start] + 1] - means[:, start, None])
        # An undefined mean neither stays put nor moves.
        if (moves <= tolerance).all():
            settled[windows[start]] = moves.max()
        elif (moves > tolerance).any() and 2 * windows[ends[start]] <= shorter_side:
            break
    return settled
