"""The resolution ceiling: the best match that any map on a coarse grid could reach.

The best map gives each coarse cell its commonest reference class, and loses all others in it. A
coarse cell that may go on in another block stays open until all of its fine cells have been seen.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..classes.values import Entry
from ..core.counting import look_up, narrowest, run_heads, run_lengths, sum_by_key, tally
from ..core.grid import Window
from .crosstab import Kind, PairBlock, positions

# Tiles are so small that their table of coarse cells and classes has about this many amounts.
_TABLE_SIZE, _LARGEST_TILE = 2**20, 512
_SAMPLED_EVERY = 31


class OpenCells(NamedTuple):
    """Parallel arrays: amounts of classes in coarse cells that end by the fine row `until`."""

    cells: np.ndarray
    classes: np.ndarray
    amounts: np.ndarray
    until: np.ndarray


class Share(NamedTuple):
    """What is `lost` in the coarse cells that lie wholly in a block, and the others, whose classes
    are indices into `classes`.
    """

    lost: float
    classes: list[Entry]
    open: OpenCells


class CoarseCells(NamedTuple):
    """`under` gives the coarse rows and columns of a window, as arrays that broadcast to it.

    Cell (row, col) has the number `row * stride + col`. No two fine cells of a coarse cell are
    more than `span` rows and columns apart. A fine cell is about `density` of a coarse one.
    """

    under: Callable[[Window], tuple[np.ndarray, np.ndarray]]
    stride: int
    span: tuple[int, int]
    density: float


def shares_by_tile(
    block: PairBlock, window: Window, coarse: CoarseCells, weights: np.ndarray | None
) -> Iterator[Share]:
    """For any grid and any weights, from a table of the classes in each coarse cell."""
    classes, table = _scored_classes(block, tally(block.codes, block.kinds.size) > 0)
    fine, (tall, wide) = look_up(table, block.codes), coarse.span
    side = min(_LARGEST_TILE, int(math.sqrt(_TABLE_SIZE / coarse.density / (len(classes) + 1))))
    for tile in Window(0, 0, *window.shape).blocks(side, side):
        numbers, places = _numbered(*coarse.under(tile.moved(window)), coarse.stride)
        keys = np.multiply(fine[tile.slices], numbers.size, dtype=np.intp)
        keys += places
        own = None if weights is None else np.broadcast_to(weights, fine.shape)[tile.slices].ravel()
        amounts = np.bincount(keys.ravel(), own, (len(classes) + 1) * numbers.size)
        amounts = amounts.reshape(-1, numbers.size)[1:]
        at_edge = np.zeros(numbers.size, bool)
        for strip in (places[:tall], places[-tall:], places[:, :wide], places[:, -wide:]):
            at_edge[strip] = True
        lost = (amounts.sum(axis=0) - amounts.max(axis=0, initial=0))[~at_edge].sum()
        cls, cell = np.nonzero(amounts := amounts[:, at_edge])
        until = np.full(cell.size, window.row + tile.bottom + tall)
        yield Share(
            lost, classes, OpenCells(numbers[at_edge][cell], cls, amounts[cls, cell], until)
        )


def _numbered(rows: np.ndarray, cols: np.ndarray, stride: int) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of some coarse cells, and each fine cell's place among them."""
    box = Window.between(rows.min(), cols.min(), rows.max() + 1, cols.max() + 1)
    if (
        box.cells > 2 * np.broadcast(rows, cols).size
    ):  # As where a tile straddles the coarse map's date line.
        cells = rows.astype(np.int64) * stride + cols
        numbers, places = np.unique(cells, return_inverse=True)
        return numbers, places.reshape(cells.shape)
    numbers = box.rows.astype(np.int64)[:, None] * stride + box.cols
    return numbers.ravel(), (rows - box.row) * box.width + (cols - box.col)


