"""Counting every candidate against the reference, tile by tile, on the cells that all cover."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..classes.values import Class, Entry, in_order, is_class
from ..core.errors import LimitExceeded
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..metrics.crosstab import Crosstab, passing, positions
from ..pipeline.block_pass import Block, Stack, Task
from ..pipeline.reducers import CrossTabulation
from .jackknife import Tiles
from .metric import REFERENCE, sums_of
from .tile_pairs import ONE_LACKS, Pairs, count_pairs

# Candidates times classes. Each such pair takes 32 kB.
MOST_SUMS = 5000


class _Part(NamedTuple):
    """Of one block. `sums` has the shape (classes, tiles, candidates, 4)."""

    crosstabs: list[Crosstab]
    tiles: np.ndarray
    classes: list[Class]
    sums: np.ndarray
    cells: int
    lone_gaps: np.ndarray


class TileCounts(CrossTabulation):
    """One count for each candidate gives both its `crosstabs` and the sums of the ranking.

    `cells` are those that the reference and all candidates cover. `lone_gaps` has, for each
    candidate, the weight of the reference that it alone leaves out.
    """

    def __init__(self, by_area: bool) -> None:
        self._by_area = by_area

    def start(self, stack: Stack, runner: Runner) -> Task:
        super().start(stack, runner)
        self._tiles = Tiles.over(stack.frame.grid.window)
        self._sums: dict[Class, np.ndarray] = {}
        self.cells, self.lone_gaps = 0, np.zeros(len(stack.maps) - 1)
        return partial(_count, self._tiles, self._by_area)

    def reduce(self, window: Window, part: Any) -> None:
        super().reduce(window, part.crosstabs)
        _check_size(len({*self._sums, *part.classes}), self.lone_gaps.size)
        for cls, sums in zip(part.classes, part.sums):
            if cls not in self._sums:
                self._sums[cls] = np.zeros((self._tiles.count, *sums.shape[1:]))
            self._sums[cls][part.tiles] += sums
        self.cells += part.cells
        self.lone_gaps += part.lone_gaps

    @property
    def classes(self) -> list[Class]:
        return in_order(self._sums)

    @property
    def common(self) -> float:
        """The weight of the `cells`."""
        return sum(each[:, 0, REFERENCE].sum() for each in self._sums.values())

    def by_region(self) -> np.ndarray:
        """The sums, with the shape (regions, candidates, 4, classes)."""
        sums = [self._sums[cls] for cls in self.classes]
        regions = self._tiles.regions(np.sum([each[:, 0, REFERENCE] for each in sums], axis=0))
        return np.array([np.stack([each[tiles].sum(0) for each in sums], -1) for tiles in regions])


def _check_size(classes: int, candidates: int) -> None:
    if classes * candidates > MOST_SUMS:
        raise LimitExceeded(
            tr(
                "There are {candidates} candidates with {classes:,} classes or more, and the limit "
                "is {most:,} for the two multiplied. Rank fewer at a time, or group the classes "
                "with class tables.",
                candidates=candidates,
                classes=classes,
                most=MOST_SUMS,
            )
        )


def _count(tiles: Tiles, by_area: bool, block: Block) -> _Part:
    counted, (reference, *candidates) = count_pairs(tiles, block), block.maps
    has_class, cells = passing(reference.palette, is_class), 0
    lone_gaps, common, found = np.zeros(len(candidates)), [], set[Entry]()
    for index, (pairs, candidate) in enumerate(zip(counted, candidates)):
        scored, weights = has_class[pairs.true], pairs.areas if by_area else pairs.cells
        if (alone := scored & (pairs.tile == ONE_LACKS)).any():
            lone_gaps[index] = (
                weights[alone] @ ~passing(candidate.palette, is_class)[pairs.mapped[alone]]
            )
        kept = scored & (pairs.tile >= 0)
        common.append([each[kept] for each in (pairs.tile, pairs.true, pairs.mapped, weights)])
        found.update(candidate.palette[code] for code in _occurring(pairs.mapped[kept]))
        cells = int(pairs.cells[kept].sum())
    classes = in_order([*found, *(reference.palette[code] for code in _occurring(common[0][1]))])
    _check_size(len(classes), len(candidates))

    numbers, present = _occurring(common[0][0]), passing(classes, block.meaning.selection)
    true_class, sums = positions(reference.palette, classes), []
    for (tile, true, mapped, weights), candidate in zip(common, candidates):
        both = true_class[true], positions(candidate.palette, classes)[mapped]
        sums.append(sums_of(_among(numbers, tile), numbers.size, both, weights, present))
    crosstabs = [_crosstab(pairs, block, side) for side, pairs in enumerate(counted, 1)]
    return _Part(crosstabs, numbers, classes, np.transpose(sums, (3, 1, 0, 2)), cells, lone_gaps)


def _crosstab(pairs: Pairs, block: Block, side: int) -> Crosstab:
    rows, cols = _occurring(pairs.true), _occurring(pairs.mapped)
    slots = _among(rows, pairs.true) * cols.size + _among(cols, pairs.mapped)

    def table(amounts: np.ndarray) -> np.ndarray:
        return np.bincount(slots, amounts, rows.size * cols.size).reshape(rows.size, cols.size)

    return Crosstab(
        tuple(block.stored[0].palette[row] for row in rows),
        tuple(block.stored[side].palette[col] for col in cols),
        table(pairs.cells).astype(np.int64),
        None if block.areas is None else table(pairs.areas),
    )


def _occurring(numbers: np.ndarray) -> np.ndarray:
    """The distinct ones of some small numbers, ascending."""
    return np.flatnonzero(np.bincount(numbers))


def _among(occurring: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The index of each number in `occurring`."""
    return occurring.searchsorted(np.arange(occurring.max(initial=0) + 1))[numbers]
