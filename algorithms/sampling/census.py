"""The size of every class and stratum, within the area that all layers cover."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..classes.categorical import Categorical
from ..classes.scheme import check_class_count
from ..classes.values import Entry, Gap, is_class
from ..core.grid import Window
from ..core.runner import Runner
from ..metrics.confusion_matrix import SQUARE_METRES_PER_HECTARE
from ..metrics.crosstab import Crosstab, PairBlock, pair_codes
from ..pipeline.block_pass import Block, Reducer, Stack, Task

_COVERED, _UNCOVERED = 1, 0
LEFT_OUT = (Gap.OUTSIDE, Gap.EXCLUDED)


class Sizes(NamedTuple):
    """The cells and hectares of each of `entries`. Hectares are NaN without a CRS."""

    entries: Sequence[Any]
    cells: np.ndarray
    hectares: np.ndarray

    @classmethod
    def of(cls, counts: Crosstab, cell_area: float) -> Sizes:
        """Of the rows of a crosstab, over all its columns."""
        areas = counts.cells * cell_area if counts.areas is None else counts.areas
        hectares = areas.sum(axis=1) / SQUARE_METRES_PER_HECTARE
        return cls(counts.reference, counts.cells.sum(axis=1), hectares)

    @property
    def shares(self) -> np.ndarray:
        """Of the area, or of the cells where areas are unknown."""
        sizes = self.cells if np.isnan(self.hectares).any() else self.hectares
        return sizes / sizes.sum()

    def grouped(self, group_of: Callable[[Any], Any], groups: Sequence[Any]) -> Sizes:
        """The sums for each of `groups`. Entries of any other group drop out."""
        index = {group: place for place, group in enumerate(groups)}
        slots = np.array([index.get(group_of(e), len(groups)) for e in self.entries], np.int64)
        cells, hectares = (
            np.bincount(slots, sizes, len(groups) + 1)[:-1] for sizes in (self.cells, self.hectares)
        )
        unknown = np.nan if np.isnan(self.hectares).any() else 0
        return Sizes(groups, cells.astype(np.int64), hectares + unknown)


class Census(Reducer):
    """Counts the entries of each layer of a stack. A cell is covered if the first `required`
    layers all have a class there.
    """

    def __init__(self, required: int) -> None:
        self._required = required

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._stack = stack
        self._counts = [Crosstab((), (), np.zeros((0, 0), np.int64))] * len(stack.maps)
        return partial(_count, self._required)

    def reduce(self, window: Window, part: list[Crosstab]) -> None:
        self._counts = [total + more for total, more in zip(self._counts, part)]
        for counts, layer in zip(self._counts, self._stack.maps):
            check_class_count(counts.reference, layer.name)

    def found(self, side: int) -> dict[Entry, int]:
        """The cells of each entry of a layer within the study area, covered or not."""
        return self._counts[side].onto(self._entries(side), [_COVERED, _UNCOVERED]).totals(0)

    def covered(self, side: int) -> Sizes:
        counts = self._counts[side].onto(self._entries(side), [_COVERED])
        counts = counts.onto(list(counts.totals(0)), [_COVERED])
        return Sizes.of(counts, self._stack.frame.areas.typical)

    def _entries(self, side: int) -> list[Entry]:
        return [entry for entry in self._counts[side].reference if entry not in LEFT_OUT]


def _count(required: int, block: Block) -> list[Crosstab]:
    first, *others = block.maps[:required]
    states = [
        Gap.OUTSIDE if entry in LEFT_OUT else _COVERED if is_class(entry) else _UNCOVERED
        for entry in first.palette
    ]
    if len(block.stored) == 1:  # A lone map's entries tell what is covered, without a second array.
        own = block.stored[0]
        counts = Crosstab.count(PairBlock(own.codes, own.palette, (_COVERED,)), block.areas)
        state_of = dict(zip(own.palette, states))
        diagonal = np.eye(len(counts.reference), dtype=np.int64)
        areas = None if counts.areas is None else counts.areas * diagonal
        columns = tuple(state_of[entry] for entry in counts.reference)
        return [Crosstab(counts.reference, columns, counts.cells * diagonal, areas)]
    palette = (Gap.OUTSIDE, _UNCOVERED, _COVERED)
    codes = Categorical(first.codes, tuple(states)).each(palette.index, np.uint8)
    for each in others:
        np.minimum(codes, each.each(lambda entry: 1 + is_class(entry), np.uint8), out=codes)
    cover = Categorical(codes, palette)
    return [
        Crosstab.count(PairBlock(pair_codes(each, cover), each.palette, palette), block.areas)
        for each in block.stored
    ]
