"""The two passes: the first picks the thresholds to try, and the second counts exactly at each.

The best threshold is always the value of a present cell, or else the strictest of all. So the
thresholds are the present cells' values or, of very many, an even sample of those cells. That
follows the values wherever they crowd, and outliers cannot spoil it.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ..classes.values import is_class
from ..core.counting import distinct
from ..core.grid import Window
from ..core.runner import Runner
from ..metrics.crosstab import Crosstab, PairBlock, pair_codes
from ..pipeline.block_pass import Block, Reducer, Stack, Task
from ..pipeline.reducers import CrossTabulation
from ..pipeline.thumbnail import Sampler
from .continuous_map import EMPTY, STATUSES, VALID, ContinuousMap

# Between two thresholds of a sample this large lie about 1/130,000 of the present cells.
MOST_THRESHOLDS = 2**17
# About this many values of any cells are tried too, so that the curve shows the whole range.
SPREAD_THRESHOLDS = 2**12
# 2³² over the plastic number and its square: steps that spread lots evenly in two dimensions.
_ROW_STEP, _COL_STEP = np.uint32(3242174889), np.uint32(2447445413)

# The cells and the weights in each bin, for the present and for the absent.
_Rows = list[tuple[np.ndarray, np.ndarray]]


class _Seen(NamedTuple):
    """Of one block. Each present cell with a value has an item in `present`, and a random number
    in `lots`; the cells with the lowest lots are the sample. `ends` are the lowest and highest of
    the scored values.
    """

    crosstab: Crosstab
    lots: np.ndarray
    present: np.ndarray
    distinct: np.ndarray
    spread: np.ndarray
    ends: np.ndarray


class ThresholdSample(Reducer):
    """Gives the `thresholds` to try, and crosses the reference with the values' `STATUSES`."""

    def __init__(self, values: ContinuousMap) -> None:
        self._values = values

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._counting = CrossTabulation()
        self._counting.start(stack, runner)
        self._highest_lot = np.iinfo(np.uint32).max
        self._lots: list[np.ndarray] = []
        self._drawn: list[np.ndarray] = []
        self._spread: list[np.ndarray] = []
        self._ends: list[np.ndarray] = []
        self._present_ends: list[np.ndarray] = []
        # The present cells' distinct values, for as long as they are few.
        self._all: list[np.ndarray] | None = []
        share = min(SPREAD_THRESHOLDS / stack.frame.grid.window.cells, 1)
        return partial(_see, self._values, np.uint32(share * self._highest_lot))

    def reduce(self, window: Window, part: _Seen) -> None:
        self._counting.reduce(window, [part.crosstab])
        self._spread.append(part.spread)
        self._ends.append(part.ends)
        self._present_ends.append(_ends(part.present))
        drawn = part.lots <= self._highest_lot
        self._lots.append(part.lots[drawn])
        self._drawn.append(part.present[drawn])
        if sum(map(len, self._lots)) > 2 * MOST_THRESHOLDS:
            self._keep_lowest_lots()
        if self._all is not None:
            known = distinct(np.concatenate([*self._all, part.distinct]))
            self._all = [known] if known.size <= MOST_THRESHOLDS else None

    @property
    def crosstab(self) -> Crosstab:
        return self._counting.crosstabs[0]

    @property
    def is_complete(self) -> bool:
        """Whether every value of a present cell is among the thresholds."""
        return self._all is not None

    def thresholds(self) -> np.ndarray:
        """Ascending, and of the values' own type."""
        if self._all is None:
            self._keep_lowest_lots()
        ends = [_ends(np.concatenate(each)) for each in (self._ends, self._present_ends)]
        found = distinct(np.concatenate([*(self._all or self._drawn), *self._spread, *ends]))
        return found[np.isfinite(found)]

    def _keep_lowest_lots(self) -> None:
        lots, drawn = np.concatenate(self._lots), np.concatenate(self._drawn)
        self._highest_lot = np.partition(lots, MOST_THRESHOLDS - 1)[MOST_THRESHOLDS - 1]
        kept = lots <= self._highest_lot
        self._lots, self._drawn = [lots[kept]], [drawn[kept]]


