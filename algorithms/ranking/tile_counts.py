"""Counting every candidate against the reference, tile by tile, on the cells that all cover."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..classes.values import Class, in_order, is_class
from ..core.counting import distinct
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
    pairs, (reference, *candidates) = count_pairs(tiles, block), block.maps
    count = len(candidates)
    crosstabs = [_crosstab(pairs.where(pairs.candidate == i), block, i + 1) for i in range(count)]

    # From here on, a mapped code indexes the candidates' palettes laid end to end.
    entries = [entry for each in candidates for entry in each.palette]
    offsets = np.cumsum([0, *(len(each.palette) for each in candidates)])
    pairs = pairs._replace(
        mapped=pairs.mapped + offsets[pairs.candidate],
        areas=pairs.areas if by_area else pairs.cells,
    ).where(passing(reference.palette, is_class)[pairs.true])
    alone = pairs.where(pairs.tile == ONE_LACKS)
    alone = alone.where(~passing(entries, is_class)[alone.mapped])
    common = pairs.where(pairs.tile >= 0)

    sides = (reference.palette, common.true), (entries, common.mapped)
    classes = in_order(palette[code] for palette, codes in sides for code in distinct(codes))
    _check_size(len(classes), count)
    true, mapped = (positions(palette, classes)[codes] for palette, codes in sides)
    numbers, present = distinct(common.tile), passing(classes, block.meaning.selection)
    group = numbers.searchsorted(common.tile) * count + common.candidate
    sums = sums_of(group, numbers.size * count, (true, mapped), common.areas, present)
    return _Part(
        crosstabs,
        numbers,
        classes,
        np.moveaxis(sums.reshape(numbers.size, count, 4, len(classes)), -1, 0),
        int(common.cells.sum()) // count,
        np.bincount(alone.candidate, alone.areas, count),
    )


def _crosstab(pairs: Pairs, block: Block, side: int) -> Crosstab:
    rows, cols = distinct(pairs.true), distinct(pairs.mapped)
    slots = rows.searchsorted(pairs.true) * cols.size + cols.searchsorted(pairs.mapped)

    def table(amounts: np.ndarray) -> np.ndarray:
        sums = np.bincount(slots, amounts, rows.size * cols.size)
        return sums.reshape(rows.size, cols.size).astype(amounts.dtype)

    return Crosstab(
        tuple(block.stored[0].palette[row] for row in rows),
        tuple(block.stored[side].palette[col] for col in cols),
        table(pairs.cells),
        None if block.areas is None else table(pairs.areas),
    )
