"""Connected pieces of a block, found run by run."""

from __future__ import annotations

import numpy as np

from ..core.counting import unroll
from .spans import Spans


def roots(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each of `count` nodes, the lowest node that the links `first`-`second` join it to."""
    parent = np.arange(count)
    while True:
        first, second = parent[first], parent[second]
        apart = first != second
        if not apart.any():
            return parent
        first, second = np.minimum(first, second)[apart], np.maximum(first, second)[apart]
        order = np.argsort(-first)  # The lowest is written last, and stays.
        parent[second[order]] = first[order]
        while ((jumped := parent[parent]) != parent).any():
            parent = jumped


def numbered(root: np.ndarray) -> np.ndarray:
    """The groups that `roots` found, numbered from 0 in the order of their lowest node."""
    return (np.cumsum(root == np.arange(root.size)) - 1)[root]


def touching(runs: Spans, width: int, diagonal: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each run with each run in the row above that it touches. Runs are in reading order."""
    row_start = runs.starts // width * width
    starts = np.maximum(runs.starts - diagonal, row_start) - width
    stops = np.minimum(runs.stops + diagonal, row_start + width) - width
    upper, lower = unroll(
        np.searchsorted(runs.stops, starts, "right"), np.searchsorted(runs.starts, stops)
    )
    return lower, upper


def connected_components(cells: np.ndarray, diagonal: bool = False) -> Spans:
    """Runs owned by pieces of equal, connected cells, numbered in reading order from 0.

    Negative cells belong to no piece.
    """
    runs = Spans.of_cells(cells)
    lower, upper = touching(runs, cells.shape[1], diagonal)
    alike = runs.owners[lower] == runs.owners[upper]
    return runs._replace(owners=numbered(roots(runs.starts.size, lower[alike], upper[alike])))


def painted(
    runs: Spans, values: np.ndarray, shape: tuple[int, ...], background: int = -1
) -> np.ndarray:
    """The block with a value for each run. Runs are in reading order and do not overlap."""
    cuts = np.stack([runs.starts, runs.stops], axis=1).ravel()
    stretches = np.full(cuts.size + 1, background, values.dtype)
    stretches[1::2] = values
    return np.repeat(stretches, np.diff(cuts, prepend=0, append=shape[0] * shape[1])).reshape(shape)
