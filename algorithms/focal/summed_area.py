"""Summed-area tables on disk, which give the sums in windows of any size in bounded memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..classes.values import Entry
from ..core.grid import Grid, Window
from ..core.language import tr
from ..core.runner import Runner
from ..metrics.crosstab import Kind, PairBlock
from ..output.failures import require_space
from ..pipeline.block_pass import Block, Reducer, Stack, Task
from ..pipeline.pair_counts import PairCounts
from .disk_array import DiskArray

# Gives a few boolean tables (reference classes, predicted classes), one for each plane of 0 and 1.
Planes = Callable[[PairBlock], list[np.ndarray]]


def sum_type(most: int) -> np.dtype:
    """The type for window sums of up to `most`. Signed types turn into floats faster."""
    return np.dtype(np.uint16 if most < 2**16 else np.int32 if most < 2**31 else np.int64)


def _plane_bits(block: PairBlock, planes: Planes) -> np.ndarray:
    """A byte for each cell: a bit for each plane and, above those, one for not being outside."""
    tables = [*planes(block), block.kinds != Kind.OUTSIDE]
    bits = [table.astype(np.uint8) << bit for bit, table in enumerate(tables)]
    return block.paint(np.bitwise_or.reduce(bits))


@dataclass(frozen=True)
class StoredBlock:
    """One block's pair codes in a file."""

    window: Window
    path: Path
    reference: tuple[Entry, ...]
    predicted: tuple[Entry, ...]

    def load(self) -> PairBlock:
        return PairBlock(np.load(self.path), self.reference, self.predicted)


class BlockStore(Reducer):
    """Keeps the blocks of a pass in `folder`, so that any number of tables can be made of them."""

    def __init__(self, folder: Path, grid: Grid, largest_window: int) -> None:
        self._folder, self._whole = folder, grid.window
        self.blocks: list[StoredBlock] = []
        self._most = min(largest_window, grid.height) * min(largest_window, grid.width)
        size = grid.window.cells * (3 * sum_type(self._most).itemsize + 3)
        require_space(folder, size, tr("The window sums in the temporary folder"))

    def start(self, stack: Stack, runner: Runner) -> Task:
        self.blocks = []
        return partial(_store, self._folder)

    def reduce(self, window: Window, part: StoredBlock) -> None:
        self.blocks.append(part)

    def tables(self, planes: Planes, counts: PairCounts, runner: Runner) -> SummedAreaTables:
        """A table for each plane, in place of any earlier ones. `counts` are those of the pass."""
        crosstab, masked = counts.crosstab, counts.cells["cells_outside"] > 0
        pairs = PairBlock(np.zeros(0), crosstab.reference, crosstab.predicted)
        totals = [int(crosstab.cells[plane].sum()) for plane in planes(pairs)]
        # A table may wrap around: its differences are right as long as one window's sum fits.
        most = min(self._most, max(totals))
        dtype, count = sum_type(most), len(totals)
        layout = self._whole, self.blocks[0].window
        table = DiskArray.create(self._folder / "sums", dtype, count, *layout)
        inside = DiskArray.create(self._folder / "inside", np.dtype(bool), 1, *layout)
        above = np.zeros((count, 1, self._whole.width), dtype)
        left = np.zeros((count, 1, 1), dtype)
        task = partial(_block_tables, planes, count, dtype, masked)
        for block, (sums, mask) in runner.map(task, self.blocks):
            window, cols = block.window, block.window.slices[1]
            if window.col:
                sums += left
            left = sums[:, :, -1:].copy()
            if window.row:
                sums += above[:, :, cols]
            above[:, :, cols] = sums[:, -1:]
            table.write(window, sums)
            if mask is not None:
                inside.write(window, mask[None])
        return SummedAreaTables(table, inside if masked else None, totals, most)


def _store(folder: Path, block: Block) -> StoredBlock:
    window, pair = block.window, block.pair()
    path = folder / f"{window.row}-{window.col}.npy"
    np.save(path, pair.codes)
    return StoredBlock(window, path, pair.reference, pair.predicted)


