"""Trying every small move of the prediction."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import is_class
from ..core.counting import narrowest
from ..core.grid import Grid, Window
from ..core.runner import Runner
from ..metrics.scores import ratio
from ..pipeline.block_pass import Block, Reducer, Stack, Task
from .offset import Offset

# The cells that are compared at a time, so that they stay in the processor's cache.
_CHUNK = 2**18


class Overlay(NamedTuple):
    """Two maps with one code for each class, and `reach` more cells on every side.

    Only the reference's inner cells have classes. A cell without one is 0 in the reference and 1
    in the prediction, so that it never matches.
    """

    reference: np.ndarray
    predicted: np.ndarray
    reach: int

    @classmethod
    def of(cls, reference: Categorical, predicted: Categorical, reach: int) -> Overlay:
        classes = dict.fromkeys(filter(is_class, reference.palette + predicted.palette))
        codes = {entry: code for code, entry in enumerate(classes, 2)}
        dtype = narrowest(len(codes) + 2)
        first = reference.each(lambda entry: codes.get(entry, 0), dtype)
        if reach:
            first[:reach] = first[-reach:] = first[:, :reach] = first[:, -reach:] = 0
        return cls(first, predicted.each(lambda entry: codes.get(entry, 1), dtype), reach)

    def moved(self, rows: int = 0, cols: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The reference's inner cells, and the prediction over them after a move."""
        inner = Window(0, 0, *self.reference.shape).grown(-self.reach)
        source = inner.moved(Window(-rows, -cols, 0, 0))
        return self.reference[inner.slices], self.predicted[source.slices]


@dataclass(frozen=True)
class Trials:
    """`counts` (2, moves down, moves right) has the cells that match and those that both maps
    class. The middle of it is no move.
    """

    counts: np.ndarray

    @classmethod
    def count(cls, overlay: Overlay, reach: int) -> Trials:
        reference, predicted = overlay.reference.ravel(), overlay.predicted.ravel()
        known, mapped = reference > 0, predicted > 1
        # In the flattened arrays, a move is a plain shift.
        steps = np.arange(-reach, reach + 1)
        shifts = (steps[:, None] * overlay.reference.shape[1] + steps).ravel().tolist()
        counts, end = np.zeros((2, len(shifts)), np.int64), reference.size - shifts[-1]
        for start in range(shifts[-1], end, _CHUNK):
            stop = min(start + _CHUNK, end)
            for row, test, fixed, moving in (
                (counts[0], np.equal, reference[start:stop], predicted),
                (counts[1], np.logical_and, known[start:stop], mapped),
            ):
                row += [np.count_nonzero(test(fixed, moving[start - s : stop - s])) for s in shifts]
        return cls(counts.reshape(2, steps.size, steps.size))

    def __add__(self, other: Trials) -> Trials:
        return Trials(self.counts + other.counts)

    @property
    def reach(self) -> int:
        return self.counts.shape[1] // 2

    @property
    def matches(self) -> np.ndarray:
        """NaN for a move that leaves the maps under half of their shared cells."""
        same, shared = self.counts
        return np.where(2 * shared >= shared[self.reach, self.reach], ratio(same, shared), np.nan)

    def best(self, grid: Grid) -> Offset:
        """The move with the highest match, and the shortest of equals."""
        matches = np.nan_to_num(self.matches)
        moves = (np.argwhere(matches == matches.max()) - self.reach).tolist()
        rows, cols = min(moves, key=lambda move: move[0] ** 2 + move[1] ** 2)
        return Offset(grid, rows, cols, max(abs(rows), abs(cols)) == self.reach)


class OffsetSearch(Reducer):
    """Counts the `trials` of the whole map, for moves of up to `reach` cells along each axis."""

    def __init__(self, reach: int) -> None:
        self.halo = reach

    def start(self, stack: Stack, runner: Runner) -> Task:
        self.trials = Trials(np.zeros((2, 2 * self.halo + 1, 2 * self.halo + 1), np.int64))
        return _trials

    def reduce(self, window: Window, part: Trials) -> None:
        self.trials += part


def _trials(block: Block) -> Trials:
    return Trials.count(Overlay.of(block.maps[0], block.maps[1], block.halo), block.halo)