def _see(source: ContinuousMap, highest_spread_lot: np.uint32, block: Block) -> _Seen:
    reference, values = block.stored[0], source.read(block.window)
    pair = PairBlock(pair_codes(reference, values.coverage), reference.palette, STATUSES)
    is_present, is_absent = _present_and_absent(block)
    valid = values.status == VALID
    is_present &= valid
    # Gaps in the reference may yet turn out to be absent, and only the curve would miss them.
    scored = is_present | (is_absent & valid)
    # A cell's lot depends on its place alone, and so the sample does not depend on the blocks.
    rows, cols = (each.astype(np.uint32) for each in (block.window.rows, block.window.cols))
    lots = rows[:, None] * _ROW_STEP + cols * _COL_STEP
    present = values.numbers[is_present]
    return _Seen(
        Crosstab.count(pair, block.areas),
        lots[is_present],
        present,
        distinct(present)[: MOST_THRESHOLDS + 1].copy(),
        values.numbers[scored & (lots <= highest_spread_lot)],
        _ends(values.numbers if scored.all() else values.numbers[scored]),
    )


def _ends(numbers: np.ndarray) -> np.ndarray:
    return np.array([numbers.min(), numbers.max()] if numbers.size else [], numbers.dtype)


class ValueHistogram(Reducer):
    """Counts the present (row 0) and absent (row 1) cells by their value.

    For n thresholds, `cells` and `weights` have the shape (2, 2n + 2): the cells below the first
    threshold, at it, between it and the next, and so on to those above the last; and then the
    empty cells. The weights are areas if `by_area`, and else the cells again.

    With a `sampler`, `thumbnail` is both maps in small: `is_present`, `is_absent` and the two
    arrays of `Values`.
    """

    def __init__(
        self, values: ContinuousMap, thresholds: np.ndarray, by_area: bool, sampler: Sampler | None
    ) -> None:
        self._task = partial(_histogram, values, thresholds, by_area, sampler)
        self._shape, self._sampler = (2, 2 * thresholds.size + 2), sampler
        kinds = bool, bool, thresholds.dtype, np.uint8
        self.thumbnail = [sampler.blank(0, kind) for kind in kinds] if sampler else []

    def start(self, stack: Stack, runner: Runner) -> Task:
        self.cells, self.weights = np.zeros(self._shape, np.int64), np.zeros(self._shape)
        return self._task

    def reduce(self, window: Window, part: tuple[_Rows, list[np.ndarray]]) -> None:
        rows, samples = part
        for row, (cells, weights) in enumerate(rows):
            self.cells[row] += cells
            self.weights[row] += weights
        if self._sampler:
            for picture, sample in zip(self.thumbnail, samples):
                self._sampler.paste(picture, window, sample)


def _histogram(
    source: ContinuousMap,
    thresholds: np.ndarray,
    by_area: bool,
    sampler: Sampler | None,
    block: Block,
) -> tuple[_Rows, list[np.ndarray]]:
    values, kinds, rows = source.read(block.window), _present_and_absent(block), []
    for in_row in kinds:
        valid, empty = (in_row & (values.status == status) for status in (VALID, EMPTY))
        numbers = values.numbers[valid]
        if by_area and block.areas is not None:
            order, areas = np.argsort(numbers), np.broadcast_to(block.areas, valid.shape)
            numbers, sums = numbers[order], np.append(0, areas[valid][order].cumsum())
        else:
            numbers.sort(kind="stable" if numbers.itemsize <= 2 else None)  # A radix sort.
        bounds = _bin_bounds(numbers, thresholds)
        cells = np.append(np.diff(bounds), np.count_nonzero(empty)).astype(np.int32)
        weights = np.append(np.diff(sums[bounds]), areas[empty].sum()) if by_area else cells
        rows.append((cells, weights))
    return rows, [sampler.sample(block.window, each) for each in (*kinds, *values) if sampler]


def _bin_bounds(ordered: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """0, where the run of each threshold's value starts and stops in `ordered`, and its size."""
    bounds = np.zeros(2 * thresholds.size + 2, np.int64)
    if ordered.size:
        starts = np.searchsorted(ordered, thresholds)
        stops, occurs = starts.copy(), ordered.take(starts, mode="clip") == thresholds
        stops[occurs] = np.searchsorted(ordered, thresholds[occurs], "right")
        bounds[1:-1:2], bounds[2:-1:2], bounds[-1] = starts, stops, ordered.size
    return bounds


def _present_and_absent(block: Block) -> tuple[np.ndarray, np.ndarray]:
    selection = block.meaning.selection
    kinds = block.maps[0].each(lambda e: 1 + selection(e) if is_class(e) else 0, np.uint8)
    return kinds == 2, kinds == 1
