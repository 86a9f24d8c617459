"""What the sums of a stack's bands show: its scale, and any band that holds no probability.

`cells` is always a sample of the stack, as (bands, n) floats.
"""

from __future__ import annotations

import itertools

import numpy as np

from .certainty import SCALES

_TOLERANCE = 0.02
# Below this mean error, bands add up as well as their storage allows.
_EXACT = 1e-5
# In a long stack, only this many bands at each end are suspected of holding something else.
_AT_EACH_END = 8
_MOST_LABELS = 64


def usual_total(cells: np.ndarray, share: float = 0.5) -> float | None:
    """The usual value for certainty to which over a `share` of the cells add up, if any."""
    sums, rounding = cells.sum(axis=0), len(cells) * _is_whole(cells)
    for total in sorted(SCALES, key=lambda total: _misfit(sums, total)):
        slack = _TOLERANCE * total + rounding * (total > 1)
        if np.count_nonzero(np.abs(sums - total) <= slack) > share * sums.size:
            return total
    return None


def probability_bands(cells: np.ndarray) -> list[int]:
    """The indices of the bands, without any such as a label that the others add up without."""
    kept = list(range(len(cells)))
    while cells.size and (extra := _extra_bands(cells[kept])):
        kept = [band for index, band in enumerate(kept) if index not in extra]
    return kept


def suspected_label(cells: np.ndarray) -> int | None:
    """In a stack that adds up to nothing usual, the index of a band that looks like classes."""
    for band in _suspects(cells):
        values, others = np.unique(cells[band]), np.delete(cells, band, axis=0)
        if _is_whole(values) and 1 < values.size <= _MOST_LABELS:
            is_coarser = values[0] > 0 and 4 * values.size < np.unique(others[0]).size
            if is_coarser or not _is_whole(others) or _follows_the_highest(cells[band], others):
                return band
    return None


def _extra_bands(cells: np.ndarray) -> tuple[int, ...]:
    """The one band, or else the two, without which the stack adds up clearly better."""
    misfit = _least_misfit(cells)
    for count in (1, 2) if misfit > _EXACT else ():
        fitting = {}
        for extra in itertools.combinations(_suspects(cells), count):
            rest = np.delete(cells, extra, axis=0)
            if len(rest) > 1 and usual_total(rest, 0.75):
                # Beside sums of 10,000, a label of 1 to 3 is lost in the rounding.
                own = _least_misfit(rest)
                if own < misfit / 2 or all(_follows_the_highest(cells[b], rest) for b in extra):
                    fitting[extra] = own
        if fitting:
            return min(fitting, key=fitting.__getitem__)
    return ()


def _follows_the_highest(band: np.ndarray, others: np.ndarray) -> bool:
    """Whether a band has a number of its own for each of the others, where that is highest."""
    highest = others.argmax(axis=0)
    labels, shares = [], []
    for plane in np.unique(highest):
        values, counts = np.unique(band[highest == plane], return_counts=True)
        labels.append(values[counts.argmax()])
        shares.append(counts.max() / counts.sum())
    is_repeated = band.size >= 4 * len(labels)
    return is_repeated and len(set(labels)) == len(labels) > 1 and bool(np.mean(shares) > 0.8)


def _suspects(cells: np.ndarray) -> list[int]:
    bands = range(len(cells))
    return sorted({*bands[:_AT_EACH_END], *bands[-_AT_EACH_END:]})


def _least_misfit(cells: np.ndarray) -> float:
    sums = cells.sum(axis=0)
    return min(_misfit(sums, total) for total in SCALES)


def _misfit(sums: np.ndarray, total: float) -> float:
    return float(np.minimum(np.abs(sums / total - 1), 1).sum() / max(sums.size, 1))


def _is_whole(values: np.ndarray) -> bool:
    return bool((np.rint(values) == values).all())