def _block_tables(
    planes: Planes, count: int, dtype: np.dtype, masked: bool, stored: StoredBlock
) -> tuple[np.ndarray, np.ndarray | None]:
    """The tables of one block alone (planes, rows, cols), and which of its cells are inside."""
    bits = _plane_bits(stored.load(), planes)
    sums = np.empty((len(bits), count, bits.shape[1]), dtype)
    for bit in range(count):
        sums[:, bit] = (bits & 1 << bit) != 0
    np.cumsum(sums, axis=2, dtype=dtype, out=sums)
    for row, previous in zip(sums[1:], sums):  # Many times as fast as a cumsum down the columns.
        row += previous
    return sums.swapaxes(0, 1), bits >= 1 << count if masked else None


@dataclass(frozen=True)
class SummedAreaTables:
    """Each cell of `table` holds a plane's sum over all cells above and left of it, and itself.

    `inside` marks the cells that are not outside, if any is. `totals` are the planes' sums over
    the whole map, and no window sums to more than `most`.
    """

    table: DiskArray
    inside: DiskArray | None
    totals: list[int]
    most: int

    @property
    def whole(self) -> Window:
        return self.table.whole

    def sum_type(self, size: int) -> np.dtype:
        return sum_type(min(size**2, self.most))

    def around(self, block: Window, sizes: Sequence[int]) -> Corners:
        """Read what the windows of these sizes, ascending, need that are centred in `block`."""
        reach = sizes[0] // 2, sizes[-1] // 2
        rows = _corner_ranges(block.row, block.height, *reach)
        cols = _corner_ranges(block.col, block.width, *reach)
        dtype = self.sum_type(sizes[-1])
        parts = [
            [self.table.read(Window(r.start, c.start, len(r), len(c)), dtype) for r in rows]
            for c in cols
        ]
        inside = self.inside.read(block)[0] if self.inside else None
        return Corners(block, rows, cols, parts, None if inside is None or inside.all() else inside)


def _corner_ranges(start: int, length: int, least: int, most: int) -> list[range]:
    """Along one axis, where the windows' near and far corners lie: one range if the two meet."""
    near = range(start - most - 1, start + length - least - 1)
    far = range(start + least, start + length + most)
    return [range(near.start, far.stop)] if far.start <= near.stop else [near, far]


@dataclass(frozen=True)
class Corners:
    """The parts of the tables that hold the corners of a block's windows.

    `parts[i][j]` is (planes, rows, cols) over `cols[i]` and `rows[j]`.
    """

    block: Window
    rows: list[range]
    cols: list[range]
    parts: list[list[np.ndarray]]
    inside: np.ndarray | None

    def sums(self, size: int, centres: Window) -> np.ndarray:
        """Integers (planes, rows, cols) for the windows around `centres`, clipped to the map.

        A window whose centre is outside sums to 0.
        """
        north, south = _corner_slices(self.rows, centres.row, centres.height, size)
        west, east = _corner_slices(self.cols, centres.col, centres.width, size)
        between = [part[-1][:, south] - part[0][:, north] for part in self.parts]
        # Subtracting all rows as one is twice as fast. What it leaves between them is cut off.
        sums, end = np.empty_like(between[0]), between[0].size - between[0].shape[2] + centres.width
        eastern, western = between[-1].ravel()[east.start :], between[0].ravel()[west.start :]
        np.subtract(eastern[:end], western[:end], out=sums.ravel()[:end])
        sums = sums[:, :, : centres.width]
        if self.inside is not None:
            sums *= self.inside[centres.within(self.block).slices]
        return sums


def _corner_slices(ranges: list[range], start: int, length: int, size: int) -> list[slice]:
    firsts = start - size // 2 - 1 - ranges[0].start, start + size // 2 - ranges[-1].start
    return [slice(first, first + length) for first in firsts]
