"""The resolution ceiling: the best match that any map on a coarse grid could reach."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..classes.values import Entry
from ..core.counting import look_up, narrowest, run_heads, run_lengths, sum_by_key
from .crosstab import Kind, PairBlock, positions


class Share(NamedTuple):
    """One block's part of the ceiling. `lost` counts the cells that even the best map would get
    wrong, in coarse cells that lie wholly in the block. For the other coarse cells, at `rows` and
    `cols`, `counts` has the shape (classes, coarse cells).
    """

    lost: int
    first_row: int
    classes: list[Entry]
    rows: np.ndarray
    cols: np.ndarray
    counts: np.ndarray


def share_of_block(block: PairBlock, coarse_rows: np.ndarray, coarse_cols: np.ndarray) -> Share:
    """`coarse_rows` and `coarse_cols` give the coarse cell of each fine row and column."""
    (row_ids, rows, real_rows), (col_ids, cols, real_cols) = (
        _phases(coarse_rows),
        _phases(coarse_cols),
    )
    seam = np.ones((row_ids.size, col_ids.size), bool)
    seam[1:-1, 1:-1] = False
    # A coarse cell with one pair throughout loses nothing.
    row, col = np.divmod(np.flatnonzero(seam | _mixed(block.codes, rows, cols)), col_ids.size)

    classes = list(dict.fromkeys(block.reference))
    own = np.where(block.kinds <= Kind.SAME, positions(block.reference, classes)[:, None] + 1, 0)
    cells = (rows * coarse_cols.size).take(row, axis=1)[:, None] + cols.take(col, axis=1)
    fine = look_up(
        block.spread(own.astype(narrowest(len(classes) + 1))), look_up(block.codes.ravel(), cells)
    )
    fine *= real_rows.take(row, axis=1)[:, None] & real_cols.take(col, axis=1)
    fine = fine.reshape(-1, row.size)

    on_seam, dtype = seam[row, col], narrowest(len(fine) + 1)
    commonest = np.zeros(row.size, dtype)
    counts = np.zeros((len(classes), np.count_nonzero(on_seam)), np.int64)
    seam_index = np.flatnonzero(on_seam)
    for code in np.flatnonzero((own > 0).any(axis=1)):
        cells = (fine == own[code].max()).view(np.uint8).sum(axis=0, dtype=dtype)
        np.maximum(commonest, cells, out=commonest)
        counts[own[code].max() - 1] = cells[seam_index]
    lost = np.count_nonzero(fine) - counts.sum() - commonest[~on_seam].sum(dtype=np.int64)
    return Share(
        int(lost),
        int(coarse_rows[0]),
        classes,
        row_ids[row[on_seam]],
        col_ids[col[on_seam]],
        counts,
    )


def _mixed(codes: np.ndarray, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
    """The coarse cells that hold more than one code."""
    by_row = codes.take(rows, axis=0)
    changes = (by_row != by_row[0]).any(axis=0)
    # Within the first fine row, a change counts unless a coarse cell starts there.
    starts = np.zeros(codes.shape[1], bool)
    starts[cols[0]] = True
    changes |= run_heads(by_row[0]).reshape(changes.shape) & ~starts
    row, col = np.divmod(np.flatnonzero(changes), starts.size)
    mixed = np.zeros((rows.shape[1], cols.shape[1]), bool)
    mixed[row, (np.cumsum(starts) - 1)[col]] = True
    return mixed


def _phases(coarse: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The coarse rows, the n-th fine row of each (padded with its first), and which are real."""
    starts = np.flatnonzero(run_heads(coarse))
    lengths = run_lengths(starts, coarse.size)
    steps = np.arange(lengths.max())[:, None]
    real = steps < lengths
    return coarse[starts].astype(np.int64), starts + steps * real, real


class Ceiling:
    """Adds up the shares of blocks that come in reading order."""

    _CLASS_BITS = 12

    def __init__(self, coarse_width: int) -> None:
        self._width, self._lost = coarse_width + 2, 0
        self._index: dict[Entry, int] = {}
        self._open: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, share: Share, starts_row: bool) -> None:
        if starts_row:
            self._close(except_row=share.first_row)
        self._lost += share.lost
        cls, cell = np.nonzero(share.counts)
        numbers = np.zeros(len(share.classes), np.int64)
        for used in np.flatnonzero(share.counts.any(axis=1)):
            numbers[used] = self._index.setdefault(share.classes[used], len(self._index))
        keys = (share.rows * self._width + share.cols)[cell] << self._CLASS_BITS | numbers[cls]
        self._open.append((keys, share.counts[cls, cell]))

    def match(self, cells: int) -> float:
        """The ceiling, given how many cells both maps class."""
        self._close(except_row=None)
        return 1 - self._lost / cells

    def _close(self, except_row: int | None) -> None:
        if not self._open:
            return
        keys, counts = sum_by_key(*map(np.concatenate, zip(*self._open)))
        cells = keys >> self._CLASS_BITS
        going_on = cells // self._width == (-2 if except_row is None else except_row)
        self._open = [(keys[going_on], counts[going_on])]
        cells, counts = cells[~going_on], counts[~going_on]
        if counts.size:
            commonest = np.maximum.reduceat(counts, np.flatnonzero(run_heads(cells)))
            self._lost += int(counts.sum() - commonest.sum())
