"""A distance transform that looks only a few cells far, which makes it fast."""

from __future__ import annotations

import math

import numpy as np

from ..core.counting import narrowest


def beyond(radius: float) -> int:
    """The least squared distance between cell centres that is over the radius."""
    return math.floor(radius**2 + 1e-9) + 1


def squared_distances(marked: np.ndarray, radius: float) -> np.ndarray:
    """Squared distances in cells to the nearest marked cell, up to `beyond(radius)`.

    `marked` has floor(radius) more rows at the top and bottom than the result. As many columns at
    each side are only a margin, and their results mean nothing.
    """
    reach, far, width = math.floor(radius), beyond(radius), marked.shape[1]
    dtype = narrowest(2 * far + 1)
    if not marked.any():
        return np.full((len(marked) - 2 * reach, width), far, dtype)
    start = np.multiply((~marked).view(np.uint8).ravel(), far, dtype=dtype)
    down = _nearest_along(start, reach, width)
    across = np.empty_like(down)
    across[:reach] = across[down.size - reach :] = far
    across[reach : down.size - reach] = _nearest_along(down, reach, 1)
    return across.reshape(-1, width)


def _nearest_along(squares: np.ndarray, reach: int, stride: int) -> np.ndarray:
    """The least of k² plus the value k strides away. It lacks `reach` strides at each end."""
    first, last = reach * stride, squares.size - reach * stride
    nearest = squares[first:last].copy()
    trial = np.empty_like(nearest)
    for step in range(1, reach + 1):
        shift = step * stride
        before, after = squares[first - shift : last - shift], squares[first + shift : last + shift]
        np.minimum(before, after, out=trial)
        trial += step * step
        np.minimum(nearest, trial, out=nearest)
    return nearest