def share_of_parallel_grids(block: PairBlock, window: Window, coarse: CoarseCells) -> Share:
    """Faster, where rows lie on rows and columns on columns, and cells are counted."""
    down, across = coarse.under(window)
    row_ids, rows, real_rows = _phases(down[:, 0])
    col_ids, cols, real_cols = _phases(across[0])
    seam = np.ones((row_ids.size, col_ids.size), bool)
    seam[1:-1, 1:-1] = False

    classes, table = _scored_classes(block)
    by_row = look_up(table, block.codes).take(rows, axis=0)
    by_row[~real_rows] = 0
    # A plane of coarse cells for each fine row and column within them.
    fine = np.empty((len(cols), len(rows), *seam.shape), table.dtype)
    for planes, own, real in zip(fine, cols, real_cols):
        by_row.take(own, axis=2, out=planes, mode="clip")
        planes[:, :, ~real] = 0
    fine = fine.reshape(-1, seam.size)

    on_seam, dtype = np.flatnonzero(seam), narrowest(len(fine) + 1)
    commonest = np.zeros(seam.size, dtype)
    counts = np.zeros((len(classes), on_seam.size), np.int64)
    scored = left = np.count_nonzero(fine)
    # Most classes of a palette may not occur, so the likely ones go first, until no cell is left.
    likely = np.bincount(fine.ravel()[::_SAMPLED_EVERY], minlength=len(classes) + 1)[1:]
    for index in np.argsort(-likely).tolist():
        if not left:
            break
        is_class = fine == index + 1
        left -= np.count_nonzero(is_class)
        cells = is_class.view(np.uint8).sum(axis=0, dtype=dtype)
        np.maximum(commonest, cells, out=commonest)
        counts[index] = cells[on_seam]
    commonest[on_seam] = 0
    lost = scored - counts.sum() - commonest.sum(dtype=np.int64)
    cls, index = np.divmod(np.flatnonzero(counts > 0), on_seam.size)
    row, col = np.divmod(on_seam[index], col_ids.size)
    until = rows[0, row] + window.row + coarse.span[0]
    return Share(
        int(lost),
        classes,
        OpenCells(row_ids[row] * coarse.stride + col_ids[col], cls, counts[cls, index], until),
    )


def _scored_classes(
    block: PairBlock, used: np.ndarray | bool = True
) -> tuple[list[Entry], np.ndarray]:
    """The reference's classes in the `used` pair codes where both maps have one.

    With them comes a table that gives each such code its class's place from 1, and others 0.
    """
    scored = (block.spread(block.kinds <= Kind.SAME) & used).reshape(block.kinds.shape)
    classes = list(dict.fromkeys(compress(block.reference, scored.any(axis=1))))
    places = scored * (positions(block.reference, classes)[:, None] + 1)
    return classes, places.astype(narrowest(len(classes) + 1)).ravel()


def _phases(coarse: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The coarse rows, the n-th fine row of each (padded with its first), and which are real."""
    starts = np.flatnonzero(run_heads(coarse))
    lengths = run_lengths(starts, coarse.size)
    steps = np.arange(lengths.max())[:, None]
    real = steps < lengths
    return coarse[starts].astype(np.int64), starts + steps * real, real


class Ceiling:
    """Adds up the shares of blocks that come in reading order."""

    def __init__(self) -> None:
        self._lost = 0.0
        self._index: dict[Entry, int] = {}
        self._open: list[OpenCells] = []

    def add(self, shares: Sequence[Share], window: Window) -> None:
        if window.col == 0:
            self._close_above(window.row)
        for lost, classes, parts in shares:
            numbers = [self._index.setdefault(cls, len(self._index)) for cls in classes]
            self._lost += lost
            self._open.append(parts._replace(classes=np.array(numbers, np.int64)[parts.classes]))

    def match(self, total: float) -> float:
        """The ceiling, given the cells or the area that both maps class."""
        self._close_above(np.inf)
        return 1 - self._lost / total

    def _close_above(self, row: float) -> None:
        if not self._open:
            return
        parts = OpenCells(*map(np.concatenate, zip(*self._open)))
        stays = np.isin(parts.cells, parts.cells[parts.until >= row])
        self._open = [OpenCells(*(each[stays] for each in parts))]
        stride = len(self._index)
        keys, amounts = sum_by_key(
            (parts.cells * stride + parts.classes)[~stays], parts.amounts[~stays]
        )
        commonest = np.maximum.reduceat(amounts, np.flatnonzero(run_heads(keys // stride)))
        self._lost += amounts.sum() - commonest.sum()
